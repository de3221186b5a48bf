package store

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// WorkerSilence is how long after its last word a worker still counts.
const WorkerSilence = 8 * time.Second

// Attend records that a worker is at work for the given pools, and no others. With none, it has left.
func (s *Store) Attend(ctx context.Context, identity string, pools []string) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		now := time.Now()
		_, err := q.ExecContext(ctx, `DELETE FROM pool_workers WHERE identity = $1 OR seen_at < $2`, identity, now.Add(-time.Hour).UnixMilli())
		for i := 0; err == nil && i < len(pools); i++ {
			_, err = q.ExecContext(ctx, `INSERT INTO pool_workers (pool, identity, seen_at) VALUES ($1, $2, $3)`, pools[i], identity, now.UnixMilli())
		}
		return err
	})
}

// Workers returns the sorted identities of those at work, by pool.
func (s *Store) Workers(ctx context.Context) (map[string][]string, error) {
	rows, err := database.All(ctx, s.db.Reader(), func(row database.Row) (pair [2]string, err error) {
		err = row.Scan(&pair[0], &pair[1])
		return pair, err
	}, `SELECT pool, identity FROM pool_workers WHERE seen_at >= $1 ORDER BY identity`, time.Now().Add(-WorkerSilence).UnixMilli())
	byPool := map[string][]string{}
	for _, pair := range rows {
		byPool[pair[0]] = append(byPool[pair[0]], pair[1])
	}
	return byPool, err
}

// BeginSweep reports whether it is the caller's turn to sweep, which it is unless
// some process began within the given time. A clock that was set back blocks nobody.
func (s *Store) BeginSweep(ctx context.Context, within time.Duration) (bool, error) {
	now := time.Now()
	changed, err := s.db.Exec(ctx, `INSERT INTO operation_sweep (singleton, began_at) VALUES (1, $1)
		ON CONFLICT (singleton) DO UPDATE SET began_at = excluded.began_at WHERE operation_sweep.began_at NOT BETWEEN $2 AND $3`,
		now.UnixMilli(), now.Add(-within).UnixMilli(), now.Add(within).UnixMilli())
	return changed > 0, err
}
