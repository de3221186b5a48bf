// Package external reaches a DCAE Inventory over HTTP.
package external

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/internal/entry"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

type driver struct{ client *outbound.Client }

// New returns the Inventory whose routes start at the endpoint's URL.
//
// Its API has no conditional writes, so a row that someone else writes between
// our check and our write is overwritten or removed.
func New(endpoint outbound.Endpoint) inventory.Inventory {
	return driver{outbound.New("Inventory", endpoint)}
}

func (d driver) Target() string { return d.client.URL() }

func (d driver) Taken(ctx context.Context, r inventory.Registration) (bool, error) {
	standing, err := d.lookUp(ctx, r)
	return standing == entry.Foreign, err
}

func (d driver) Register(ctx context.Context, r inventory.Registration) error {
	if !addressable(r.ServiceID) {
		return fault.Permanentf("service id %q cannot be part of a URL; choose another deployment id", r.ServiceID)
	}
	standing, err := d.lookUp(ctx, r)
	if err != nil || standing == entry.Current {
		return err
	}
	if standing == entry.Foreign {
		return entry.Taken(r)
	}
	reply, err := d.client.Do(ctx, http.MethodPut, services+url.PathEscape(r.ServiceID), entry.For(r))
	if err != nil {
		return err
	}
	if err := reply.Err(); err != nil {
		return fmt.Errorf("register service %q of type %q: %w", r.ServiceID, r.TypeID, err)
	}
	return nil
}

func (d driver) Deregister(ctx context.Context, r inventory.Registration) error {
	standing, err := d.lookUp(ctx, r)
	if err != nil || !standing.Owned() {
		return err
	}
	found, err := d.call(ctx, http.MethodDelete, services, r.ServiceID, nil)
	if err != nil || found {
		return err
	}
	// The 404 may be that of a gateway that passes reads but not this method.
	if standing, err = d.lookUp(ctx, r); standing.Owned() {
		return fmt.Errorf("service %q is still in Inventory, though its DELETE was answered with 404; check what stands between here and %s",
			r.ServiceID, d.client.URL())
	}
	return err
}

// Ping lists types, which every release can do and which needs Inventory's database.
func (d driver) Ping(ctx context.Context) error {
	_, _, err := d.listTypes(ctx, url.Values{"typeName": {"loopwright-ping"}})
	return err
}

func (d driver) lookUp(ctx context.Context, r inventory.Registration) (entry.Standing, error) {
	var reply struct {
		ServiceID  string                  `json:"serviceId"`
		TypeLink   struct{ Href string }   `json:"typeLink"`
		Components []catalog.ComponentSpec `json:"components"`
	}
	found, err := d.call(ctx, http.MethodGet, services, r.ServiceID, &reply)
	if err != nil || !found {
		return entry.Free, err
	}
	if reply.ServiceID != r.ServiceID {
		return entry.Free, d.notInventory()
	}
	var service catalog.Service
	// A link that cannot be read leaves the type unknown, and Register then writes the row anew.
	service.TypeID, _ = url.PathUnescape(path.Base(reply.TypeLink.Href))
	for _, component := range reply.Components {
		service.Components = append(service.Components, catalog.Component{ComponentSpec: component})
	}
	return entry.Judge(r, service), nil
}
