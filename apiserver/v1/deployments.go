package v1

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	recentOperations = 20
	// maxSearchBytes is the length of the longest id.
	maxSearchBytes = 255
)

func summarize(d store.Summary) wire.DeploymentSummary {
	return wire.DeploymentSummary{
		ID: d.ID, ServiceTypeID: d.ServiceTypeID, State: string(d.State), Health: string(d.Health),
		Revision: d.Revision, Busy: string(d.Busy), CreatedAt: d.CreatedAt,
	}
}

func showResource(r store.Resource) wire.Resource {
	return wire.Resource{Node: r.Node, Kind: r.Kind, Name: r.Name, Target: r.Target}
}

func (a *api) listDeployments(c *gin.Context) error {
	limit, limitErr := web.PageSize(c)
	state, stateErr := oneOf(c, "state", store.Installing, store.Installed, store.Uninstalling, store.Undoing, store.Undone)
	health, healthErr := oneOf(c, "health", store.Healthy, store.Drifted, store.Degraded)
	if err := cmp.Or(limitErr, stateErr, healthErr); err != nil {
		return err
	}
	search := strings.TrimSpace(c.Query("search"))
	if len(search) > maxSearchBytes || strings.ContainsFunc(search, unicode.IsControl) {
		return web.Errorf(http.StatusBadRequest, "search must be part of an id: plain text of up to %d bytes", maxSearchBytes)
	}
	filter := store.DeploymentFilter{Search: search, State: state, Health: health, ServiceTypeID: c.Query("service_type_id"), After: c.Query("after")}
	found, err := a.store.ListDeployments(c.Request.Context(), filter, limit+1)
	if err != nil {
		return err
	}
	found, next := cut(found, limit, func(d store.Summary) string { return d.ID })
	c.JSON(http.StatusOK, wire.DeploymentPage{Deployments: convert(found, summarize), NextAfter: next})
	return nil
}

// deployment returns the one that the path names.
func (a *api) deployment(c *gin.Context) (store.Summary, error) {
	d, err := a.store.Summary(c.Request.Context(), c.Param("id"))
	if errors.Is(err, store.ErrNotFound) {
		err = web.Errorf(http.StatusNotFound, "there is no deployment %s", c.Param("id"))
	}
	return d, err
}

func (a *api) getDeployment(c *gin.Context) error {
	ctx := c.Request.Context()
	d, err := a.deployment(c)
	if err != nil {
		return err
	}
	components, componentsErr := a.components(ctx, d.Deployment)
	resources, resourcesErr := a.store.Resources(ctx, d.Incarnation)
	operations, operationsErr := a.store.Operations(ctx, d.ID, recentOperations)
	outputs, outputsErr := a.site.Planner.Outputs(ctx, a.store, d.Deployment)
	graph, graphErr := a.graph(ctx, d.Deployment, operations)
	if err := errors.Join(outputsErr, componentsErr, resourcesErr, operationsErr, graphErr); err != nil {
		return err
	}
	c.JSON(http.StatusOK, wire.Deployment{
		DeploymentSummary: summarize(d),
		Nodes:             graph,
		Components:        components,
		Outputs:           outputs,
		Resources:         convert(resources, showResource),
		Operations:        convert(operations, a.operations.Show),
	})
	return nil
}

func (a *api) getOutputs(c *gin.Context) error {
	d, err := a.deployment(c)
	if err != nil {
		return err
	}
	outputs, err := a.site.Planner.Outputs(c.Request.Context(), a.store, d.Deployment)
	if err == nil {
		c.JSON(http.StatusOK, wire.Outputs{Outputs: outputs})
	}
	return err
}

func (a *api) components(ctx context.Context, d store.Deployment) ([]wire.Component, error) {
	names, err := a.store.Components(ctx, d.Incarnation)
	if err != nil {
		return nil, err
	}
	components := make([]wire.Component, len(names))
	for i, name := range names {
		components[i] = wire.Component{Node: name.Node, Name: name.Name}
		err := a.store.Attribute(ctx, d.Incarnation, name.Instance, store.AddressesAttribute, &components[i].Addresses)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return components, nil
}
