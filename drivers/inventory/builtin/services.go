package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/internal/entry"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fault"
)

func (d driver) Taken(ctx context.Context, r inventory.Registration) (bool, error) {
	row, err := d.read(ctx, r)
	return row.Foreign(), err
}

func (d driver) Inspect(ctx context.Context, r inventory.Registration) ([]drift.Finding, error) {
	row, err := d.read(ctx, r)
	if err != nil {
		return nil, err
	}
	return row.Findings(), nil
}

func (d driver) Registered(ctx context.Context, owner string) (all []inventory.Registration, err error) {
	written, adopted := entry.Marks(owner)
	for _, mark := range []string{written, adopted} {
		services, err := catalog.ServicesWith(ctx, d.db.Reader(), mark)
		if err != nil {
			return nil, fmt.Errorf("list the services in Inventory: %w", err)
		}
		for _, s := range services {
			all = append(all, inventory.Registration{ServiceID: s.ID, TypeID: s.TypeID, Owner: owner})
		}
	}
	slices.SortFunc(all, func(a, b inventory.Registration) int { return strings.Compare(a.ServiceID, b.ServiceID) })
	return slices.Compact(all), nil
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
	return d.db.Update(ctx, func(q database.Querier) error {
		row, err := lookUp(ctx, q, r)
		if err != nil {
			return err
		}
		spec, err := change(row)
		if spec == nil {
			return err
		}
		_, err = catalog.PutService(ctx, q, r.ServiceID, *spec)
		if errors.Is(err, catalog.ErrNotFound) || errors.Is(err, catalog.ErrDeactivated) {
			return fault.Permanentf("service type %q is unknown or deactivated; post it to Inventory again", spec.TypeID)
		}
		return err
	})
}

func (d driver) Deregister(ctx context.Context, r inventory.Registration) error {
	return d.db.Update(ctx, func(q database.Querier) error {
		row, err := lookUp(ctx, q, r)
		if err != nil || !row.Owned() {
			return err
		}
		return catalog.EraseService(ctx, q, r.ServiceID)
	})
}

func (d driver) read(ctx context.Context, r inventory.Registration) (row entry.Row, err error) {
	err = d.db.View(ctx, func(q database.Querier) error {
		row, err = lookUp(ctx, q, r)
		return err
	})
	return row, err
}

func lookUp(ctx context.Context, q database.Querier, r inventory.Registration) (entry.Row, error) {
	row := entry.Row{Registration: r}
	service, err := catalog.GetService(ctx, q, r.ServiceID)
	if err == nil {
		row.Found = new(service.Spec())
	} else if !errors.Is(err, catalog.ErrNotFound) {
		return row, fmt.Errorf("look up service %q in Inventory: %w", r.ServiceID, err)
	}
	return row, nil
}
