package configbinding

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
)

const (
	// staleHeader is the age, in seconds, of a reply that the store could not confirm.
	staleHeader = "X-Stale-Seconds"
	maxWait     = 5 * time.Minute
)

// route makes the JSON of a data route.
type route func(*source, *gin.Context) ([]byte, error)

// outcome is one attempt at a reply.
type outcome struct {
	source
	// body is nil if the client has it already, so that a held request costs little memory.
	body []byte
	etag string
	err  error
}

func (o outcome) unmodified() bool { return o.err == nil && o.body == nil }

// data serves a route with an ETag, and as a long poll if asked.
func (a *api) data(build route) gin.HandlerFunc {
	return func(c *gin.Context) {
		if !wellFormed(c) {
			noRoute(c)
			return
		}
		bearer, err := a.access.bearer(c)
		if err != nil {
			fail(c, err)
			return
		}
		wait, err := waitOf(c.Request)
		if err != nil {
			fail(c, err)
			return
		}
		held := strings.Join(c.Request.Header.Values("If-None-Match"), ",")
		attempt := func() outcome {
			o := outcome{source: source{reader: a.reader, access: &a.access, vetted: a.vetted, bearer: bearer}}
			body, err := build(&o.source, c)
			if o.err = err; err == nil {
				body = ascii(body)
				sum := sha256.Sum256(body)
				if o.etag = `"` + hex.EncodeToString(sum[:16]) + `"`; !matches(held, o.etag) {
					o.body = body
				}
			}
			return o
		}
		if wait > 0 && held != "" {
			a.poll(c, wait, attempt).send(c)
		} else {
			attempt().send(c)
		}
	}
}

func (o outcome) send(c *gin.Context) {
	if !o.staleSince.IsZero() {
		c.Header(staleHeader, strconv.Itoa(int(time.Since(o.staleSince).Seconds())))
	}
	if o.err != nil {
		fail(c, o.err)
		return
	}
	if o.unresolved > 0 {
		c.Header(unresolvedHeader, strconv.Itoa(o.unresolved))
	}
	c.Header("ETag", o.etag)
	if o.unmodified() {
		c.AbortWithStatus(http.StatusNotModified)
	} else {
		c.Data(http.StatusOK, gin.MIMEJSON, o.body)
	}
}

// matches compares weakly, as If-None-Match asks, and forgives quotes that a shell took.
func matches(held, etag string) bool {
	for tag := range strings.SplitSeq(held, ",") {
		tag = strings.TrimPrefix(strings.TrimSpace(tag), "W/")
		if tag == "*" || strings.Trim(tag, `"`) == strings.Trim(etag, `"`) {
			return true
		}
	}
	return false
}

// waitOf reads ?wait=, or else the wait of a Prefer header (RFC 7240).
func waitOf(r *http.Request) (time.Duration, error) {
	if query := r.URL.Query(); query.Has("wait") {
		return parseWait(query.Get("wait"))
	}
	for preference := range strings.SplitSeq(strings.Join(r.Header.Values("Prefer"), ","), ",") {
		preference, _, _ = strings.Cut(preference, ";")
		if name, value, _ := strings.Cut(preference, "="); strings.EqualFold(strings.TrimSpace(name), "wait") {
			return parseWait(strings.Trim(value, "\" \t"))
		}
	}
	return 0, nil
}

func parseWait(value string) (time.Duration, error) {
	if strings.Trim(value, "0123456789.") == "" {
		value += "s"
	}
	wait, err := time.ParseDuration(value)
	if err != nil || wait < 0 {
		return 0, web.Errorf(http.StatusBadRequest, "wait must be a number of seconds, or a duration such as 30s or 2m")
	}
	return min(wait, maxWait), nil
}
