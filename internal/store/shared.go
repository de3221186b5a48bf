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

// Holding is a resource, and the deployment in whose undo log it is.
type Holding struct {
	Resource
	DeploymentID string
	Incarnation  string
}

// Holdings returns every deployment's resources of one kind, by deployment id.
func (s *Store) Holdings(ctx context.Context, kind string) ([]Holding, error) {
	return database.All(ctx, s.db.Reader(), func(row database.Row) (h Holding, err error) {
		err = row.Scan(append(h.columns(), &h.DeploymentID, &h.Incarnation)...)
		return h, err
	}, `SELECT `+resourceColumns+`, id, incarnation FROM resources JOIN deployments USING (incarnation) WHERE kind = $1 ORDER BY id, position DESC`, kind)
}
