package web

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/loopwright/loopwright/internal/text"
)

// ReadJSON returns the request's body as checked, UTF-8 JSON, or nil if there is
// none. The content type must be application/json or one of otherTypes. Errors
// are of type *Error.
func ReadJSON(c *gin.Context, maxBytes int64, otherTypes ...string) ([]byte, error) {
	mediaType, parameters, err := mime.ParseMediaType(c.GetHeader("Content-Type"))
	if err != nil || mediaType != gin.MIMEJSON && !slices.Contains(otherTypes, mediaType) {
		return nil, Errorf(http.StatusUnsupportedMediaType, "Content-Type must be 'application/json'")
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, maxBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, Errorf(http.StatusRequestEntityTooLarge, "the request body is over the limit of %d KiB", maxBytes>>10)
	}
	if err != nil {
		return nil, Errorf(http.StatusBadRequest, "the request body could not be read: %v", err)
	}
	if body, err = fromCharset(body, parameters["charset"]); err != nil {
		return nil, Errorf(http.StatusUnsupportedMediaType, "%v", err)
	}
	if body, err = text.JSON(body); err != nil {
		return nil, Errorf(http.StatusBadRequest, "the request body is not valid JSON: %v", err)
	}
	return body, nil
}

func fromCharset(body []byte, charset string) ([]byte, error) {
	if charset == "" || strings.EqualFold(strings.ReplaceAll(charset, "-", ""), "utf8") {
		return body, nil
	}
	encoding, err := ianaindex.IANA.Encoding(charset)
	if err != nil || encoding == nil {
		return nil, fmt.Errorf("the charset %q is not known; send UTF-8", charset)
	}
	return encoding.NewDecoder().Bytes(body)
}
