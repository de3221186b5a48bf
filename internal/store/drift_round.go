package store

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// PoolsWith returns the pools that have made resources of a kind, for one deployment or, given "", for any.
func (s *Store) PoolsWith(ctx context.Context, kind, deploymentID string) ([]string, error) {
	query, args := `SELECT DISTINCT pool FROM resources WHERE kind = $1`, []any{kind}
	if deploymentID != "" {
		query, args = query+` AND incarnation = (SELECT incarnation FROM deployments WHERE id = $2)`, append(args, deploymentID)
	}
	return database.All(ctx, s.db.Reader(), database.Column[string], query, args...)
}

// EndDriftRound records that every deployment has had its turn.
func (s *Store) EndDriftRound(ctx context.Context) error {
	_, err := s.db.Exec(ctx, `INSERT INTO drift_round VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET ended_at = excluded.ended_at`, time.Now().UnixMilli())
	return err
}

// LastDriftRound returns when the latest ended, or the zero time.
func (s *Store) LastDriftRound(ctx context.Context) (ended time.Time, err error) {
	err = s.db.Reader().QueryRowContext(ctx, `SELECT MAX(ended_at) FROM drift_round`).Scan(database.Millis(&ended))
	return ended, err
}

// CountDrift counts the deployments that have drifted, and those of which something is Unknown.
func (s *Store) CountDrift(ctx context.Context) (drifted, unknown int, err error) {
	err = s.db.Reader().QueryRowContext(ctx, `SELECT COUNT(DISTINCT id) FILTER (WHERE problem <> $1), COUNT(DISTINCT id) FILTER (WHERE problem = $1)
		FROM drift JOIN deployments USING (incarnation) WHERE state = 'installed'`, Unknown).Scan(&drifted, &unknown)
	return drifted, unknown, err
}
