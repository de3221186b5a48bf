// Package pools serves the state of the worker pools.
package pools

import (
	"bytes"
	"context"
	_ "embed"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workers"
)

const surveyTimeout = 5 * time.Second

//go:embed openapi.yaml
var description []byte

// API is the route, and what it serves from.
type API struct {
	// Survey asks Temporal about every pool.
	Survey   func(context.Context) ([]workers.PoolStatus, error)
	Store    *store.Store
	Settings config.Workers
}

// Description returns the OpenAPI description of the route.
func (API) Description() []byte { return bytes.Clone(description) }

// Register adds the route.
func (a API) Register(router gin.IRouter) { router.GET("/api/v1/pools", web.Handle(a.list)) }

type pool struct {
	Name        string   `json:"name"`
	Workers     []string `json:"workers"`
	Pollers     []poller `json:"pollers"`
	Backlog     int64    `json:"backlog"`
	BacklogAge  float64  `json:"backlog_age_seconds"`
	Concurrency int      `json:"concurrency"`
	Rate        float64  `json:"rate,omitempty"`
}

type poller struct {
	Identity string    `json:"identity"`
	LastSeen time.Time `json:"last_seen"`
}

func (a API) list(c *gin.Context) error {
	atWork, err := a.Store.Workers(c.Request.Context())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Request.Context(), surveyTimeout)
	defer cancel()
	statuses, err := a.Survey(ctx)
	if err != nil {
		return web.Errorf(http.StatusServiceUnavailable, "%v", err)
	}
	pools := make([]pool, len(statuses))
	for i, status := range statuses {
		limits := a.Settings.Limits(status.Name)
		pools[i] = pool{
			Name: status.Name, Workers: append([]string{}, atWork[status.Name]...), Pollers: make([]poller, len(status.Pollers)),
			Backlog: status.Backlog, BacklogAge: status.BacklogAge.Round(time.Millisecond).Seconds(), Concurrency: limits.Concurrency, Rate: limits.Rate,
		}
		for j, seen := range status.Pollers {
			pools[i].Pollers[j] = poller(seen)
		}
	}
	c.JSON(http.StatusOK, struct {
		Pools []pool `json:"pools"`
	}{pools})
	return nil
}
