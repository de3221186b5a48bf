package v1

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

func (a *api) getConfiguration(c *gin.Context) error {
	ctx := c.Request.Context()
	d, err := a.deployment(c)
	if err != nil {
		return err
	}
	revision, err := a.store.Revision(ctx, d.Incarnation, d.Revision)
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "deployment %s has just been uninstalled", d.ID)
	} else if err != nil {
		return err
	}
	inputs, err := a.desk.ShowInputs(d.Incarnation, revision.Inputs)
	if err != nil {
		return err
	}
	components, err := a.configurations(ctx, d.Deployment)
	if err == nil {
		c.JSON(http.StatusOK, wire.Configuration{Inputs: inputs, Components: components})
	}
	return err
}

func (a *api) configurations(ctx context.Context, d store.Deployment) ([]wire.ComponentConfiguration, error) {
	planned, err := a.store.CurrentNodes(ctx, d)
	if err != nil {
		return nil, err
	}
	owned, err := a.store.Components(ctx, d.Incarnation)
	if err != nil {
		return nil, err
	}
	previews, _ := a.site.Planner.Preview(d.ID, d.Incarnation, &plan.Plan{Nodes: planned})
	shown := []wire.ComponentConfiguration{}
	for i, node := range previews {
		for _, component := range node.Components {
			var held []delivery.Held
			// After a failed install, the name may have gone to another deployment.
			if slices.ContainsFunc(owned, func(c store.ComponentName) bool { return c.Name == component.Name }) {
				if held, err = a.ledger.Holdings(ctx, component.Name); err != nil {
					return nil, err
				}
			}
			shown = append(shown, wire.ComponentConfiguration{
				Node: planned[i].Name, Name: component.Name, Image: component.Image, Replicas: component.Replicas, Configuration: component.Configuration,
				Policies: convert(held, func(h delivery.Held) wire.HeldPolicy {
					return wire.HeldPolicy{ID: h.ID, Version: h.Version, Current: h.Current}
				}),
			})
		}
	}
	return shown, nil
}
