package builtin

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/internal/watch"
	"github.com/loopwright/loopwright/internal/database"
)

type catalog struct {
	db       *database.DB
	watchers *watch.Hub
}

func (c catalog) WatchCatalog(ctx context.Context) <-chan struct{} {
	return c.watchers.Watch(ctx, catalogName)
}

func (c catalog) Register(ctx context.Context, s kv.Service) error {
	tags, err := json.Marshal(s.Tags)
	if err != nil {
		return err
	}
	defer c.watchers.Wake(catalogName)
	return c.db.Update(ctx, func(q database.Querier) error {
		_, err := q.ExecContext(ctx, `DELETE FROM kv_services WHERE owner = $1`, s.Owner)
		for i := 0; err == nil && i < len(s.Addresses); i++ {
			_, err = q.ExecContext(ctx, `INSERT INTO kv_services (owner, instance, name, address, tags) VALUES ($1, $2, $3, $4, $5)`,
				s.Owner, i, s.Name, s.Addresses[i], string(tags))
		}
		if err != nil {
			return err
		}
		return noteChange(ctx, q, catalogName)
	})
}

func (c catalog) Deregister(ctx context.Context, owner string) error {
	defer c.watchers.Wake(catalogName)
	return c.db.Update(ctx, func(q database.Querier) error {
		if _, err := q.ExecContext(ctx, `DELETE FROM kv_services WHERE owner = $1`, owner); err != nil {
			return err
		}
		return noteChange(ctx, q, catalogName)
	})
}

func (c catalog) Entry(ctx context.Context, owner string) (kv.Service, error) {
	entry := kv.Service{Owner: owner}
	addresses, err := database.All(ctx, c.db.Reader(), func(row database.Row) (address string, err error) {
		var tags []byte
		if err = row.Scan(&entry.Name, &tags, &address); err == nil {
			err = json.Unmarshal(tags, &entry.Tags)
		}
		return address, err
	}, `SELECT name, tags, address FROM kv_services WHERE owner = $1 ORDER BY instance`, owner)
	entry.Addresses = addresses
	return entry, err
}

func (c catalog) Owners(ctx context.Context) ([]kv.Service, error) {
	return database.All(ctx, c.db.Reader(), func(row database.Row) (s kv.Service, err error) {
		err = row.Scan(&s.Owner, &s.Name)
		return s, err
	}, `SELECT DISTINCT owner, name FROM kv_services ORDER BY owner`)
}

func (c catalog) Services(ctx context.Context) (map[string][]string, error) {
	all, err := database.All(ctx, c.db.Reader(), func(row database.Row) (s kv.Service, err error) {
		var tags []byte
		if err = row.Scan(&s.Name, &tags); err == nil {
			err = json.Unmarshal(tags, &s.Tags)
		}
		return s, err
	}, `SELECT name, tags FROM kv_services`)
	services := map[string][]string{}
	for _, s := range all {
		services[s.Name] = slices.Compact(slices.Sorted(slices.Values(append(services[s.Name], s.Tags...))))
	}
	return services, err
}

func (c catalog) Locate(ctx context.Context, name string) (address string, err error) {
	err = c.db.Reader().QueryRowContext(ctx, `SELECT address FROM kv_services WHERE name = $1 ORDER BY owner, instance LIMIT 1`, name).Scan(&address)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return address, err
}
