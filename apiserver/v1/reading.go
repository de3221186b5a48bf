package v1

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	pingTimeout = 2 * time.Second
	// retryAfter is in seconds.
	retryAfter = 5
)

// reading adapts a handler that changes nothing. If it fails while the store is down, the caller is told to come back.
func (a *api) reading(handler func(*gin.Context) error) gin.HandlerFunc {
	return web.Handle(func(c *gin.Context) error {
		err := handler(c)
		if _, public := errors.AsType[*web.Error](err); err == nil || public || c.Request.Context().Err() != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(c.Request.Context(), pingTimeout)
		defer cancel()
		if a.store.Ping(ctx) == nil {
			return err
		}
		_ = c.Error(err)
		return &web.Error{Status: http.StatusServiceUnavailable, Message: "the database does not answer: try again soon", RetryAfter: retryAfter}
	})
}

func whoAmI(c *gin.Context) {
	caller := auth.From(c.Request.Context())
	c.JSON(http.StatusOK, wire.Caller{Name: caller.Name, Role: caller.Role.String()})
}

// oneOf reads a filter, which is either empty or one of the known values.
func oneOf[T ~string](c *gin.Context, name string, known ...T) (T, error) {
	value := T(c.Query(name))
	if value != "" && !slices.Contains(known, value) {
		return "", web.Errorf(http.StatusBadRequest, "%s must be one of %s", name, strings.Join(convert(known, func(k T) string { return string(k) }), ", "))
	}
	return value, nil
}

// cut makes a page of a list that was read with room for one more.
func cut[T any](found []T, limit int, key func(T) string) (page []T, nextAfter string) {
	if len(found) <= limit {
		return found, ""
	}
	return found[:limit], key(found[limit-1])
}

// convert never returns nil, which JSON would show as null.
func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}
