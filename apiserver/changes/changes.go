// Package changes serves the part of /api/v1 that begins operations on deployments, and steers them.
package changes

import (
	"bytes"
	"context"
	_ "embed" // for the description
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

//go:embed openapi.yaml
var description []byte

// API is what the routes serve from.
type API struct {
	Desk       *admission.Desk
	Operations web.Operations
}

// Description returns the OpenAPI description of the routes.
func (API) Description() []byte { return bytes.Clone(description) }

// Register adds the routes.
func (a API) Register(router gin.IRouter) {
	group := router.Group("/api/v1")
	group.POST("/deployments", begin(a, a.install))
	group.DELETE("/deployments/:id", beginBare(a, a.Desk.Uninstall))
	group.POST("/deployments/:id/update", begin(a, a.Desk.Update))
	group.POST("/deployments/:id/update/preview", preview(a.Desk.PreviewUpdate))
	group.POST("/deployments/:id/rollback", begin(a, a.Desk.Rollback))
	group.POST("/deployments/:id/rollback/preview", preview(a.Desk.PreviewRollback))
	group.POST("/deployments/:id/heal", begin(a, a.Desk.Heal))
	group.GET("/deployments/:id/revisions", web.Handle(a.listRevisions))
	group.POST("/operations/:id/cancel", beginBare(a, a.Desk.Cancel))
	group.POST("/operations/:id/retry", begin(a, a.Desk.Retry))
	group.POST("/operations/:id/abandon", beginBare(a, a.Desk.Abandon))
}

func (a API) install(ctx context.Context, _ string, order wire.Install) (store.Operation, error) {
	if order.ServiceTypeID == "" {
		return store.Operation{}, web.Errorf(http.StatusBadRequest, "the request body must have an id and a service_type_id")
	}
	return a.Desk.Install(ctx, admission.Order{DeploymentID: order.ID, ServiceTypeID: order.ServiceTypeID, Inputs: order.Inputs})
}

// begin serves a request to the desk, which is given the id in the path and the body.
func begin[Body any](a API, ask func(ctx context.Context, id string, body Body) (store.Operation, error)) gin.HandlerFunc {
	return web.Handle(func(c *gin.Context) error {
		body, err := web.Decode[Body](c)
		if err != nil {
			return err
		}
		o, err := ask(c.Request.Context(), c.Param("id"), body)
		if errors.Is(err, admission.ErrUpToDate) {
			c.Status(http.StatusNoContent)
			return nil
		}
		return a.Operations.Accepted(c, o, err)
	})
}

func beginBare(a API, ask func(ctx context.Context, id string) (store.Operation, error)) gin.HandlerFunc {
	return begin(a, func(ctx context.Context, id string, _ struct{}) (store.Operation, error) { return ask(ctx, id) })
}

func preview[Body any](ask func(ctx context.Context, id string, body Body) (wire.Difference, error)) gin.HandlerFunc {
	return web.Handle(func(c *gin.Context) error {
		body, err := web.Decode[Body](c)
		if err != nil {
			return err
		}
		difference, err := ask(c.Request.Context(), c.Param("id"), body)
		if err == nil {
			c.JSON(http.StatusOK, difference)
		}
		return web.Refusal(err)
	})
}
