package machines

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/secrets"
)

type cloud struct {
	Name      string            `json:"name"`
	Driver    string            `json:"driver"`
	Templates []string          `json:"templates"`
	Problem   string            `json:"problem,omitempty"`
	Sweep     fleet.SweepStatus `json:"sweep"`
	Hosts     []byon.Host       `json:"hosts,omitempty"`
}

// listClouds calls no cloud, so it answers while they are down.
func (a API) listClouds(c *gin.Context) (err error) {
	ctx := c.Request.Context()
	var reply struct {
		Clouds []cloud `json:"clouds"`
	}
	reply.Clouds = []cloud{}
	for _, name := range a.Clouds.Names() {
		settings := a.Clouds.Settings[name]
		described := cloud{Name: name, Driver: settings.Driver, Templates: slices.Sorted(maps.Keys(settings.Templates))}
		if described.Sweep, err = a.Fleet.Sweep(ctx, name); err != nil {
			return err
		}
		var seen secrets.Set
		if described.Hosts, err = a.hosts(ctx, name, &seen); err != nil {
			described.Problem = seen.Masked(err.Error())
		}
		reply.Clouds = append(reply.Clouds, described)
	}
	c.JSON(http.StatusOK, reply)
	return nil
}

func (a API) hosts(ctx context.Context, name string, seen *secrets.Set) ([]byon.Host, error) {
	if settings := a.Clouds.Settings[name]; settings.OwnPools && settings.Driver != config.BYONDriver {
		return nil, nil // its credentials need not be here
	}
	opened, err := a.Clouds.Open(ctx, name, seen)
	if err != nil {
		return nil, err
	}
	if pool, isPool := opened.Driver.(*byon.Driver); isPool {
		return pool.Hosts(ctx)
	}
	return nil, nil
}
