package store

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Standing says what became of a revision.
type Standing string

// A deployment has one Current revision, and at most one Proposed.
const (
	Proposed   Standing = "pending"
	Current    Standing = "current"
	Superseded Standing = "superseded"
	Rejected   Standing = "failed"
)

// Override replaces what a blueprint says of a component. A zero member replaces nothing.
type Override struct {
	Replicas int    `json:"replicas,omitempty"`
	Image    string `json:"image,omitempty"`
	// Name is the one that it had when it was adopted.
	Name string `json:"name,omitempty"`
}

// Overrides are by node name.
type Overrides map[string]Override

// Revision is one state that a deployment was asked to have.
type Revision struct {
	Number        int
	Standing      Standing
	Summary       string
	OperationID   string
	RequestedBy   string
	CreatedAt     time.Time
	ServiceTypeID string
	// Inputs are sealed.
	Inputs    map[string]any
	Overrides Overrides
}

const selectRevisions = `SELECT number, status, summary, operation_id, requested_by, created_at, service_type_id, inputs, overrides FROM revisions `

func scanRevision(row database.Row) (r Revision, err error) {
	err = row.Scan(&r.Number, &r.Standing, &r.Summary, &r.OperationID, &r.RequestedBy, database.Millis(&r.CreatedAt),
		&r.ServiceTypeID, jsonText{&r.Inputs}, jsonText{&r.Overrides})
	return r, orNotFound(err)
}

// Revision returns one of a deployment's revisions, or ErrNotFound.
func (s *Store) Revision(ctx context.Context, incarnation string, number int) (Revision, error) {
	return scanRevision(s.db.Reader().QueryRowContext(ctx, selectRevisions+`WHERE incarnation = $1 AND number = $2`, incarnation, number))
}

// Revisions returns up to limit revisions with numbers below the given one, newest first.
func (s *Store) Revisions(ctx context.Context, incarnation string, below, limit int) ([]Revision, error) {
	return database.All(ctx, s.db.Reader(), scanRevision,
		selectRevisions+`WHERE incarnation = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, incarnation, below, limit)
}

// FormerRevision returns the one that was in place before the current one, or ErrNotFound.
func (s *Store) FormerRevision(ctx context.Context, incarnation string) (Revision, error) {
	return scanRevision(s.db.Reader().QueryRowContext(ctx,
		selectRevisions+`WHERE incarnation = $1 AND status = $2 ORDER BY number DESC LIMIT 1`, incarnation, Superseded))
}

// Blueprint returns what a revision was planned from, or ErrNotFound.
func (s *Store) Blueprint(ctx context.Context, incarnation string, number int) (string, error) {
	whole, err := database.Column[string](s.db.Reader().QueryRowContext(ctx,
		`SELECT blueprint FROM revisions WHERE incarnation = $1 AND number = $2`, incarnation, number))
	return whole, orNotFound(err)
}

func insertRevision(ctx context.Context, q database.Querier, o Operation, d NewDeployment, standing Standing, summary string) error {
	_, err := q.ExecContext(ctx, `INSERT INTO revisions
		(incarnation, number, status, summary, operation_id, requested_by, created_at, service_type_id, blueprint, inputs, overrides, outputs)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		o.Incarnation, o.Revision, standing, summary, o.ID, o.Request.By, o.CreatedAt.UnixMilli(),
		d.ServiceTypeID, d.Blueprint, asJSON{d.Inputs}, asJSON{d.Overrides}, asJSON{d.Plan.Outputs})
	return err
}

// commit makes an operation's revision the deployment's.
func commit(ctx context.Context, q database.Querier, o Operation, serviceTypeID string) error {
	if _, err := q.ExecContext(ctx, `UPDATE revisions SET status = CASE WHEN number = $1 THEN $2 ELSE $3 END
		WHERE incarnation = $4 AND (number = $1 OR status = $2)`, o.Revision, Current, Superseded, o.Incarnation); err != nil {
		return err
	}
	if err := clearDrift(ctx, q, o.Incarnation); err != nil {
		return err
	}
	_, err := q.ExecContext(ctx, `UPDATE deployments SET revision = $1, service_type_id = $2, unsettled = '{}' WHERE incarnation = $3`,
		o.Revision, serviceTypeID, o.Incarnation)
	return err
}
