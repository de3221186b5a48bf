package builtin

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/loopwright/loopwright/drivers/kv/internal/watch"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/database"
)

const (
	// followEvery bounds how long watchers miss a change that another process made.
	followEvery = 250 * time.Millisecond
	keptChanges = 10_000
	// catalogName is what the catalog's watchers watch. No component has it.
	catalogName = ""
)

// noteChange leaves no gaps and keeps the order of commits, since write transactions run one at a time.
func noteChange(ctx context.Context, q database.Querier, name string) error {
	position, err := database.Column[int64](q.QueryRowContext(ctx, `INSERT INTO kv_changes (position, component)
		VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM kv_changes), $1) RETURNING position`, name))
	if err == nil && position > keptChanges {
		_, err = q.ExecContext(ctx, `DELETE FROM kv_changes WHERE position <= $1`, position-keptChanges)
	}
	return err
}

type notedChange struct {
	position int64
	name     string
}

// newHub returns a hub that follows the changes of all processes, with one query however many watch.
func newHub(db *database.DB) *watch.Hub {
	var seen atomic.Int64
	return watch.NewHub(func(ctx context.Context, hub *watch.Hub) {
		for clock.Sleep(ctx, followEvery) == nil {
			after := seen.Load()
			changes, err := database.All(ctx, db.Reader(), func(row database.Row) (c notedChange, err error) {
				err = row.Scan(&c.position, &c.name)
				return c, err
			}, `SELECT position, component FROM kv_changes WHERE position > $1 ORDER BY position`, after)
			if err != nil || len(changes) == 0 {
				continue
			}
			if changes[0].position > after+1 { // some are forgotten
				hub.Wake(hub.Names()...)
			}
			for _, c := range changes {
				hub.Wake(c.name)
			}
			seen.Store(changes[len(changes)-1].position)
		}
	})
}
