// Package drift serves what the checks of deployments against the outside systems have found.
package drift

import (
	"bytes"
	"context"
	_ "embed" // for the description
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

//go:embed openapi.yaml
var description []byte

// API is what the routes serve from.
type API struct {
	Store *store.Store
	// Check returns once the store has what a fresh look at a deployment found.
	Check func(ctx context.Context, deploymentID string) error
}

// Description returns the OpenAPI description of the routes.
func (API) Description() []byte { return bytes.Clone(description) }

// Register adds the routes.
func (a API) Register(router gin.IRouter) {
	group := router.Group("/api/v1")
	group.GET("/drift", a.report(func(c *gin.Context) (time.Time, error) { return a.Store.LastDriftRound(c.Request.Context()) }))
	group.GET("/deployments/:id/drift", a.report(a.lastChecked))
	group.POST("/deployments/:id/drift/check", a.report(a.checkNow))
}

// report answers with a page of findings, of the deployment in the path if there is one. First, checked says how fresh they are.
func (a API) report(checked func(*gin.Context) (time.Time, error)) gin.HandlerFunc {
	return web.Handle(func(c *gin.Context) error {
		limit, err := web.PageSize(c)
		if err != nil {
			return err
		}
		after, err := decodeKey(c.Query("after"))
		if err != nil {
			return web.Errorf(http.StatusBadRequest, "after must be the next_after of the page before")
		}
		report := wire.DriftReport{Drift: []wire.Drift{}}
		if report.CheckedAt, err = checked(c); err != nil {
			return refusal(c.Param("id"), err)
		}
		rows, err := a.Store.Drift(c.Request.Context(), c.Param("id"), after, limit+1)
		if err != nil {
			return err
		}
		if len(rows) > limit {
			rows, report.NextAfter = rows[:limit], encodeKey(rows[limit-1].DriftKey)
		}
		for _, row := range rows {
			report.Drift = append(report.Drift, wire.Drift{
				DeploymentID: row.DeploymentID, Node: row.Node, Object: row.Object, Problem: row.Problem, Detail: row.Detail, Since: row.Since,
			})
		}
		c.JSON(http.StatusOK, report)
		return nil
	})
}

func (a API) lastChecked(c *gin.Context) (time.Time, error) {
	d, err := a.Store.Deployment(c.Request.Context(), c.Param("id"))
	if err != nil || d.State != store.Installed {
		return time.Time{}, err
	}
	round, err := a.Store.LastDriftRound(c.Request.Context())
	if round.Before(d.CreatedAt) {
		return time.Time{}, err
	}
	return round, err
}

func (a API) checkNow(c *gin.Context) (never time.Time, err error) {
	ctx, id := c.Request.Context(), c.Param("id")
	before, err := a.Store.Idle(ctx, id)
	if err != nil {
		return never, err
	}
	if err := a.Check(ctx, id); err != nil {
		_ = c.Error(err)
		return never, web.Errorf(http.StatusServiceUnavailable,
			"the check did not finish: see that Temporal and a worker of the workflow pool are up; the server's log has the cause under request id %s", web.RequestID(c))
	}
	after, err := a.Store.Idle(ctx, id)
	if err == nil && after != before {
		err = web.Errorf(http.StatusConflict, "an operation ran on deployment %s during the check: check again", id)
	}
	return time.Now().UTC(), err
}

func refusal(id string, err error) error {
	if conflict, ok := errors.AsType[*store.ConflictError](err); ok {
		return web.Errorf(http.StatusConflict, "%v", conflict)
	}
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no deployment %s", id)
	}
	return err
}

func encodeKey(key store.DriftKey) string {
	encoded, _ := json.Marshal(key) // it holds only text and a number
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func decodeKey(cursor string) (key store.DriftKey, err error) {
	encoded, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil && cursor != "" {
		err = json.Unmarshal(encoded, &key)
	}
	return key, err
}
