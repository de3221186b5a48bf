package external

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/internal/entry"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

const (
	types = "/dcae-service-types"
	// maxListed ends a list that would never end.
	maxListed = 100_000
	// maxPageMiB is so large because a list has the templates in it.
	maxPageMiB = catalog.PageSize * catalog.MaxTypeBytes >> 20
)

type serviceType struct {
	ID          string `json:"typeId"`
	Name        string `json:"typeName"`
	Version     int64  `json:"typeVersion"`
	Template    string `json:"blueprintTemplate"`
	Deactivated any    `json:"deactivated"`
}

func (t serviceType) blueprint() inventory.Blueprint {
	return inventory.Blueprint{TypeID: t.ID, TypeName: t.Name, Version: t.Version, Template: t.Template, Deactivated: t.Deactivated != nil}
}

func (d driver) Blueprint(ctx context.Context, typeID string) (inventory.Blueprint, error) {
	var t serviceType
	found, err := d.call(ctx, http.MethodGet, types+"/", typeID, &t)
	switch {
	case err != nil:
		return inventory.Blueprint{}, err
	case !found:
		return inventory.Blueprint{}, fault.Permanentf("service type %q: %w", typeID, inventory.ErrNotFound)
	case t.Template == "":
		return inventory.Blueprint{}, d.notInventory()
	}
	return t.blueprint(), nil
}

// ActiveTypes counts offsets itself: Inventory's links name it as it knows itself, which may not be reachable.
func (d driver) ActiveTypes(ctx context.Context, name string) iter.Seq2[inventory.Blueprint, error] {
	return func(yield func(inventory.Blueprint, error) bool) {
		query := url.Values{"onlyLatest": {"false"}, "onlyActive": {"true"}}
		if name != "" {
			query.Set("typeName", name)
		}
		for offset := 0; offset < maxListed; {
			query.Set("offset", strconv.Itoa(offset))
			page, total, err := d.listTypes(ctx, query)
			if err != nil {
				yield(inventory.Blueprint{}, err)
				return
			}
			for _, t := range page {
				// To Inventory, a star in the name is a wildcard.
				if (name == "" || t.Name == name) && !yield(t.blueprint(), nil) {
					return
				}
			}
			if offset += len(page); len(page) == 0 || offset >= total {
				return
			}
		}
		yield(inventory.Blueprint{}, fault.Permanentf("the Inventory at %s lists more than %d active service types; deactivate some", d.client.URL(), maxListed))
	}
}

func (d driver) listTypes(ctx context.Context, query url.Values) (page []serviceType, total int, err error) {
	reply, err := d.client.Exchange(ctx, outbound.Call{Method: http.MethodGet, Path: types + "?" + query.Encode(), MaxReplyMiB: maxPageMiB})
	if err != nil {
		return nil, 0, err
	}
	return pageOf[serviceType](d, reply)
}

func pageOf[T any](d driver, reply outbound.Reply) (page []T, total int, err error) {
	if reply.Status == http.StatusNotFound {
		return nil, 0, d.notInventory()
	}
	var list struct {
		TotalCount *int `json:"totalCount"`
		Items      []T  `json:"items"`
	}
	if err := reply.Decode(&list); err != nil {
		return nil, 0, err
	}
	if list.TotalCount == nil {
		return nil, 0, d.notInventory()
	}
	return list.Items, *list.TotalCount, nil
}

func (d driver) AddType(ctx context.Context, name string, version int64, template string) (typeID string, err error) {
	reply, err := d.client.Do(ctx, http.MethodPost, types, entry.ForType(name, version, template))
	switch {
	case err != nil:
		return "", err
	case reply.Status == http.StatusNotFound:
		return "", d.notInventory()
	case reply.Status == http.StatusConflict:
		return "", entry.InUse(name, version)
	}
	var added serviceType
	if err := reply.Decode(&added); err != nil {
		return "", err
	}
	if added.ID == "" {
		return "", d.notInventory()
	}
	return added.ID, nil
}
