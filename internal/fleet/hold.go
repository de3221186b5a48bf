package fleet

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Hold says that the record may be behind the clouds, as after a restore.
// Newer machines then look like strays, so sweeps only report.
type Hold struct {
	Held   bool      `json:"held"`
	Since  time.Time `json:"since,omitzero"`
	Reason string    `json:"reason,omitempty"`
}

// HoldSweeps puts sweeps on hold until LiftHold.
func (f *Fleet) HoldSweeps(ctx context.Context, reason string) error {
	_, err := f.db.Exec(ctx, `INSERT INTO restore_hold VALUES (1, $1, $2)
		ON CONFLICT (singleton) DO UPDATE SET since = excluded.since, reason = excluded.reason`, now(), reason)
	return err
}

// LiftHold lets sweeps act again, and reports whether they were on hold.
func (f *Fleet) LiftHold(ctx context.Context) (bool, error) {
	lifted, err := f.db.Exec(ctx, `DELETE FROM restore_hold`)
	return lifted > 0, err
}

// Hold reports whether sweeps are on hold.
func (f *Fleet) Hold(ctx context.Context) (Hold, error) { return hold(ctx, f.db.Reader()) }

func hold(ctx context.Context, q database.Querier) (h Hold, err error) {
	err = q.QueryRowContext(ctx, `SELECT since, reason FROM restore_hold`).Scan(database.Millis(&h.Since), &h.Reason)
	if errors.Is(err, sql.ErrNoRows) {
		return h, nil
	}
	h.Held = err == nil
	return h, err
}
