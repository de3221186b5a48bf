// Package v1 serves Loopwright's own API, under /api/v1.
package v1

import (
	"bytes"
	"context"
	_ "embed"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/preview"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

//go:embed openapi.yaml
var description []byte

// Description returns the OpenAPI description of the routes.
func Description() []byte { return bytes.Clone(description) }

type api struct {
	store      *store.Store
	secrets    *secrets.Vault
	inventory  inventory.Inventory
	site       preview.Site
	desk       *admission.Desk
	ledger     *delivery.Ledger
	operations web.Operations
	streams    streams
}

// Register adds the routes. workflowURL leads to an operation in Temporal's Web UI.
func Register(router gin.IRouter, desk *admission.Desk, planner *activities.Planner, policies Policies, workflowURL func(store.Operation) string) {
	a := &api{
		store: desk.Store, secrets: desk.Secrets, inventory: desk.Inventory, desk: desk, ledger: policies.Inbox.Ledger,
		operations: web.Operations{WorkflowURL: workflowURL}, streams: streams{serving: map[*http.Server]context.Context{}},
		site: preview.Site{Planner: planner, Secrets: desk.Secrets, Secrecy: desk.Settings.Secrets, Catalog: desk.Catalog(), Providers: desk.Store.Providers},
	}
	group := router.Group("/api/v1")
	group.GET("/whoami", whoAmI)
	group.GET("/deployments", a.reading(a.listDeployments))
	group.GET("/deployments/:id", a.reading(a.getDeployment))
	group.GET("/deployments/:id/outputs", a.reading(a.getOutputs))
	group.GET("/deployments/:id/configuration", a.reading(a.getConfiguration))
	group.GET("/operations", a.reading(a.listOperations))
	group.GET("/operations/:id", a.reading(a.getOperation))
	group.GET("/operations/:id/events", a.reading(a.getEvents))
	group.GET("/service-types", a.reading(a.listServiceTypes))
	group.GET("/service-types/:id", a.reading(a.getServiceType))
	group.GET("/policies", web.Handle(policies.list))
	group.GET("/policies/:id", web.Handle(policies.get))
	group.PUT("/policies/:id", web.Handle(policies.requireStore), web.Handle(policies.put))
	group.DELETE("/policies/:id", web.Handle(policies.requireStore), web.Handle(policies.delete))
	group.GET("/policies/:id/revisions", web.Handle(policies.requireStore), web.Handle(policies.revisions))
	group.POST("/policies/:id/confirm-removal", web.Handle(policies.confirmRemoval))
	group.GET("/policy-delivery", web.Handle(policies.overview))
	group.POST("/policy-delivery/catch-up", web.Handle(policies.catchUp))
	group.POST("/policy-delivery/confirm-removals", web.Handle(policies.confirmRemovals))
	group.POST("/validate", web.Handle(a.validate))
	group.POST("/plan", web.Handle(a.plan))
	group.POST("/service-types", web.Handle(a.addServiceType))
	group.GET("/service-types/:id/problems", web.Handle(a.listProblems))
	group.GET("/secrets", web.Handle(a.listSecrets))
	group.GET("/secrets/:name", web.Handle(a.getSecret))
	group.PUT("/secrets/:name", web.Handle(a.putSecret))
	group.DELETE("/secrets/:name", web.Handle(a.deleteSecret))
}
