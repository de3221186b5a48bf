package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"
)

// unescapeParameters stands in for Gin's own decoding, which turns "+" into a space.
func unescapeParameters(c *gin.Context) {
	for i, parameter := range c.Params {
		if value, err := url.PathUnescape(parameter.Value); err == nil {
			c.Params[i].Value = value
		}
	}
}

// IgnoreTrailingSlash serves "/a/" as "/a". A redirect would not do, since
// clients do not repeat a PUT or DELETE after one.
func IgnoreTrailingSlash(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path := r.URL.EscapedPath(); len(path) > 1 && strings.HasSuffix(path, "/") {
			r = r.Clone(r.Context())
			r.URL.Path = strings.TrimSuffix(r.URL.Path, "/")
			r.URL.RawPath = strings.TrimSuffix(r.URL.RawPath, "/")
		}
		next.ServeHTTP(w, r)
	})
}
