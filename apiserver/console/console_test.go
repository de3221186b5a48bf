package console_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/apiserver/console"
	"github.com/loopwright/loopwright/apiserver/internal/web"
)

func get(t *testing.T, target, etag string) *httptest.ResponseRecorder {
	router := web.NewRouter(slog.New(slog.DiscardHandler))
	console.Pages{}.Register(router)
	request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	web.IgnoreTrailingSlash(router).ServeHTTP(reply, request)
	return reply
}

func TestFilesComeTypedGuardedAndCacheable(t *testing.T) {
	for target, mediaType := range map[string]string{
		"/console/?a=b": "text/html", "/console/app/main.js": "text/javascript", "/console/assets/base.css": "text/css", "/console/assets/icon.svg": "image/svg+xml",
	} {
		reply := get(t, target, "")
		assert.Equal(t, http.StatusOK, reply.Code, target)
		assert.Contains(t, reply.Header().Get("Content-Type"), mediaType)
		assert.Equal(t, "nosniff", reply.Header().Get("X-Content-Type-Options"))
		assert.Regexp(t, "^default-src 'none'.*frame-ancestors 'none'", reply.Header().Get("Content-Security-Policy"))
		assert.NotContains(t, reply.Header().Get("Content-Security-Policy"), "unsafe")
		assert.Equal(t, http.StatusNotModified, get(t, target, reply.Header().Get("ETag")).Code, target)
	}
}

func TestTheRedirectKeepsAProxysPrefix(t *testing.T) {
	reply := get(t, "/console", "")
	assert.Equal(t, http.StatusFound, reply.Code)
	assert.Equal(t, "console/", reply.Header().Get("Location"))
}

func TestNothingElseIsServed(t *testing.T) {
	for _, target := range []string{"/console/app/nothing.js", "/console/../openapi.yaml", "/console/app/..%2F..%2Fopenapi.yaml", "/console/app/."} {
		assert.Equal(t, http.StatusNotFound, get(t, target, "").Code, target)
	}
}
