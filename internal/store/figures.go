package store

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Kinds lists every kind of operation.
func Kinds() []Kind {
	return []Kind{Install, Uninstall, Cleanup, ScaleOut, ScaleIn, Retire, Replace, Update, Rollback, Heal, Adopt, Disown, Abandon}
}

// Workload sums up the unfinished operations of one kind.
type Workload struct {
	Kind           Kind
	Count, Overdue int
	Oldest         time.Time
}

// Workloads has an entry for each kind with unfinished operations, and reads only those.
// One is overdue if it was accepted before the time given.
func (s *Store) Workloads(ctx context.Context, overdueBefore time.Time) ([]Workload, error) {
	return database.All(ctx, s.db.Reader(), func(row database.Row) (w Workload, err error) {
		err = row.Scan(&w.Kind, &w.Count, &w.Overdue, database.Millis(&w.Oldest))
		return w, err
	}, `SELECT kind, COUNT(*), COUNT(*) FILTER (WHERE created_at < $1), MIN(created_at)
		FROM operations WHERE status = 'processing' GROUP BY kind`, overdueBefore.UnixMilli())
}
