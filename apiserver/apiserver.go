// Package apiserver puts the APIs that share the main listener behind one
// handler. Config binding has a listener of its own; see package configbinding.
package apiserver

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/apiserver/changes"
	"github.com/loopwright/loopwright/apiserver/deployments"
	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/apiserver/inventory"
	"github.com/loopwright/loopwright/apiserver/machines"
	policyapi "github.com/loopwright/loopwright/apiserver/policy"
	"github.com/loopwright/loopwright/apiserver/policyengine"
	"github.com/loopwright/loopwright/apiserver/providers"
	v1 "github.com/loopwright/loopwright/apiserver/v1"
	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/store"
)

// Options are what the APIs serve from.
type Options struct {
	Desk *admission.Desk
	// Planner is that of the site which Desk admits to.
	Planner  *activities.Planner
	Policies policy.Engine
	// PolicyAPI is that of an external engine, legacy or decision, and "" for the built-in store.
	PolicyAPI string
	Delivery  *delivery.Inbox
	// DeliveryURL leads to the workflow that delivers policies, in Temporal's Web UI.
	DeliveryURL string
	// Machines needs no Desk of its own.
	Machines machines.API
	// Controllers says which addresses the controller of a registered provider may have.
	Controllers *controller.Client
	// Catalog holds the built-in Inventory. It is nil when an external one is used.
	Catalog *database.DB
	// Checks names the systems that /servicehealth asks.
	Checks map[string]func(context.Context) error
	// PublicURL, if set, is the base of every link.
	PublicURL string
	// WorkflowURL leads to an operation in Temporal's Web UI.
	WorkflowURL func(store.Operation) string
	Log         *slog.Logger
	// Gate is nil if nobody is asked for credentials.
	Gate *Gate
	// Observe sees every request first.
	Observe []gin.HandlerFunc
	// Parts are further APIs.
	Parts []Part
}

// Part is a group of routes, with its OpenAPI description.
type Part interface {
	Register(router gin.IRouter)
	Description() []byte
}

// New returns the handler of the main listener.
func New(options Options) (http.Handler, error) {
	router, err := newRouter(options)
	return web.IgnoreTrailingSlash(router), err
}

// OnlyParts returns the handler of a worker's listener, which has none of the main APIs.
func OnlyParts(options Options) http.Handler {
	router := emptyRouter(options)
	for _, part := range options.Parts {
		part.Register(router)
	}
	router.NoRoute(web.Handle(func(*gin.Context) error {
		return web.Errorf(http.StatusNotFound, "this is a worker, which serves only its health and metrics")
	}))
	return web.IgnoreTrailingSlash(router)
}

func emptyRouter(o Options) *gin.Engine {
	router := web.NewRouter(o.Log)
	router.Use(o.Observe...)
	router.Use(func(c *gin.Context) { c.Header("Cache-Control", "no-store") }, web.Handle(o.Gate.check))
	return router
}

func newRouter(o Options) (*gin.Engine, error) {
	router := emptyRouter(o)
	links := web.Links{PublicURL: o.PublicURL}
	editable, _ := o.Policies.(*builtin.Store)
	engine, instance := cmp.Or(o.PolicyAPI, "builtin"), uuid.NewString()

	deployments.Register(router, o.Desk, links, deployments.Health{
		Instance: instance, Checks: o.Checks, Members: policyapi.Health(o.Delivery, engine == config.LegacyAPI),
	})
	policyapi.Register(router, policyapi.Options{Engine: o.Policies, Inbox: o.Delivery, Instance: instance})
	v1.Register(router, o.Desk, o.Planner, v1.Policies{Engine: engine, Store: editable, Inbox: o.Delivery, WorkflowURL: o.DeliveryURL}, o.WorkflowURL)
	o.Machines.Desk = o.Desk
	machines.Register(router, o.Machines, links)
	providers.Register(router, o.Desk.Store, o.Controllers)
	descriptions := [][]byte{deployments.Description(), policyapi.Description(), v1.Description(), machines.Description(), providers.Description()}
	for _, part := range append([]Part{changes.API{Desk: o.Desk, Operations: web.Operations{PublicURL: o.PublicURL, WorkflowURL: o.WorkflowURL}}}, o.Parts...) {
		part.Register(router)
		descriptions = append(descriptions, part.Description())
	}
	if o.Catalog != nil {
		inventory.Register(router, o.Catalog, links)
		descriptions = append(descriptions, inventory.Description())
	}
	if editable != nil {
		policyengine.Register(router, editable)
		descriptions = append(descriptions, policyengine.Description())
	}

	router.NoRoute(web.Handle(func(c *gin.Context) error {
		if editable == nil && policyengine.Covers(c.Request.URL.Path) {
			return web.Errorf(http.StatusNotFound, "the built-in policy store is off: call the engine under policy.engine in the configuration")
		}
		if o.Catalog == nil && strings.HasPrefix(c.Request.URL.Path, "/dcae-service") {
			return web.Errorf(http.StatusNotFound, "the built-in Inventory is off: call the one under inventory in the configuration")
		}
		return web.Errorf(http.StatusNotFound, "there is no such route; /swagger-ui lists them")
	}))
	router.NoMethod(web.Handle(func(c *gin.Context) error {
		return web.Errorf(http.StatusMethodNotAllowed, "this route takes %s", c.Writer.Header().Get("Allow"))
	}))
	return router, describe(router, descriptions, o.Gate != nil)
}
