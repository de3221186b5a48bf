package delivery

import (
	"context"
	"encoding/json"

	"github.com/loopwright/loopwright/internal/database"
)

// tx is a transaction that keeps its first error. After one, statements do
// nothing and queries return nothing, and the whole is rolled back.
type tx struct {
	Settings
	ctx context.Context
	q   database.Querier
	err error
	// now is in milliseconds. clock is higher than in any transaction before.
	now   int64
	clock int64
}

func (l *Ledger) update(ctx context.Context, write func(*tx)) error {
	return l.db.Update(ctx, func(q database.Querier) error { return l.within(ctx, q, write) })
}

func (l *Ledger) within(ctx context.Context, q database.Querier, write func(*tx)) error {
	t := &tx{Settings: l.settings, ctx: ctx, q: preparing(q), now: l.now().UnixMilli()}
	t.clock = value[int64](t, `UPDATE policy_state SET clock = clock + 1 RETURNING clock`)
	write(t)
	return t.err
}

func (l *Ledger) view(ctx context.Context, read func(*tx)) error {
	return l.db.View(ctx, func(q database.Querier) error {
		t := &tx{Settings: l.settings, ctx: ctx, q: preparing(q), now: l.now().UnixMilli()}
		read(t)
		return t.err
	})
}

func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// exec reports whether the statement changed any row.
func (t *tx) exec(statement string, args ...any) bool {
	var changed int64
	if t.err == nil {
		changed, t.err = database.Changed(t.ctx, t.q, statement, args...)
	}
	return changed > 0
}

// rows scans each row of a query into the fields that columns lists.
func rows[T any](t *tx, columns func(*T) []any, query string, args ...any) (all []T) {
	if t.err == nil {
		all, t.err = database.All(t.ctx, t.q, func(row database.Row) (item T, err error) {
			err = row.Scan(columns(&item)...)
			return item, err
		}, query, args...)
	}
	return all
}

// row returns the first row of a query, if it has one.
func row[T any](t *tx, columns func(*T) []any, query string, args ...any) (first T, found bool) {
	all := rows(t, columns, query, args...)
	if len(all) == 0 {
		return first, false
	}
	return all[0], true
}

func values[T any](t *tx, query string, args ...any) []T {
	return rows(t, func(v *T) []any { return []any{v} }, query, args...)
}

func value[T any](t *tx, query string, args ...any) T {
	first, _ := row(t, func(v *T) []any { return []any{v} }, query, args...)
	return first
}

func (t *tx) exists(query string, args ...any) bool {
	return value[bool](t, `SELECT EXISTS (`+query+`)`, args...)
}

func (t *tx) encode(v any) string {
	encoded, err := json.Marshal(v)
	t.fail(err)
	return string(encoded)
}

func decode[T any](t *tx, encoded string) (decoded T) {
	t.fail(json.Unmarshal([]byte(encoded), &decoded))
	return decoded
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
