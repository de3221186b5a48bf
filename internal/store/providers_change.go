package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/database"
)

// OfferProvider records a provider that an operation has made, with its
// attributes sealed. It takes consumers once its deployment is installed.
// The error is ErrFenced, or a ConflictError if the id is someone else's.
func (s *Store) OfferProvider(ctx context.Context, o Operation, p homing.Provider, sealed map[string]json.RawMessage) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		if _, err := fenceStage(ctx, q, o); err != nil {
			return err
		}
		switch runBy, err := providerIncarnation(ctx, q, p.ID); {
		case err == nil && runBy != o.Incarnation:
			return &ConflictError{fmt.Sprintf("a provider %s is registered already: remove that, or install under another id", p.ID)}
		case err != nil && !errors.Is(err, ErrNotFound):
			return err
		}
		return putProvider(ctx, q, o.Incarnation, p, sealed)
	})
}

// WithdrawProvider undoes OfferProvider. It fails with a ConflictError while the provider has consumers.
func (s *Store) WithdrawProvider(ctx context.Context, incarnation, id string) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		switch runBy, err := providerIncarnation(ctx, q, id); {
		case errors.Is(err, ErrNotFound), err == nil && runBy != incarnation:
			return nil
		case err != nil:
			return err
		}
		return deleteProvider(ctx, q, id)
	})
}

// RegisterProvider adds or replaces a provider that something else runs. It fails
// with a ConflictError if the id is a deployment's, or a share would no longer fit.
func (s *Store) RegisterProvider(ctx context.Context, p homing.Provider) (created bool, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		err := requireExternal(ctx, q, p.ID)
		if created = errors.Is(err, ErrNotFound); err != nil && !created {
			return err
		}
		return putProvider(ctx, q, "", p, p.Attributes)
	})
	return created, err
}

// DeregisterProvider undoes RegisterProvider. It fails with ErrNotFound, or with
// a ConflictError if the provider has consumers or is a deployment.
func (s *Store) DeregisterProvider(ctx context.Context, id string) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		if err := requireExternal(ctx, q, id); err != nil {
			return err
		}
		return deleteProvider(ctx, q, id)
	})
}

// providerIncarnation returns "" for a provider that something else runs.
func providerIncarnation(ctx context.Context, q database.Querier, id string) (string, error) {
	incarnation, err := database.Column[string](q.QueryRowContext(ctx, `SELECT COALESCE(incarnation, '') FROM providers WHERE id = $1`, id))
	return incarnation, orNotFound(err)
}

func requireExternal(ctx context.Context, q database.Querier, id string) error {
	runBy, err := providerIncarnation(ctx, q, id)
	if runBy != "" {
		return &ConflictError{fmt.Sprintf("provider %s is a deployment, and goes only when that is uninstalled", id)}
	}
	return err
}

func putProvider(ctx context.Context, q database.Querier, incarnation string, p homing.Provider, attributes any) error {
	if err := checkSharesStillFit(ctx, q, p); err != nil {
		return err
	}
	if _, err := q.ExecContext(ctx, `INSERT INTO providers (id, incarnation, node, identity, attributes) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET identity = excluded.identity, attributes = excluded.attributes`,
		p.ID, sql.NullString{String: incarnation, Valid: incarnation != ""}, p.Node,
		asJSON{identity{p.Type, p.Ancestors, p.Model, p.Location}}, asJSON{attributes}); err != nil {
		return err
	}
	if _, err := q.ExecContext(ctx, `DELETE FROM offers WHERE provider_id = $1 AND consumers = 0`, p.ID); err != nil {
		return err
	}
	for _, offer := range p.Offers {
		if _, err := q.ExecContext(ctx, `INSERT INTO offers (provider_id, name, definition, capacity, used, consumers) VALUES ($1, $2, $3, $4, 0, 0)
			ON CONFLICT (provider_id, name) DO UPDATE SET definition = excluded.definition, capacity = excluded.capacity`,
			p.ID, offer.Name, asJSON{offer.Offer}, offer.Capacity); err != nil {
			return err
		}
	}
	return nil
}

func checkSharesStillFit(ctx context.Context, q database.Querier, wanted homing.Provider) error {
	existing, err := providers(ctx, q, `WHERE p.id = $1`, wanted.ID)
	if err != nil || len(existing) == 0 {
		return err
	}
	for _, held := range existing[0].Offers {
		switch i := slices.IndexFunc(wanted.Offers, func(o homing.Offer) bool { return o.Name == held.Name }); {
		case held.Consumers == 0:
		case i < 0:
			return &ConflictError{fmt.Sprintf("the offer %s of provider %s has consumers: keep it, or uninstall them first", held.Name, wanted.ID)}
		case wanted.Offers[i].Capacity != nil && *wanted.Offers[i].Capacity < held.Used:
			return &ConflictError{fmt.Sprintf("%d of the offer %s of provider %s is in use: give at least that capacity, or uninstall consumers first",
				held.Used, held.Name, wanted.ID)}
		}
	}
	return nil
}

func deleteProvider(ctx context.Context, q database.Querier, id string) error {
	if err := refuseInUse(ctx, q, "Provider "+id, `p.id = $1`, id); err != nil {
		return err
	}
	_, err := q.ExecContext(ctx, `DELETE FROM providers WHERE id = $1`, id)
	return err
}
