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
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/text"
)

const maxRequestIDRunes = 256

// Error is an error that the caller may read, with the status to send it under.
// It is also the error body of the deployment-handler routes and of our own.
type Error struct {
	Status  int    `json:"status"`
	Message string `json:"message"`
	// RetryAfter, unless 0, is sent as that header, in seconds.
	RetryAfter int `json:"-"`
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
	if errors.Is(err, database.ErrTooLong) {
		return Errorf(http.StatusBadRequest, "%v", database.ErrTooLong)
	}
	_ = c.Error(err)
	return Errorf(http.StatusInternalServerError, "internal error; the server's log has the cause under request id %s", RequestID(c))
}

// Handle adapts a handler that returns its errors, and sends them as an Error.
func Handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			public := Explain(c, err)
			if public.RetryAfter > 0 {
				c.Header("Retry-After", strconv.Itoa(public.RetryAfter))
			}
			c.AbortWithStatusJSON(public.Status, public)
		}
	}
}

// NewRouter returns a router that gives each request an id, logs requests and
// survives panics. An escaped slash stays part of its path parameter.
func NewRouter(log *slog.Logger) *gin.Engine {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.UseEscapedPath = true
	router.UnescapePathValues = false
	router.RedirectTrailingSlash = false
	router.HandleMethodNotAllowed = true
	router.Use(identify, logRequests(log), Handle(recoverPanic), unescapeParameters, noteSubject)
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

func recoverPanic(c *gin.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.Next()
	return nil
}
