package v1

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/store"
)

const recentOperations = 20

type deploymentSummary struct {
	ID            string      `json:"id"`
	ServiceTypeID string      `json:"service_type_id"`
	State         store.State `json:"state"`
	CreatedAt     time.Time   `json:"created_at"`
}

type deployment struct {
	deploymentSummary
	Components []component        `json:"components"`
	Resources  []resource         `json:"resources"`
	Outputs    map[string]any     `json:"outputs"`
	Operations []operationSummary `json:"operations"`
}

type component struct {
	Node      string   `json:"node"`
	Name      string   `json:"name"`
	Addresses []string `json:"addresses,omitempty"`
}

type resource struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Target string `json:"target"`
}

func summarize(d store.Deployment) deploymentSummary {
	return deploymentSummary{ID: d.ID, ServiceTypeID: d.ServiceTypeID, State: d.State, CreatedAt: d.CreatedAt}
}

func (a *api) listDeployments(c *gin.Context) error {
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	found, err := a.store.Deployments(c.Request.Context(), c.Query("after"), limit+1)
	if err != nil {
		return err
	}
	var page struct {
		Deployments []deploymentSummary `json:"deployments"`
		NextAfter   string              `json:"next_after,omitempty"`
	}
	if len(found) > limit {
		found, page.NextAfter = found[:limit], found[limit-1].ID
	}
	page.Deployments = convert(found, summarize)
	c.JSON(http.StatusOK, page)
	return nil
}

func (a *api) getDeployment(c *gin.Context) error {
	ctx, id := c.Request.Context(), c.Param("id")
	d, err := a.store.Deployment(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no deployment %s", id)
	} else if err != nil {
		return err
	}
	components, componentsErr := a.components(ctx, d)
	resources, resourcesErr := a.store.Resources(ctx, d.Incarnation)
	operations, operationsErr := a.store.Operations(ctx, d.ID, recentOperations)
	outputs, outputsErr := a.site.Planner.Outputs(ctx, a.store, d)
	if err := errors.Join(outputsErr, componentsErr, resourcesErr, operationsErr); err != nil {
		return err
	}
	c.JSON(http.StatusOK, deployment{
		deploymentSummary: summarize(d),
		Components:        components,
		Outputs:           outputs,
		Resources:         convert(resources, func(r store.Resource) resource { return resource{Kind: r.Kind, Name: r.Name, Target: r.Target} }),
		Operations:        convert(operations, a.summarizeOperation),
	})
	return nil
}

func (a *api) components(ctx context.Context, d store.Deployment) ([]component, error) {
	names, err := a.store.Components(ctx, d.Incarnation)
	if err != nil {
		return nil, err
	}
	components := make([]component, len(names))
	for i, name := range names {
		components[i] = component{Node: name.Node, Name: name.Name}
		err := a.store.Attribute(ctx, d.Incarnation, name.Instance, store.AddressesAttribute, &components[i].Addresses)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return components, nil
}

// convert never returns nil, which JSON would show as null.
func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}
