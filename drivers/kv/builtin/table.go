package builtin

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv/internal/layout"
	"github.com/loopwright/loopwright/drivers/kv/internal/watch"
	"github.com/loopwright/loopwright/internal/database"
)

// table is the layout.Backend on the kv_entries table.
type table struct {
	db       *database.DB
	watchers *watch.Hub
}

func (t table) Read(ctx context.Context, name string, prefixes []string) ([]layout.Record, error) {
	matches, args := []string{"key = $1"}, []any{name}
	for _, prefix := range prefixes {
		args = append(args, prefix)
		matches = append(matches, fmt.Sprintf("substr(key, 1, length($%[1]d)) = $%[1]d", len(args)))
	}
	query := "SELECT key, value, flags, version FROM kv_entries WHERE component = $1 AND (" + strings.Join(matches, " OR ") + ")"
	return database.All(ctx, t.db.Reader(), scanRecord, query, args...)
}

func scanRecord(row database.Row) (r layout.Record, err error) {
	err = row.Scan(&r.Key, &r.Value, &r.Flags, &r.Version)
	return r, err
}

func (t table) Names(ctx context.Context) ([]string, error) {
	return database.All(ctx, t.db.Reader(), database.Column[string], "SELECT DISTINCT component FROM kv_entries WHERE flags <> 0")
}

func (table) Fits([]layout.Op) bool { return true }

func (t table) Apply(ctx context.Context, ops []layout.Op) (map[string]uint64, error) {
	// Versions are only compared for equality, so a random one saves keeping a counter.
	version := 1 + rand.Uint64N(math.MaxInt64)
	versions := map[string]uint64{}
	err := t.db.Update(ctx, func(q database.Querier) error {
		for _, op := range ops {
			if err := verify(ctx, q, op); err != nil {
				return err
			}
			if err := change(ctx, q, op, version); err != nil {
				return err
			}
			if op.Verb == layout.Set || op.Verb == layout.Fill {
				versions[op.Key] = version
			}
		}
		return noteChange(ctx, q, componentOf(ops[0].Key))
	})
	if err == nil {
		t.watchers.Wake(componentOf(ops[0].Key)) // a transaction keeps to one name
	}
	return versions, err
}

func verify(ctx context.Context, q database.Querier, op layout.Op) error {
	if op.Verb == layout.Set || op.Verb == layout.DeleteTree {
		return nil
	}
	stored, err := database.Column[uint64](q.QueryRowContext(ctx,
		"SELECT version FROM kv_entries WHERE component = $1 AND key = $2", componentOf(op.Key), op.Key))
	switch {
	case err != nil && !errors.Is(err, sql.ErrNoRows):
		return err
	case stored == op.Version, stored == 0 && op.Verb == layout.Delete:
		return nil
	}
	return layout.ErrConflict
}

func change(ctx context.Context, q database.Querier, op layout.Op, version uint64) (err error) {
	component := componentOf(op.Key)
	switch op.Verb {
	case layout.Set, layout.Fill, layout.Replace:
		_, err = q.ExecContext(ctx, `
			INSERT INTO kv_entries (component, key, value, flags, version) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (component, key) DO UPDATE SET value = $3, flags = $4, version = $5`,
			component, op.Key, string(op.Value), op.Flags, version)
	case layout.Delete:
		_, err = q.ExecContext(ctx, "DELETE FROM kv_entries WHERE component = $1 AND key = $2", component, op.Key)
	case layout.DeleteTree:
		_, err = q.ExecContext(ctx, "DELETE FROM kv_entries WHERE component = $1 AND substr(key, 1, length($2)) = $2", component, op.Key)
	}
	return err
}

func componentOf(key string) string {
	component, _, _ := strings.Cut(key, ":")
	return component
}
