package fleet

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Query selects machines. An empty field asks for nothing.
type Query struct {
	DeploymentID, Cloud string
	// State, if empty, stands for all but Released, unless WithReleased is set.
	State        State
	WithReleased bool
	// After is the id of the last machine of the page before.
	After string
	Limit int
}

// List returns a page of machines, oldest first, or store.ErrNotFound if After names none.
func (f *Fleet) List(ctx context.Context, q Query) ([]Machine, error) {
	if q.After != "" {
		if _, err := f.Machine(ctx, q.After); err != nil {
			return nil, err
		}
	}
	hidden := Released
	if q.WithReleased || q.State != "" {
		hidden = ""
	}
	return database.All(ctx, f.db.Reader(), scanMachine, selectMachines+`
		WHERE $1 IN ('', deployment_id) AND $2 IN ('', cloud) AND $3 IN ('', state) AND state <> $4
		AND (created_at, id) > (COALESCE((SELECT created_at FROM machines WHERE id = $5), 0), $5)
		ORDER BY created_at, id LIMIT $6`, q.DeploymentID, q.Cloud, q.State, hidden, q.After, q.Limit)
}

// SweepStatus is how a cloud last compared with the record.
type SweepStatus struct {
	SucceededAt time.Time `json:"succeeded_at,omitzero"`
	Problem     string    `json:"problem,omitempty"`
	Strays      []Stray   `json:"strays"`
}

// Stray is something with this installation's label that no record holds.
type Stray struct {
	ID        string    `json:"id"`
	FirstSeen time.Time `json:"first_seen"`
	Problem   string    `json:"problem,omitempty"`
}

// Sweep returns the status of a cloud's sweeps, with up to a thousand of its strays.
func (f *Fleet) Sweep(ctx context.Context, cloudName string) (status SweepStatus, err error) {
	err = f.db.Reader().QueryRowContext(ctx, `SELECT succeeded_at, problem FROM cloud_sweeps WHERE cloud = $1`, cloudName).
		Scan(database.Millis(&status.SucceededAt), &status.Problem)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return status, err
	}
	status.Strays, err = database.All(ctx, f.db.Reader(), func(row database.Row) (s Stray, err error) {
		err = row.Scan(&s.ID, database.Millis(&s.FirstSeen), &s.Problem)
		return s, err
	}, `SELECT id, first_seen, problem FROM strays WHERE cloud = $1 ORDER BY first_seen, id LIMIT 1000`, cloudName)
	return status, err
}
