package v1

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/wire"
)

func showServiceType(t inventory.Blueprint) wire.ServiceType {
	return wire.ServiceType{ID: t.TypeID, Name: t.TypeName, Version: t.Version, Deactivated: t.Deactivated}
}

// listServiceTypes reads up to the end of the page, since an external Inventory cannot start after an id.
func (a *api) listServiceTypes(c *gin.Context) error {
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	found, skipTo := []wire.ServiceType{}, c.Query("after")
	for t, err := range a.inventory.ActiveTypes(c.Request.Context(), c.Query("name")) {
		if err != nil {
			return blameInventory(err)
		}
		switch skipTo {
		case "":
			found = append(found, showServiceType(t))
		case t.TypeID:
			skipTo = ""
		}
		if len(found) > limit {
			break
		}
	}
	if skipTo != "" {
		return web.Errorf(http.StatusBadRequest, "after names no service type that is still in this list: start again from its first page")
	}
	found, next := cut(found, limit, func(t wire.ServiceType) string { return t.ID })
	c.JSON(http.StatusOK, wire.ServiceTypePage{ServiceTypes: found, NextAfter: next})
	return nil
}

func (a *api) getServiceType(c *gin.Context) error {
	t, err := a.registered(c, c.Param("id"))
	if err != nil {
		return err
	}
	source := sourceOf(t)
	source.Catalog = a.site.Catalog.Imports().Finder(c.Request.Context())
	compiled, _, err := blueprint.Load(source)
	if problems, invalid := errors.AsType[blueprint.Problems](err); invalid {
		return web.Errorf(http.StatusUnprocessableEntity, "the blueprint of service type %s does not compile: %v", c.Param("id"), problems)
	} else if err != nil {
		return blameInventory(err)
	}
	shown := showServiceType(t)
	shown.Description = compiled.Description()
	shown.Inputs = convert(compiled.Inputs(a.site.Secrecy.InputRule()), func(i blueprint.Input) wire.Input { return wire.Input(i) })
	c.JSON(http.StatusOK, shown)
	return nil
}

func (a *api) registered(c *gin.Context, id string) (inventory.Blueprint, error) {
	t, err := a.inventory.Blueprint(c.Request.Context(), id)
	if errors.Is(err, inventory.ErrNotFound) {
		err = web.Errorf(http.StatusNotFound, "there is no service type %s", id)
	}
	return t, blameInventory(err)
}

func sourceOf(t inventory.Blueprint) blueprint.Source {
	return blueprint.Source{File: t.TypeName, Content: []byte(t.Template)}
}
