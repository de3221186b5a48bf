// Package audit serves the part of /api/v1 that compares the records with the outside systems.
package audit

import (
	"bytes"
	"context"
	_ "embed" // for the description
	"errors"
	"net/http"
	"regexp"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

const retryAfterSeconds = 10

//go:embed openapi.yaml
var description []byte

var findingKey = regexp.MustCompile(`^[0-9a-f]{16}$`)

// API is what the routes serve from.
type API struct {
	Desk  audit.Desk
	Fleet *fleet.Fleet
	// PublicURL, if set, is the base of every link.
	PublicURL string
	// WorkflowURL leads to an audit in Temporal's Web UI.
	WorkflowURL func(id string) string
}

// Description returns the OpenAPI description of the routes.
func (API) Description() []byte { return bytes.Clone(description) }

// Register adds the routes.
func (a API) Register(router gin.IRouter) {
	router.POST("/api/v1/audits", web.Handle(a.begin))
	router.GET("/api/v1/audits/:id", web.Handle(a.show))
}

func (a API) begin(c *gin.Context) error {
	ctx := c.Request.Context()
	request, err := web.Decode[wire.AuditRequest](c)
	if err == nil {
		err = a.admit(ctx, request)
	}
	if err != nil {
		return err
	}
	begun, err := a.Desk.Begin(ctx, request, auth.From(ctx).Name)
	if errors.Is(err, audit.ErrBusy) {
		return &web.Error{Status: http.StatusTooManyRequests, Message: err.Error() + ": wait for one to end", RetryAfter: retryAfterSeconds}
	} else if err != nil {
		return err
	}
	begun = a.withLinks(c, begun)
	c.Header("Location", begun.StatusURL)
	c.JSON(http.StatusAccepted, begun)
	return nil
}

func (a API) admit(ctx context.Context, request wire.AuditRequest) error {
	switch {
	case !request.Remove && len(request.Only) > 0:
		return web.Errorf(http.StatusBadRequest, "only limits what is removed: set remove, or leave it out")
	case !request.Remove:
		return nil
	case auth.From(ctx).Role < auth.Admin:
		return web.Errorf(http.StatusForbidden, "removing leaks needs the role admin")
	case request.Only != nil && len(request.Only) == 0:
		// A script whose selection came out empty does not mean everything.
		return web.Errorf(http.StatusBadRequest, "only is empty: name some findings, or leave it out to remove all leaks")
	}
	for i, key := range request.Only {
		if !findingKey.MatchString(key) {
			return web.Errorf(http.StatusBadRequest, "only[%d] is not the key of a finding, which has 16 hex digits", i)
		}
	}
	hold, err := a.Fleet.Hold(ctx)
	if hold.Held {
		return web.Errorf(http.StatusConflict, "the store was restored, so whatever was made since its backup looks like a leak: "+
			"audit without remove, and then confirm with POST /api/v1/restore/confirm")
	}
	return err
}

func (a API) show(c *gin.Context) error {
	found, err := a.Desk.Show(c.Request.Context(), c.Param("id"))
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no such audit; only the latest ones are kept")
	} else if err == nil {
		c.JSON(http.StatusOK, a.withLinks(c, found))
	}
	return err
}

func (a API) withLinks(c *gin.Context, shown wire.Audit) wire.Audit {
	shown.StatusURL = web.Links{PublicURL: a.PublicURL}.To(c.Request, "api", "v1", "audits", shown.ID)
	shown.WorkflowURL = a.WorkflowURL(shown.ID)
	return shown
}
