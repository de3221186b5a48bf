package store

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// A transaction ends after this many operations or rows, since all other writers wait for it.
const expiryBatch, expiryRows = 100, 5000

// Expire reduces the operations that finished before a time to what their status URLs need.
func (s *Store) Expire(ctx context.Context, finishedBefore time.Time) error {
	for {
		due, err := database.All(ctx, s.db.Reader(), database.Column[string],
			`SELECT id FROM operations WHERE expired = 0 AND finished_at < $1 ORDER BY finished_at LIMIT $2`, finishedBefore.UnixMilli(), expiryBatch)
		if err != nil || len(due) == 0 {
			return err
		}
		if err := s.db.Update(ctx, func(q database.Querier) error { return expire(ctx, q, due) }); err != nil {
			return err
		}
	}
}

func expire(ctx context.Context, q database.Querier, ids []string) error {
	var rows int64
	for _, id := range ids {
		if rows >= expiryRows {
			break
		}
		for _, statement := range []string{
			`DELETE FROM events WHERE operation_id = $1`,
			`DELETE FROM homing_decisions WHERE operation_id = $1`,
			`UPDATE operations SET expired = 1, warnings = '[]', later_warnings = '[]' WHERE id = $1`,
		} {
			changed, err := database.Changed(ctx, q, statement, id)
			if err != nil {
				return err
			}
			rows += changed
		}
	}
	return nil
}
