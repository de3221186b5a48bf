package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
)

// ErrOverloaded refuses an operation while too many are unfinished.
var ErrOverloaded = errors.New("too many operations are unfinished")

// CheckLoad returns ErrOverloaded if limit operations are unfinished. A limit of 0 is none.
func (s *Store) CheckLoad(ctx context.Context, limit int) error {
	return checkLoad(ctx, s.db.Reader(), limit)
}

// checkLoad leaves out cleanups, which may wait on an outside system for days.
func checkLoad(ctx context.Context, q database.Querier, limit int) error {
	if limit == 0 {
		return nil
	}
	unfinished, err := database.Column[int](q.QueryRowContext(ctx, `SELECT COUNT(*) FROM operations WHERE status = 'processing' AND kind <> $1`, Cleanup))
	if err == nil && unfinished >= limit {
		return ErrOverloaded
	}
	return err
}

// Waiting is the sorted names of the pools that an operation waits for, and that have no worker.
type Waiting []string

// Warnings has a line for each.
func (w Waiting) Warnings() (lines []string) {
	for _, pool := range w {
		lines = append(lines, noWorker(pool))
	}
	return lines
}

func noWorker(pool string) string {
	return fmt.Sprintf("waiting for pool %s, which has no worker: start one with loopwright worker --pools %[1]s", pool)
}

// Waiting is empty once the operation is over.
func (s *Store) Waiting(ctx context.Context, operationID string) (Waiting, error) {
	return waiting(ctx, s.db.Reader(), operationID)
}

func waiting(ctx context.Context, q database.Querier, operationID string) (w Waiting, err error) {
	err = q.QueryRowContext(ctx, `SELECT CASE WHEN status = 'processing' THEN waiting_for ELSE '[]' END FROM operations WHERE id = $1`, operationID).Scan(jsonText{&w})
	return w, orNotFound(err)
}

// SetWaiting records what an operation waits for now, with an event for each difference.
func (s *Store) SetWaiting(ctx context.Context, operationID string, now Waiting) error {
	if was, err := s.Waiting(ctx, operationID); err != nil || slices.Equal(was, now) {
		return err
	}
	_, err := s.change(ctx, operationID, func(q database.Querier, o Operation) error {
		was, err := waiting(ctx, q, o.ID)
		if err != nil || o.Status != Processing {
			return err
		}
		for _, pool := range slices.Concat(was, now) {
			if !slices.Contains(now, pool) {
				err = addEvent(ctx, q, o.ID, Info, "", "no longer waiting for a worker of pool "+pool)
			} else if !slices.Contains(was, pool) {
				err = addEvent(ctx, q, o.ID, Warning, "", noWorker(pool))
			}
			if err != nil {
				return err
			}
		}
		_, err = q.ExecContext(ctx, `UPDATE operations SET waiting_for = $1 WHERE id = $2`, asJSON{now}, o.ID)
		return err
	})
	return err
}
