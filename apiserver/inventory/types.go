package inventory

import (
	"context"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/database"
)

type typeBody struct {
	catalog.Type
	ASDCServiceURL null `json:"asdcServiceURL"`
	SelfLink       link `json:"selfLink"`
}

func (a api) showType(c *gin.Context, t catalog.Type) typeBody {
	return typeBody{Type: t, SelfLink: link{"self", a.links.To(c.Request, typesPath, t.ID)}}
}

func readType(c *gin.Context) (catalog.TypeSpec, error) {
	body, err := readObject(c, catalog.MaxTypeBytes)
	if err != nil {
		return catalog.TypeSpec{}, err
	}
	spec := catalog.TypeSpec{
		Owner:          body.text("owner", maxTextBytes),
		Name:           body.text("typeName", maxTextBytes),
		Version:        1,
		Blueprint:      body.text("blueprintTemplate", catalog.MaxTypeBytes),
		ASDCServiceID:  body.optionalText("asdcServiceId", maxTextBytes),
		ASDCResourceID: body.optionalText("asdcResourceId", maxTextBytes),
		Application:    body.optionalText("application", maxTextBytes),
		Component:      body.optionalText("component", maxTextBytes),
		Scope: catalog.Scope{
			VNFTypes:         body.texts("vnfTypes"),
			ServiceIDs:       body.texts("serviceIds"),
			ServiceLocations: body.texts("serviceLocations"),
		},
	}
	if body.has("typeVersion") {
		spec.Version = body.integer("typeVersion")
	}
	body.optionalText("asdcServiceURL", catalog.MaxTypeBytes) // clients send it, and Inventory has never kept it
	body.done()
	return spec, body.problems.err()
}

func (a api) postType(c *gin.Context) (any, error) {
	spec, err := readType(c)
	if err != nil {
		return nil, err
	}
	t, err := within(c, a.db.Update, func(ctx context.Context, q database.Querier) (catalog.Type, error) {
		return catalog.PutType(ctx, q, spec)
	})
	if inUse, ok := errors.AsType[*catalog.InUseError](err); ok {
		return nil, refuse(http.StatusConflict, "%v", inUse)
	}
	return a.showType(c, t), err
}

func (a api) listTypes(c *gin.Context) (any, error) {
	query := readQuery(c)
	filter := catalog.TypeFilter{
		Name:            query.text("typeName"),
		ASDCServiceID:   query.text("asdcServiceId"),
		ASDCResourceID:  query.text("asdcResourceId"),
		Owner:           query.text("owner"),
		Application:     query.text("application"),
		Component:       query.text("component"),
		VNFType:         query.text("vnfType"),
		ServiceID:       query.text("serviceId"),
		ServiceLocation: query.text("serviceLocation"),
		OnlyLatest:      query.trueUnlessDenied("onlyLatest"),
		OnlyActive:      query.trueUnlessDenied("onlyActive"),
	}
	if err := query.err(); err != nil {
		return nil, err
	}
	page, err := within(c, a.db.View, func(ctx context.Context, q database.Querier) (catalog.Page[catalog.Type], error) {
		return catalog.ListTypes(ctx, q, filter, query.offset)
	})
	return showPage(c, page, a.showType, query, a.links.To(c.Request, typesPath)), err
}

func (a api) getType(c *gin.Context) (any, error) {
	t, err := catalog.GetType(c.Request.Context(), a.db.Reader(), c.Param("typeId"))
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, refusalError{status: http.StatusNotFound}
	}
	return a.showType(c, t), err
}

func (a api) deleteType(c *gin.Context) (any, error) {
	ctx, id := c.Request.Context(), c.Param("typeId")
	err := a.db.Update(ctx, func(q database.Querier) error { return catalog.DeactivateType(ctx, q, id) })
	switch {
	case errors.Is(err, catalog.ErrNotFound):
		return nil, refuse(http.StatusNotFound, "DCAE service type not found: %s", id)
	case errors.Is(err, catalog.ErrDeactivated):
		return nil, refusalError{status: http.StatusGone}
	}
	return nil, err
}
