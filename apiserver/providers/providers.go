// Package providers serves the part of /api/v1 that is about the providers of allotted resources.
package providers

import (
	"bytes"
	"context"
	_ "embed" // for the description
	"errors"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/store"
)

// firstConsumers is how many deployments are shown where a provider's consumers are not paged.
const firstConsumers = 10

//go:embed openapi.yaml
var description []byte

// Description returns the OpenAPI description of the routes.
func Description() []byte { return bytes.Clone(description) }

type api struct {
	store       *store.Store
	controllers *controller.Client
}

// Register adds the routes. controllers says which addresses a registered provider's controller may have.
func Register(router gin.IRouter, records *store.Store, controllers *controller.Client) {
	a, group := api{records, controllers}, router.Group("/api/v1/providers")
	group.GET("", web.Handle(a.list))
	group.GET("/:id", web.Handle(a.get))
	group.PUT("/:id", web.Handle(a.put))
	group.DELETE("/:id", web.Handle(a.delete))
}

type provider struct {
	homing.Provider
	Offers    []offer          `json:"offers"`
	Consumers []store.Consumer `json:"consumers"`
	NextAfter string           `json:"next_after,omitempty"`
}

type offer struct {
	homing.Offer
	// Free is nil if there is no limit.
	Free *int `json:"free,omitempty"`
}

// describe adds the shares of up to limit deployments.
func (a api) describe(ctx context.Context, p homing.Provider, after string, limit int) (provider, error) {
	described := provider{Provider: p, Offers: make([]offer, len(p.Offers)), Consumers: []store.Consumer{}}
	for i, o := range p.Offers {
		if described.Offers[i].Offer = o; o.Capacity != nil {
			described.Offers[i].Free = new(*o.Capacity - o.Used)
		}
	}
	if !slices.ContainsFunc(p.Offers, func(o homing.Offer) bool { return o.Consumers > 0 }) {
		return described, nil
	}
	shares, err := a.store.Consumers(ctx, p.ID, after, limit+1)
	for _, share := range shares {
		if share.Deployment != after {
			if limit--; limit < 0 {
				described.NextAfter = after
				break
			}
			after = share.Deployment
		}
		described.Consumers = append(described.Consumers, share)
	}
	return described, err
}

func (a api) list(c *gin.Context) error {
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	found, err := a.store.ProviderPage(c.Request.Context(), c.Query("after"), limit+1)
	if err != nil {
		return err
	}
	var page struct {
		Providers []provider `json:"providers"`
		NextAfter string     `json:"next_after,omitempty"`
	}
	if len(found) > limit {
		found, page.NextAfter = found[:limit], found[limit-1].ID
	}
	page.Providers = make([]provider, len(found))
	for i, p := range found {
		if page.Providers[i], err = a.describe(c.Request.Context(), p, "", firstConsumers); err != nil {
			return err
		}
	}
	c.JSON(http.StatusOK, page)
	return nil
}

func (a api) get(c *gin.Context) error {
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	return a.send(c, http.StatusOK, c.Query("after"), limit)
}

func (a api) put(c *gin.Context) error {
	p, err := a.readProvider(c)
	if err != nil {
		return err
	}
	created, err := a.store.RegisterProvider(c.Request.Context(), p)
	if err != nil {
		return refusal(c, err)
	}
	status := http.StatusOK
	if created {
		status = http.StatusCreated
	}
	return a.send(c, status, "", firstConsumers)
}

func (a api) delete(c *gin.Context) error {
	if err := a.store.DeregisterProvider(c.Request.Context(), c.Param("id")); err != nil {
		return refusal(c, err)
	}
	c.Status(http.StatusNoContent)
	return nil
}

func (a api) send(c *gin.Context, status int, after string, limit int) error {
	p, err := a.store.Provider(c.Request.Context(), c.Param("id"))
	if err != nil {
		return refusal(c, err)
	}
	described, err := a.describe(c.Request.Context(), p, after, limit)
	if err == nil {
		c.JSON(status, described)
	}
	return err
}

// refusal gives the store's refusals their status.
func refusal(c *gin.Context, err error) error {
	if conflict, ok := errors.AsType[*store.ConflictError](err); ok {
		return web.Errorf(http.StatusConflict, "%v", conflict)
	}
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no provider %.300q", c.Param("id"))
	}
	return err
}
