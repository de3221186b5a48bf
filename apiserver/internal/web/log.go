package web

import (
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/telemetry"
	"github.com/loopwright/loopwright/internal/text"
)

const maxLoggedRunes = 500

// noteSubject notes the deployment and the operation that a route names. Admission notes those that it makes.
func noteSubject(c *gin.Context) {
	deployment, operation := c.Param("deploymentId"), c.Param("operationId")
	switch route := c.FullPath(); {
	case strings.HasPrefix(route, "/api/v1/deployments/:id"):
		deployment = c.Param("id")
	case strings.HasPrefix(route, "/api/v1/operations/:id"):
		operation = c.Param("id")
	}
	c.Request = c.Request.WithContext(telemetry.WithNotes(c.Request.Context(), telemetry.IDs{
		Request: RequestID(c), Deployment: text.OneLine(deployment, maxLoggedRunes), Operation: text.OneLine(operation, maxLoggedRunes),
	}))
}

// logRequests writes a line for each request that fails or may change something, and at debug for all.
// A query string, a header or a body may hold a secret, so none is logged.
func logRequests(log *slog.Logger) gin.HandlerFunc {
	return func(c *gin.Context) {
		began := time.Now()
		c.Next()
		ctx, level, message := c.Request.Context(), slog.LevelInfo, "request"
		method, _ := telemetry.Route(c.Request.Method, "")
		switch {
		case len(c.Errors) > 0 && ctx.Err() == nil: // a caller that hung up is no fault of ours
			level, message = slog.LevelError, "request failed"
		case method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions:
			level = slog.LevelDebug
		}
		if !log.Enabled(ctx, level) {
			return
		}
		pairs := append([]any{
			"method", method, "path", text.OneLine(c.Request.URL.Path, maxLoggedRunes),
			"status", c.Writer.Status(), "duration_ms", time.Since(began).Milliseconds(),
		}, telemetry.Noted(ctx).Pairs(ctx)...)
		if caller := auth.From(ctx).Name; caller != "" {
			pairs = append(pairs, "caller", caller)
		}
		if level == slog.LevelError {
			pairs = append(pairs, "error", strings.Join(c.Errors.Errors(), "; "))
		}
		log.Log(ctx, level, message, pairs...)
	}
}
