// Package policy serves the policy handler's routes, and the deployment handler's /policy, from any policy engine.
package policy

import (
	"bytes"
	_ "embed" // for the description
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

//go:embed openapi.yaml
var description []byte

// Description returns the OpenAPI description of the routes.
func Description() []byte { return bytes.Clone(description) }

// Options are what the routes serve from.
type Options struct {
	Engine policy.Engine
	Inbox  *delivery.Inbox
	// Instance is the server_instance_uuid. A policy handler catches up when it changes.
	Instance string
}

// Register adds the routes to router.
func Register(router gin.IRouter, options Options) {
	a := api{options}
	router.GET("/policy_latest/:id", a.latest)
	router.POST("/policies_latest", web.Handle(a.matching))
	router.GET("/policies_latest", web.Handle(a.dryRun))
	anyMethod := []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}
	router.Match(anyMethod, "/catch_up", web.Handle(a.catchUp("catch-up requested")))
	// There is no Consul key to read again, which leaves the catch-up that a change of settings would cause.
	router.Match(anyMethod, "/reconfigure", web.Handle(a.catchUp("reconfigure requested")))
	router.GET("/policy", web.Handle(a.deployed))
	router.GET("/policy/components", web.Handle(a.components))
	router.PUT("/policy", web.Handle(a.update))
	router.POST("/policy", web.Handle(a.update))
}

type api struct{ Options }

// catchUp answers with the time under key, written as Python writes it.
func (a api) catchUp(key string) func(*gin.Context) error {
	return func(c *gin.Context) error {
		// The guard against other origins lets every GET pass, and this one acts.
		if site := c.GetHeader("Sec-Fetch-Site"); site == "cross-site" || site == "same-site" {
			return web.Errorf(http.StatusForbidden, "requests from web pages of another origin are refused")
		}
		if err := a.Inbox.CatchUp(c.Request.Context()); err != nil {
			return err
		}
		c.JSON(http.StatusOK, map[string]string{key: time.Now().UTC().Format("2006-01-02 15:04:05.000000"), "request_id": web.RequestID(c)})
		return nil
	}
}

func (a api) latest(c *gin.Context) {
	p, err := a.Engine.Latest(c.Request.Context(), c.Param("id"))
	unusable, isUnusable := errors.AsType[*policy.UnusableError](err)
	switch {
	case err == nil:
		c.PureJSON(http.StatusOK, p)
	case isUnusable:
		c.PureJSON(http.StatusNotFound, unusable.Policy)
	case errors.Is(err, policy.ErrNotFound):
		c.JSON(http.StatusNotFound, struct{}{})
	default:
		engineFailed(c, err)
	}
}

type matches struct {
	Filter  json.RawMessage          `json:"policy_filter"`
	Latest  map[string]policy.Policy `json:"latest_policies"`
	Errored struct{}                 `json:"errored_policies"`
}

func (a api) matching(c *gin.Context) error {
	filter, sent, err := readFilter(c)
	if err != nil {
		return err
	}
	// Choosing the unique policy is left until later, to tell a tie from a failure of the engine.
	all := filter
	all.Unique = false
	policies, err := a.Engine.Matching(c.Request.Context(), all)
	if err != nil {
		engineFailed(c, err)
		return nil
	}
	if filter.Unique {
		if policies, err = filter.Select(policies); err != nil {
			return web.Errorf(http.StatusBadRequest, "%v", err)
		}
	}
	reply := matches{Filter: sent, Latest: map[string]policy.Policy{}}
	for _, p := range policies {
		reply.Latest[p.ID] = p
	}
	status := http.StatusOK
	if len(policies) == 0 {
		status = http.StatusNotFound
	}
	c.PureJSON(status, reply)
	return nil
}

// engineFailed logs the cause, for which the policy handler's replies have no place.
func engineFailed(c *gin.Context, err error) {
	_ = c.Error(err)
	c.JSON(failureStatus(err), struct{}{})
}

func failureStatus(err error) int {
	answer, answered := errors.AsType[*outbound.StatusError](err)
	switch {
	// An engine's 404 comes of a wrong URL. Passed on, it would say that there is no such policy.
	case answered && answer.Status >= http.StatusBadRequest && answer.Status != http.StatusNotFound:
		return answer.Status
	case fault.IsPermanent(err):
		return http.StatusBadGateway
	}
	return http.StatusServiceUnavailable
}
