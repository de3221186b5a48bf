// Package machines serves the part of /api/v1 that is about clouds, their machines, and scaling.
package machines

import (
	"bytes"
	_ "embed" // for the description
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

//go:embed openapi.yaml
var description []byte

// Description returns the OpenAPI description of the routes.
func Description() []byte { return bytes.Clone(description) }

// API is what the routes serve from.
type API struct {
	Desk   *admission.Desk
	Fleet  *fleet.Fleet
	Clouds clouds.Clouds
	// WorkflowURL leads to the workflow that provisioned a machine, in Temporal's Web UI.
	WorkflowURL func(store.Operation, store.Instance) string
}

// Register adds the routes.
func Register(router gin.IRouter, a API, links web.Links) {
	group := router.Group("/api/v1")
	group.GET("/clouds", web.Handle(a.listClouds))
	group.GET("/machines", web.Handle(a.list))
	group.GET("/machines/:id", web.Handle(a.get))
	group.POST("/machines/:id/replace", web.Handle(a.replace))
	group.POST("/deployments/:id/nodes/:node/scale", web.Handle(func(c *gin.Context) error { return a.scale(c, links) }))
	group.POST("/deployments/:id/nodes/:node/metrics", web.Handle(a.addSamples))
}

type machine struct {
	ID             string      `json:"id"`
	DeploymentID   string      `json:"deployment_id"`
	Node           string      `json:"node"`
	Instance       int         `json:"instance"`
	Attempt        int         `json:"attempt"`
	Cloud          string      `json:"cloud"`
	Template       string      `json:"template"`
	State          fleet.State `json:"state"`
	CloudID        string      `json:"cloud_id,omitempty"`
	PrivateAddress string      `json:"private_address,omitempty"`
	PublicAddress  string      `json:"public_address,omitempty"`
	Cause          string      `json:"cause,omitempty"`
	Problem        string      `json:"problem,omitempty"`
	CreatedAt      time.Time   `json:"created_at"`
	AnsweredAt     time.Time   `json:"answered_at,omitzero"`
	MissingSince   time.Time   `json:"missing_since,omitzero"`
	ReleasedAt     time.Time   `json:"released_at,omitzero"`
	OperationID    string      `json:"operation_id"`
	WorkflowURL    string      `json:"workflow_url"`
}

func (a API) describe(c *gin.Context, m fleet.Machine) (machine, error) {
	o, err := a.Desk.Store.Operation(c.Request.Context(), m.OperationID)
	return machine{
		ID: m.ID, DeploymentID: m.DeploymentID, Node: m.Node, Instance: m.Number, Attempt: m.Attempt, Cloud: m.Cloud, Template: m.Template, State: m.State,
		CloudID: m.CloudID, PrivateAddress: m.PrivateAddress, PublicAddress: m.PublicAddress, Cause: m.Cause, Problem: m.Problem,
		CreatedAt: m.CreatedAt, AnsweredAt: m.AnsweredAt, MissingSince: m.MissingSince, ReleasedAt: m.ReleasedAt,
		OperationID: o.ID, WorkflowURL: a.WorkflowURL(o, m.Instance),
	}, err
}

func (a API) list(c *gin.Context) error {
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	query := fleet.Query{DeploymentID: c.Query("deployment"), Cloud: c.Query("cloud"), State: fleet.State(c.Query("state")), After: c.Query("after"), Limit: limit + 1}
	states := []fleet.State{fleet.Starting, fleet.Installing, fleet.Ready, fleet.Dead, fleet.Releasing, fleet.Released}
	if query.WithReleased = query.State == "all"; query.WithReleased {
		query.State = ""
	} else if query.State != "" && !slices.Contains(states, query.State) {
		return web.Errorf(http.StatusBadRequest, "state must be all, or one of %v", states)
	}
	found, err := a.Fleet.List(c.Request.Context(), query)
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusBadRequest, "after must be the next_after of the page before: there is no machine %.80q", query.After)
	} else if err != nil {
		return err
	}
	var page struct {
		Machines  []machine `json:"machines"`
		NextAfter string    `json:"next_after,omitempty"`
	}
	if len(found) > limit {
		found, page.NextAfter = found[:limit], found[limit-1].ID
	}
	page.Machines = make([]machine, len(found))
	for i, m := range found {
		if page.Machines[i], err = a.describe(c, m); err != nil {
			return err
		}
	}
	c.JSON(http.StatusOK, page)
	return nil
}

func (a API) get(c *gin.Context) error {
	m, err := a.find(c)
	if err != nil {
		return err
	}
	return a.send(c, http.StatusOK, m)
}

func (a API) replace(c *gin.Context) error {
	m, err := a.find(c)
	if err != nil {
		return err
	}
	if err := admission.CheckCaller(c.Request.Context(), m.DeploymentID); err != nil {
		return web.Refusal(err)
	}
	if _, err := a.Fleet.Died(c.Request.Context(), m.ID, fleet.ReplaceAsked); err != nil {
		return err
	}
	if m, err = a.find(c); err != nil {
		return err
	}
	if m.State != fleet.Dead {
		return web.Errorf(http.StatusConflict, "machine %s is %s, and only one that is ready can be replaced", m.ID, m.State)
	}
	return a.send(c, http.StatusAccepted, m)
}

func (a API) find(c *gin.Context) (fleet.Machine, error) {
	m, err := a.Fleet.Machine(c.Request.Context(), c.Param("id"))
	if errors.Is(err, store.ErrNotFound) {
		return m, web.Errorf(http.StatusNotFound, "there is no machine %s", c.Param("id"))
	}
	return m, err
}

func (a API) send(c *gin.Context, status int, m fleet.Machine) error {
	described, err := a.describe(c, m)
	if err == nil {
		c.JSON(status, described)
	}
	return err
}
