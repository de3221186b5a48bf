// Package web holds what every API shares: the router, request ids, links and
// the reading of request bodies.
package web

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/text"
)

const maxRequestIDRunes = 256

// Error is an error that the caller may read, with the status to send it under.
// It is also the error body of the deployment-handler routes and of our own.
type Error struct {
	Status  int    `json:"status"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf builds an Error.
func Errorf(status int, format string, args ...any) *Error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Explain returns what the caller may be told about err. Anything but an Error
// goes to the log, and the caller learns only where to find it.
func Explain(c *gin.Context, err error) *Error {
	if public, ok := errors.AsType[*Error](err); ok {
		return public
	}
	_ = c.Error(err)
	return Errorf(http.StatusInternalServerError, "internal error; the server's log has the cause under request id %s", RequestID(c))
}

// Handle adapts a handler that returns its errors, and sends them as an Error.
func Handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			public := Explain(c, err)
			c.AbortWithStatusJSON(public.Status, public)
		}
	}
}

// NewRouter returns a router that gives each request an id, logs failures and
// survives panics. An escaped slash stays part of its path parameter.
func NewRouter(log *slog.Logger) *gin.Engine {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.UseEscapedPath = true
	router.UnescapePathValues = false
	router.RedirectTrailingSlash = false
	router.HandleMethodNotAllowed = true
	router.Use(identify, logFailures(log), Handle(recoverPanic), unescapeParameters)
	return router
}

// RequestID returns the id that the caller sent, or the one made up for it.
func RequestID(c *gin.Context) string {
	return requestid.From(c.Request.Context())
}

func identify(c *gin.Context) {
	sent := cmp.Or(strings.TrimSpace(c.GetHeader(requestid.ONAPHeader)), c.GetHeader(requestid.ECOMPHeader))
	id := text.OneLine(sent, maxRequestIDRunes)
	if id == "" {
		id = uuid.NewString()
	}
	c.Request = c.Request.WithContext(requestid.With(c.Request.Context(), id))
	c.Header(requestid.ONAPHeader, id)
	c.Header(requestid.ECOMPHeader, id)
	c.Header("X-Content-Type-Options", "nosniff")
}

func logFailures(log *slog.Logger) gin.HandlerFunc {
	return func(c *gin.Context) {
		c.Next()
		if c.Request.Context().Err() != nil {
			return // the caller hung up, which is no fault of ours
		}
		for _, failure := range c.Errors {
			log.Error("request failed", "method", c.Request.Method, "path", c.Request.URL.Path,
				"request_id", RequestID(c), "error", failure.Err)
		}
	}
}

func recoverPanic(c *gin.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.Next()
	return nil
}
