package store

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// State is where a deployment stands.
type State string

// A deployment that is fully uninstalled has no state, since its record is gone.
const (
	Installing   State = "installing"
	Installed    State = "installed"
	Uninstalling State = "uninstalling"
	// Undoing follows an install that failed and could not yet remove all it had made.
	Undoing State = "undoing"
	// Undone follows an install that failed and left nothing. The id is free for another.
	Undone State = "failed"
)

// Deployment is one installation of a service type.
type Deployment struct {
	ID            string
	Incarnation   string
	ServiceTypeID string
	State         State
	CreatedAt     time.Time
	// Revision is the last that was wholly in place, or is being installed.
	Revision int
	// Unsettled is empty unless a change could be neither finished nor undone.
	// It then says, by node, what the next change must at least do. The node "" is the deployment as a whole.
	Unsettled map[string]Action
}

const (
	deploymentColumns = `id, incarnation, service_type_id, state, created_at, revision, unsettled`
	selectDeployments = `SELECT ` + deploymentColumns + ` FROM deployments `
)

func (d *Deployment) columns() []any {
	return []any{&d.ID, &d.Incarnation, &d.ServiceTypeID, &d.State, database.Millis(&d.CreatedAt), &d.Revision, jsonText{&d.Unsettled}}
}

func scanDeployment(row database.Row) (d Deployment, err error) {
	err = row.Scan(d.columns()...)
	return d, orNotFound(err)
}

func deployment(ctx context.Context, q database.Querier, id string) (Deployment, error) {
	return scanDeployment(q.QueryRowContext(ctx, selectDeployments+`WHERE id = $1`, id))
}

// Deployment returns one deployment, or ErrNotFound.
func (s *Store) Deployment(ctx context.Context, id string) (Deployment, error) {
	return deployment(ctx, s.db.Reader(), id)
}

// TakenIDs returns the id of every deployment that owns something or is about
// to, of one service type or, given "", of all.
func (s *Store) TakenIDs(ctx context.Context, serviceTypeID string) ([]string, error) {
	query, args := `SELECT id FROM deployments WHERE state <> $1`, []any{Undone}
	if serviceTypeID != "" {
		query, args = query+` AND service_type_id = $2`, append(args, serviceTypeID)
	}
	return database.All(ctx, s.db.Reader(), database.Column[string], query+` ORDER BY id`, args...)
}

func setState(ctx context.Context, q database.Querier, incarnation string, state State) error {
	_, err := q.ExecContext(ctx, `UPDATE deployments SET state = $1 WHERE incarnation = $2`, state, incarnation)
	return err
}

func forget(ctx context.Context, q database.Querier, incarnation string) error {
	_, err := q.ExecContext(ctx, `DELETE FROM deployments WHERE incarnation = $1`, incarnation)
	return err
}
