package inventory

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/database"
)

const maxServiceBytes = 1 << 20

type serviceBody struct {
	catalog.Service
	Components []componentBody `json:"components"`
	SelfLink   link            `json:"selfLink"`
	TypeLink   link            `json:"typeLink"`
	VNFLink    null            `json:"vnfLink"`
}

type componentBody struct {
	catalog.Component
	Link     null `json:"componentLink"`
	Status   null `json:"status"`
	Location null `json:"location"`
}

func (a api) showService(c *gin.Context, s catalog.Service) serviceBody {
	body := serviceBody{
		Service:  s,
		SelfLink: link{"self", a.links.To(c.Request, servicesPath, s.ID)},
		TypeLink: link{"type", a.links.To(c.Request, typesPath, s.TypeID)},
	}
	for _, component := range s.Components {
		body.Components = append(body.Components, componentBody{Component: component})
	}
	return body
}

func readService(c *gin.Context, id string) (catalog.ServiceSpec, error) {
	body, err := readObject(c, maxServiceBytes, vendorJSON)
	if err != nil {
		return catalog.ServiceSpec{}, err
	}
	body.problems.checkText("serviceId", id, maxTextBytes)
	if id == "." || id == ".." {
		body.problems.add("serviceId may not be %q, which no link can carry", id)
	}
	spec := catalog.ServiceSpec{
		TypeID:        body.text("typeId", maxTextBytes),
		VNFID:         body.text("vnfId", maxTextBytes),
		VNFType:       body.text("vnfType", maxTextBytes),
		VNFLocation:   body.text("vnfLocation", maxTextBytes),
		DeploymentRef: body.optionalText("deploymentRef", maxTextBytes),
		Components:    readComponents(body),
	}
	body.done()
	return spec, body.problems.err()
}

func readComponents(body *object) []catalog.ComponentSpec {
	var components []catalog.ComponentSpec
	seen := map[string]catalog.ComponentSpec{}
	for _, element := range body.objects("components") {
		component := catalog.ComponentSpec{
			ID:        element.text("componentId", maxTextBytes),
			Type:      element.text("componentType", maxTextBytes),
			Source:    element.text("componentSource", maxTextBytes),
			Shareable: element.integer("shareable"),
		}
		element.done()
		if earlier, repeated := seen[component.ID]; repeated && component.ID != "" && earlier != component {
			body.problems.add("%scomponentId repeats an earlier one, with other values", element.prefix)
		}
		seen[component.ID] = component
		components = append(components, component)
	}
	return components
}

func (a api) putService(c *gin.Context) (any, error) {
	id := c.Param("serviceId")
	spec, err := readService(c, id)
	if err != nil {
		return nil, err
	}
	service, err := within(c, a.db.Update, func(ctx context.Context, q database.Querier) (catalog.Service, error) {
		return catalog.PutService(ctx, q, id, spec)
	})
	if errors.Is(err, catalog.ErrNotFound) || errors.Is(err, catalog.ErrDeactivated) {
		return nil, refuse(http.StatusUnprocessableEntity, "DCAE service type does not exist: %s", spec.TypeID)
	}
	return a.showService(c, service), err
}

func (a api) getService(c *gin.Context) (any, error) {
	id := c.Param("serviceId")
	service, err := within(c, a.db.View, func(ctx context.Context, q database.Querier) (catalog.Service, error) {
		return catalog.GetService(ctx, q, id)
	})
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, refuse(http.StatusNotFound, "DCAEService not found: %s", id)
	}
	return a.showService(c, service), err
}

func (a api) deleteService(c *gin.Context) (any, error) {
	ctx, id := c.Request.Context(), c.Param("serviceId")
	err := a.db.Update(ctx, func(q database.Querier) error { return catalog.RetireService(ctx, q, id) })
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, refuse(http.StatusNotFound, "DCAE service not found: %s", id)
	}
	return nil, err
}

func (a api) listServices(c *gin.Context) (any, error) {
	query := readQuery(c)
	filter := catalog.ServiceFilter{
		TypeID:        query.text("typeId"),
		VNFID:         query.text("vnfId"),
		VNFType:       query.text("vnfType"),
		VNFLocation:   query.text("vnfLocation"),
		ComponentType: query.text("componentType"),
		Shareable:     query.boolean("shareable"),
		CreatedBefore: query.time("created"),
	}
	if err := query.err(); err != nil {
		return nil, err
	}
	page, err := within(c, a.db.View, func(ctx context.Context, q database.Querier) (catalog.Page[catalog.Service], error) {
		return catalog.ListServices(ctx, q, filter, query.offset)
	})
	return showPage(c, page, a.showService, query, a.links.To(c.Request, servicesPath)), err
}

type groupsBody struct {
	Property string      `json:"propertyName"`
	Groups   []groupBody `json:"propertyValues"`
}

type groupBody struct {
	catalog.Group
	Link link `json:"dcaeServiceQueryLink"`
}

func (a api) groupServices(c *gin.Context) (any, error) {
	name := c.Param("propertyName")
	by, known := map[string]struct {
		property  catalog.Property
		parameter string
	}{
		"type":        {catalog.ByType, "typeId"},
		"vnfType":     {catalog.ByVNFType, "vnfType"},
		"vnfLocation": {catalog.ByVNFLocation, "vnfLocation"},
	}[name]
	if !known {
		return nil, badRequest(http.StatusBadRequest, fmt.Sprintf("services can be grouped by type, vnfType or vnfLocation, not by %q", name))
	}
	groups, err := catalog.GroupServices(c.Request.Context(), a.db.Reader(), by.property)
	body := groupsBody{Property: name, Groups: make([]groupBody, len(groups))}
	list := a.links.To(c.Request, servicesPath)
	for i, group := range groups {
		body.Groups[i] = groupBody{group, listLink("dcae_services", list, url.Values{by.parameter: {group.Value}}.Encode())}
	}
	return body, err
}
