package configbinding

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
)

const plainText = "text/plain; charset=utf-8"

var errAbsent = errors.New("no such key")

// wellFormed is false for a path with an empty segment or an escaped slash.
func wellFormed(c *gin.Context) bool {
	return !slices.ContainsFunc(c.Params, func(p gin.Param) bool { return p.Value == "" || strings.Contains(p.Value, "/") })
}

// fail sends an error as plain text.
func fail(c *gin.Context, err error) {
	if errors.Is(err, errAbsent) {
		c.Data(http.StatusNotFound, plainText, nil)
		return
	}
	if errors.Is(err, errToken) {
		c.Header("WWW-Authenticate", `Bearer realm="config binding"`)
	}
	if broken, ok := errors.AsType[*web.Error](err); ok && broken.Status >= http.StatusInternalServerError {
		_ = c.Error(err) // some clients swallow errors, so the operator must find it in our log
	}
	public := web.Explain(c, err)
	c.Data(public.Status, plainText, []byte(public.Message))
}

func noRoute(c *gin.Context) {
	problem(c, http.StatusNotFound, "no such route; /openapi.json lists them")
}

// problem sends an RFC 9457 problem.
func problem(c *gin.Context, status int, detail string) {
	c.Header("Content-Type", "application/problem+json")
	c.JSON(status, struct {
		Type   string `json:"type"`
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{"about:blank", http.StatusText(status), status, detail})
}

// ascii escapes the other characters of a JSON document, so that it reads the
// same in a client that decodes it with its platform's charset.
func ascii(document []byte) []byte {
	first := slices.IndexFunc(document, func(b byte) bool { return b >= utf8.RuneSelf })
	if first < 0 {
		return document
	}
	escaped := slices.Clone(document[:first])
	for _, r := range string(document[first:]) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
