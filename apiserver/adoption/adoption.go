// Package adoption serves the part of /api/v1 that takes deployments over from Cloudify, and hands them back.
package adoption

import (
	"bytes"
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
	Handover admission.Handover
	// PublicURL and WorkflowURL are those of apiserver.Options.
	PublicURL   string
	WorkflowURL func(store.Operation) string
}

// Description returns the OpenAPI description of the routes.
func (API) Description() []byte { return bytes.Clone(description) }

// Register adds the routes.
func (a API) Register(router gin.IRouter) {
	group := router.Group("/api/v1")
	group.POST("/adoptions/preview", web.Handle(a.preview))
	group.POST("/adoptions", web.Handle(a.adopt))
	group.POST("/deployments/:id/disown", web.Handle(a.disown))
}

func (a API) preview(c *gin.Context) error {
	order, err := readOrder(c)
	if err != nil {
		return err
	}
	preview, err := a.Handover.Preview(c.Request.Context(), order)
	if err == nil {
		c.JSON(http.StatusOK, preview)
	}
	return web.Refusal(unanswered(err))
}

func (a API) adopt(c *gin.Context) error {
	order, err := readOrder(c)
	if err != nil {
		return err
	}
	o, err := a.Handover.Adopt(c.Request.Context(), order)
	return a.accepted(c, o, unanswered(err))
}

func (a API) disown(c *gin.Context) error {
	if _, err := web.Decode[struct{}](c); err != nil {
		return err
	}
	o, err := a.Handover.Disown(c.Request.Context(), c.Param("id"))
	return a.accepted(c, o, err)
}

func (a API) accepted(c *gin.Context, o store.Operation, err error) error {
	return web.Operations{PublicURL: a.PublicURL, WorkflowURL: a.WorkflowURL}.Accepted(c, o, err)
}

func readOrder(c *gin.Context) (admission.Order, error) {
	body, err := web.Decode[wire.Adopt](c)
	if err == nil && (body.ID == "" || body.ServiceTypeID == "") {
		err = web.Errorf(http.StatusBadRequest, "the request body must have an id and a service_type_id")
	}
	return admission.Order{DeploymentID: body.ID, ServiceTypeID: body.ServiceTypeID, Inputs: body.Inputs}, err
}

func unanswered(err error) error {
	if failure, ok := errors.AsType[*admission.SurveyError](err); ok {
		return web.Errorf(http.StatusGatewayTimeout, "%v", failure)
	}
	return err
}
