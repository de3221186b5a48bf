package external

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/internal/entry"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/fault"
)

// service is a row as Inventory shows it.
type service struct {
	catalog.ServiceSpec
	ID       string                `json:"serviceId"`
	TypeLink struct{ Href string } `json:"typeLink"`
}

func (s service) spec() *catalog.ServiceSpec {
	// A link that cannot be read leaves the type unknown, and Register then writes the row anew.
	s.TypeID, _ = url.PathUnescape(path.Base(s.TypeLink.Href))
	return &s.ServiceSpec
}

func (d driver) Taken(ctx context.Context, r inventory.Registration) (bool, error) {
	row, err := d.lookUp(ctx, r)
	return row.Foreign(), err
}

func (d driver) Inspect(ctx context.Context, r inventory.Registration) ([]drift.Finding, error) {
	row, err := d.lookUp(ctx, r)
	if err != nil {
		return nil, err
	}
	return row.Findings(), nil
}

// Registered reads every page, since Inventory cannot select by a component's id.
// A row may be missed if another is deleted meanwhile.
func (d driver) Registered(ctx context.Context, owner string) (all []inventory.Registration, err error) {
	for offset := 0; offset < maxListed; {
		page, total, err := d.listServices(ctx, offset)
		if err != nil {
			return nil, err
		}
		for _, s := range page {
			found := s.spec()
			if row := (entry.Row{Registration: inventory.Registration{ServiceID: s.ID, TypeID: found.TypeID, Owner: owner}, Found: found}); row.Owned() {
				all = append(all, row.Registration)
			}
		}
		if offset += len(page); len(page) == 0 || offset >= total {
			slices.SortFunc(all, func(a, b inventory.Registration) int { return strings.Compare(a.ServiceID, b.ServiceID) })
			return slices.Compact(all), nil
		}
	}
	return nil, fault.Permanentf("the Inventory at %s lists more than %d services; remove some", d.client.URL(), maxListed)
}

func (d driver) listServices(ctx context.Context, offset int) (page []service, total int, err error) {
	reply, err := d.client.Do(ctx, http.MethodGet, strings.TrimSuffix(services, "/")+"?offset="+strconv.Itoa(offset), nil)
	if err != nil {
		return nil, 0, err
	}
	return pageOf[service](d, reply)
}

func (d driver) Register(ctx context.Context, r inventory.Registration) error {
	return d.change(ctx, r, entry.Register)
}

func (d driver) Adopt(ctx context.Context, r inventory.Registration) error {
	return d.change(ctx, r, entry.Adopt)
}

func (d driver) Disown(ctx context.Context, r inventory.Registration) error {
	return d.change(ctx, r, entry.Disown)
}

func (d driver) change(ctx context.Context, r inventory.Registration, change entry.Change) error {
	row, err := d.lookUp(ctx, r)
	if err != nil {
		return err
	}
	spec, err := change(row)
	if spec == nil {
		return err
	}
	if !addressable(r.ServiceID) {
		return fault.Permanentf("service id %q cannot be part of a URL; choose another deployment id", r.ServiceID)
	}
	reply, err := d.client.Do(ctx, http.MethodPut, services+url.PathEscape(r.ServiceID), spec)
	if err != nil {
		return err
	}
	if err := reply.Err(); err != nil {
		return fmt.Errorf("register service %q of type %q: %w", r.ServiceID, spec.TypeID, err)
	}
	return nil
}

func (d driver) Deregister(ctx context.Context, r inventory.Registration) error {
	row, err := d.lookUp(ctx, r)
	if err != nil || !row.Owned() {
		return err
	}
	found, err := d.call(ctx, http.MethodDelete, services, r.ServiceID, nil)
	if err != nil || found {
		return err
	}
	// The 404 may be that of a gateway that passes reads but not this method.
	if row, err = d.lookUp(ctx, r); row.Owned() {
		return fmt.Errorf("service %q is still in Inventory, though its DELETE was answered with 404; check what stands between here and %s",
			r.ServiceID, d.client.URL())
	}
	return err
}

func (d driver) lookUp(ctx context.Context, r inventory.Registration) (entry.Row, error) {
	row := entry.Row{Registration: r}
	var reply service
	found, err := d.call(ctx, http.MethodGet, services, r.ServiceID, &reply)
	if err != nil || !found {
		return row, err
	}
	if reply.ID != r.ServiceID {
		return row, d.notInventory()
	}
	row.Found = reply.spec()
	return row, nil
}
