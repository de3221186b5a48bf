package store

import (
	"context"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
)

// identity is the part of a provider that is never secret.
type identity struct {
	Type      string          `json:"type,omitempty"`
	Ancestors []string        `json:"ancestors,omitempty"`
	Model     plan.Model      `json:"model,omitzero"`
	Location  homing.Location `json:"location,omitzero"`
}

// Providers returns every provider, by id.
func (s *Store) Providers(ctx context.Context) ([]homing.Provider, error) {
	return s.viewProviders(ctx, everyProvider)
}

// ProviderPage returns up to limit providers whose ids sort after the given one.
func (s *Store) ProviderPage(ctx context.Context, after string, limit int) ([]homing.Provider, error) {
	return s.viewProviders(ctx, `WHERE p.id > $1 ORDER BY p.id LIMIT $2`, after, limit)
}

// Provider returns one provider, or ErrNotFound.
func (s *Store) Provider(ctx context.Context, id string) (homing.Provider, error) {
	found, err := s.viewProviders(ctx, `WHERE p.id = $1`, id)
	if err != nil {
		return homing.Provider{}, err
	}
	if len(found) == 0 {
		return homing.Provider{}, ErrNotFound
	}
	return found[0], nil
}

const everyProvider = `ORDER BY p.id`

func (s *Store) viewProviders(ctx context.Context, selection string, args ...any) (found []homing.Provider, err error) {
	err = s.db.View(ctx, func(q database.Querier) error {
		found, err = providers(ctx, q, selection, args...)
		return err
	})
	return found, err
}

// providers takes a selection of one unbroken run of ids, in order.
func providers(ctx context.Context, q database.Querier, selection string, args ...any) ([]homing.Provider, error) {
	found, err := database.All(ctx, q, scanProvider, `SELECT p.id, COALESCE(d.id, ''), p.node, COALESCE(d.state, ''), p.identity, p.attributes
		FROM providers p LEFT JOIN deployments d USING (incarnation) `+selection, args...)
	if err != nil || len(found) == 0 {
		return found, err
	}
	offers := map[string][]homing.Offer{}
	_, err = database.All(ctx, q, func(row database.Row) (o homing.Offer, err error) {
		var id string
		err = row.Scan(&id, jsonText{&o.Offer}, &o.Capacity, &o.Used, &o.Consumers)
		offers[id] = append(offers[id], o)
		return o, err
	}, `SELECT provider_id, definition, capacity, used, consumers FROM offers WHERE provider_id BETWEEN $1 AND $2 ORDER BY provider_id, name`,
		found[0].ID, found[len(found)-1].ID)
	for i := range found {
		found[i].Offers = offers[found[i].ID]
	}
	return found, err
}

func scanProvider(row database.Row) (p homing.Provider, err error) {
	var (
		is     identity
		sealed []byte
	)
	if err := row.Scan(&p.ID, &p.Deployment, &p.Node, &p.State, jsonText{&is}, &sealed); err != nil {
		return p, err
	}
	p.Type, p.Ancestors, p.Model, p.Location = is.Type, is.Ancestors, is.Model, is.Location
	if p.State == "" || State(p.State) == Installed {
		p.State = homing.Running
	}
	return p, jsonText{&p.Attributes}.Scan(secrets.MaskJSON(sealed))
}
