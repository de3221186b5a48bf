// Package policyengine serves, from the built-in store, the calls that CLAMP
// makes to either generation of ONAP's policy engine.
package policyengine

import (
	"bytes"
	_ "embed" // for the description
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	legacyRoot = "/pdp/api"
	apiRoot    = "/policy/api/v1"
	papRoot    = "/policy/pap/v1"

	maxMessageRunes = 2000
)

//go:embed openapi.yaml
var description []byte

// Description returns the OpenAPI description of the routes.
func Description() []byte { return bytes.Clone(description) }

// Covers reports whether a path is one that only a policy engine would serve.
func Covers(path string) bool {
	return slices.ContainsFunc([]string{legacyRoot, apiRoot, papRoot}, func(root string) bool { return strings.HasPrefix(path, root+"/") })
}

type api struct{ store *builtin.Store }

// Register adds the routes to router.
func Register(router gin.IRouter, store *builtin.Store) {
	a := api{store}

	legacy := router.Group(legacyRoot)
	legacy.POST("/getConfig", handleLegacy(a.getConfig))
	legacy.POST("/listConfig", handleLegacy(a.listConfig))
	legacy.PUT("/createPolicy", handleLegacy(a.createLegacy))
	legacy.PUT("/updatePolicy", handleLegacy(a.createLegacy))
	legacy.PUT("/pushPolicy", handleLegacy(a.pushLegacy))
	legacy.DELETE("/deletePolicy", handleLegacy(a.deleteLegacy))

	types := router.Group(apiRoot + "/policytypes")
	types.POST("", handle(a.createTypes))
	types.GET("", handle(a.getTypes))
	types.GET("/:type", handle(a.getTypes))
	types.GET("/:type/versions/:typeVersion", handle(a.getTypes))
	types.DELETE("/:type/versions/:typeVersion", handle(a.deleteType))

	for _, policies := range []gin.IRouter{router.Group(apiRoot + "/policies"), types.Group("/:type/versions/:typeVersion/policies")} {
		policies.POST("", handle(a.createPolicies))
		policies.GET("", handle(a.getPolicies))
		policies.GET("/:name", handle(a.getPolicies))
		policies.GET("/:name/versions/:version", handle(a.getPolicies))
		policies.DELETE("/:name/versions/:version", handle(a.deletePolicy))
	}

	pap := router.Group(papRoot)
	pap.GET("/pdps", handle(a.getGroups))
	pap.POST("/pdps/deployments/batch", handle(a.deployBatch))
	pap.POST("/pdps/policies", handle(a.deploy))
	pap.DELETE("/pdps/policies/:name", handle(a.undeploy))
	pap.DELETE("/pdps/policies/:name/versions/:version", handle(a.undeploy))
	pap.GET("/policies/deployed", handle(a.getDeployed))
	pap.GET("/policies/deployed/:name", handle(a.getDeployed))
	pap.GET("/policies/deployed/:name/:version", handle(a.getDeployed))
}

func handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			public := explain(c, err)
			c.JSON(public.Status, public)
		}
	}
}

// handleLegacy words errors as the legacy engine does: in plain text, after a code.
func handleLegacy(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		err := handler(c)
		if err == nil {
			return
		}
		switch public := explain(c, err); {
		case public.Status >= http.StatusInternalServerError:
			c.String(public.Status, "PE200 - System Error: %s", public.Message)
		case public.Status == http.StatusNotFound:
			c.String(http.StatusBadRequest, "PE300 - Data Issue: %s", public.Message)
		default:
			c.String(public.Status, "PE300 - Data Issue: %s", public.Message)
		}
	}
}

func explain(c *gin.Context, err error) *web.Error {
	var public web.Error
	switch {
	case errors.Is(err, builtin.ErrUnannounced):
		_ = c.Error(err)
		public = web.Error{Status: http.StatusServiceUnavailable, Message: builtin.ErrUnannounced.Error()}
	case errors.Is(err, builtin.ErrInvalid):
		public = web.Error{Status: http.StatusBadRequest, Message: err.Error()}
	case errors.Is(err, builtin.ErrConflict):
		public = web.Error{Status: http.StatusConflict, Message: err.Error()}
	case errors.Is(err, policy.ErrNotFound):
		public = web.Error{Status: http.StatusNotFound, Message: err.Error()}
	default:
		public = *web.Explain(c, err)
	}
	public.Message = text.OneLine(public.Message, maxMessageRunes)
	return &public
}

func badRequest(format string, args ...any) error {
	return web.Errorf(http.StatusBadRequest, format, args...)
}
