// Package restore serves the part of /api/v1 by which an admin confirms a restored store.
package restore

import (
	"bytes"
	_ "embed" // for the description
	"log/slog"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/fleet"
)

//go:embed openapi.yaml
var description []byte

// API is what the routes serve from.
type API struct {
	Fleet *fleet.Fleet
	// Clouds are the names of those that are swept.
	Clouds []string
	Log    *slog.Logger
}

// Description returns the OpenAPI description of the routes.
func (API) Description() []byte { return bytes.Clone(description) }

// Register adds the routes.
func (a API) Register(router gin.IRouter) {
	router.GET("/api/v1/restore", web.Handle(a.show))
	router.POST("/api/v1/restore/confirm", web.Handle(a.confirm))
}

func (a API) show(c *gin.Context) (err error) {
	var reply struct {
		fleet.Hold
		Sweeps map[string]fleet.SweepStatus `json:"sweeps"`
	}
	if reply.Hold, err = a.Fleet.Hold(c.Request.Context()); err != nil {
		return err
	}
	reply.Sweeps = map[string]fleet.SweepStatus{}
	for _, name := range a.Clouds {
		if reply.Sweeps[name], err = a.Fleet.Sweep(c.Request.Context(), name); err != nil {
			return err
		}
	}
	c.JSON(http.StatusOK, reply)
	return nil
}

func (a API) confirm(c *gin.Context) error {
	lifted, err := a.Fleet.LiftHold(c.Request.Context())
	if err != nil {
		return err
	}
	if lifted {
		a.Log.WarnContext(c.Request.Context(), "the restore is confirmed: sweeps release the machines that the record does not hold")
	}
	return a.show(c)
}
