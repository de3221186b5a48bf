// Package deployments serves the API of DCAE's deployment handler, which CLAMP calls.
package deployments

import (
	"bytes"
	_ "embed"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/store"
)

const collection = "dcae-deployments"

//go:embed openapi.yaml
var description []byte

// Description returns the OpenAPI description of the routes.
func Description() []byte { return bytes.Clone(description) }

type api struct {
	desk   *admission.Desk
	store  *store.Store
	links  web.Links
	health Health
}

// Register adds the routes.
func Register(router gin.IRouter, desk *admission.Desk, links web.Links, health Health) {
	a := &api{desk: desk, store: desk.Store, links: links, health: health}
	router.GET("/", a.info)
	router.GET("/healthcheck", a.info)
	router.GET("/servicehealth", a.serviceHealth)
	router.GET("/dcae-deployments", web.Handle(a.list))
	router.GET("/dcae-deployments/:deploymentId", web.Handle(a.get))
	router.PUT("/dcae-deployments/:deploymentId", web.Handle(a.install))
	router.DELETE("/dcae-deployments/:deploymentId", web.Handle(a.uninstall))
	router.GET("/dcae-deployments/:deploymentId/operation/:operationId", web.Handle(a.status))
}

// operationLinks has no query in it: some CLAMP releases append their own blindly.
type operationLinks struct {
	Self   string `json:"self"`
	Status string `json:"status"`
}

func (a *api) linksOf(c *gin.Context, o store.Operation) operationLinks {
	return operationLinks{
		Self:   a.links.To(c.Request, collection, o.DeploymentID),
		Status: a.links.To(c.Request, collection, o.DeploymentID, "operation", o.ID),
	}
}

func (a *api) list(c *gin.Context) error {
	type item struct {
		Href string `json:"href"`
	}
	ids, err := a.store.TakenIDs(c.Request.Context(), c.Query("serviceTypeId"))
	if err != nil {
		return err
	}
	items := make([]item, len(ids))
	for i, id := range ids {
		items[i].Href = a.links.To(c.Request, collection, id)
	}
	c.JSON(http.StatusOK, struct {
		RequestID   string `json:"requestId"`
		Deployments []item `json:"deployments"`
	}{web.RequestID(c), items})
	return nil
}

func (a *api) get(c *gin.Context) error {
	ctx, id := c.Request.Context(), c.Param("deploymentId")
	d, err := a.store.Deployment(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "No deployment with ID %s", id)
	} else if err != nil {
		return err
	}
	last, err := a.store.LastRequested(ctx, id)
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, struct {
		RequestID     string         `json:"requestId"`
		DeploymentID  string         `json:"deploymentId"`
		ServiceTypeID string         `json:"serviceTypeId"`
		State         store.State    `json:"state"`
		Links         operationLinks `json:"links"`
	}{web.RequestID(c), d.ID, d.ServiceTypeID, d.State, a.linksOf(c, last)})
	return nil
}
