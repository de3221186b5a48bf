package web

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/auth"
)

func TestRequestsAreLoggedWithoutWhatMayBeSecret(t *testing.T) {
	for _, test := range []struct{ method, path, level, ids string }{
		{http.MethodPut, "/dcae-deployments/a", "INFO", "status=200 .* request_id=r1 deployment=a\n"},
		{http.MethodGet, "/dcae-deployments/a", "DEBUG", "deployment=a\n"},
		{http.MethodGet, "/api/v1/operations/o", "DEBUG", "request_id=r1 operation=o caller=token:ci\n"},
		{http.MethodDelete, "/nowhere", "INFO", "status=404 .* request_id=r1\n"},
		{http.MethodGet, "/broken", "ERROR", `status=500 .* request_id=r1 error="panic: oops`},
	} {
		var log bytes.Buffer
		router := NewRouter(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
		router.Any("/dcae-deployments/:deploymentId", func(*gin.Context) {})
		router.GET("/api/v1/operations/:id", func(c *gin.Context) {
			c.Request = c.Request.WithContext(auth.With(c.Request.Context(), auth.Caller{Name: "token:ci"}))
		})
		router.GET("/broken", func(*gin.Context) { panic("oops") })
		request := httptest.NewRequestWithContext(t.Context(), test.method, test.path+"?token=planted", strings.NewReader("planted"))
		request.Header.Set("Authorization", "Bearer planted")
		request.Header.Set("X-ONAP-RequestID", "r1")
		router.ServeHTTP(httptest.NewRecorder(), request)

		assert.Regexp(t, "level="+test.level+" .* path="+test.path+" .*"+test.ids, log.String())
		assert.Equal(t, 1, strings.Count(log.String(), "\n"))
		assert.NotContains(t, log.String(), "planted")
	}
}
