// Package builtin is the Inventory that lives in Loopwright's own database.
package builtin

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/internal/entry"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fault"
)

type driver struct{ db *database.DB }

// New returns the Inventory in db, which the Inventory API also serves.
func New(db *database.DB) inventory.Inventory { return driver{db} }

func (driver) Target() string { return "built-in" }

func (d driver) Blueprint(ctx context.Context, typeID string) (inventory.Blueprint, error) {
	t, err := catalog.GetType(ctx, d.db.Reader(), typeID)
	if errors.Is(err, catalog.ErrNotFound) {
		err = fault.Permanent(inventory.ErrNotFound)
	}
	if err != nil {
		return inventory.Blueprint{}, fmt.Errorf("service type %q: %w", typeID, err)
	}
	return inventory.Blueprint{TypeID: t.ID, TypeName: t.Name, Version: t.Version, Template: t.Blueprint, Deactivated: t.Deactivated != nil}, nil
}

// ActiveTypes holds one template at a time, and no transaction while its caller works.
func (d driver) ActiveTypes(ctx context.Context, name string) iter.Seq2[inventory.Blueprint, error] {
	return func(yield func(inventory.Blueprint, error) bool) {
		ids, err := catalog.ActiveTypeIDs(ctx, d.db.Reader(), name)
		if err != nil {
			yield(inventory.Blueprint{}, fmt.Errorf("list service types: %w", err))
			return
		}
		for _, id := range ids {
			if t, err := d.Blueprint(ctx, id); !yield(t, err) || err != nil {
				return
			}
		}
	}
}

func (d driver) AddType(ctx context.Context, name string, version int64, template string) (typeID string, err error) {
	err = d.db.Update(ctx, func(q database.Querier) error {
		added, err := catalog.PutType(ctx, q, entry.ForType(name, version, template))
		typeID = added.ID
		return err
	})
	if _, inUse := errors.AsType[*catalog.InUseError](err); inUse {
		return "", entry.InUse(name, version)
	}
	return typeID, err
}

func (d driver) Ping(ctx context.Context) error {
	if _, err := catalog.GetType(ctx, d.db.Reader(), ""); !errors.Is(err, catalog.ErrNotFound) {
		return err
	}
	return nil
}
