package store

import (
	"context"

	"github.com/loopwright/loopwright/internal/database"
)

// Namesakes returns the resources of one kind and name in the undo logs of all
// deployments but the given one.
func (s *Store) Namesakes(ctx context.Context, incarnation, kind, name string) ([]Resource, error) {
	return database.All(ctx, s.db.Reader(), scanResource,
		selectResources+`WHERE kind = $1 AND name = $2 AND incarnation <> $3 ORDER BY recorded_at`, kind, name, incarnation)
}
