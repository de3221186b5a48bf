package store

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/database"
)

// Kind says what an operation does.
type Kind string

// Nobody asks for a Cleanup. It follows an operation that had to leave something behind.
const (
	Install   Kind = "install"
	Uninstall Kind = "uninstall"
	Cleanup   Kind = "cleanup"
)

// These have a Scope. Dead machines are first retired, and then replaced.
const (
	ScaleOut Kind = "scale-out"
	ScaleIn  Kind = "scale-in"
	Retire   Kind = "retire"
	Replace  Kind = "replace"
)

// These take a deployment through a Transition, stage by stage.
const (
	Update   Kind = "update"
	Rollback Kind = "rollback"
	Heal     Kind = "heal"
)

const (
	// Adopt takes over what Cloudify installed, and restarts nothing.
	Adopt Kind = "adopt"
	// Disown hands a deployment back as it is.
	Disown Kind = "disown"
	// Abandon ends a Cleanup, and takes what that could not remove out of the undo log.
	Abandon Kind = "abandon"
)

// Builds reports whether an operation of this kind sets out to create, and removes it all again if it fails.
func (k Kind) Builds() bool { return k == Install || k == Adopt || k == ScaleOut || k == Replace }

// Revises reports whether an operation of this kind has a Transition.
func (k Kind) Revises() bool { return k == Update || k == Rollback || k == Heal }

// Status is an operation's progress, in the words that CLAMP knows.
type Status string

// Succeeded and Failed are final.
const (
	Processing Status = "processing"
	Succeeded  Status = "succeeded"
	Failed     Status = "failed"
)

// Operation is one change to a deployment.
type Operation struct {
	ID           string
	DeploymentID string
	Incarnation  string
	Kind         Kind
	Scope        *Scope
	// Revision is the one that it sets out to put in place, or 0.
	Revision int
	// Stage is set if its Kind revises.
	Stage  Stage
	Status Status
	// Cancelled is true if someone asked for that through Cancel.
	Cancelled bool
	// Cause says why the operation failed. It is set as soon as that is
	// certain, while the Status stays Processing until the undoing is over.
	Cause string
	// Warnings were known when it was accepted; LaterWarnings arose as it ran.
	Warnings      []string
	LaterWarnings []string
	Request       Request
	CreatedAt     time.Time
	FinishedAt    time.Time

	position int
}

// Request identifies the call that asked for an operation, so that a retry of it is recognised.
type Request struct {
	ID string
	// Digest is a hash of what was asked.
	Digest string
	// By says who asked. What follows from an operation, such as its cleanup, keeps the name.
	By string
}

// BySystem is who asks for the operations that Loopwright decides on by itself.
const BySystem = "system"

// Repeats reports whether r is a retry of an earlier request. Who sends it does
// not matter: a client's credentials may change between two attempts.
func (r Request) Repeats(earlier Request) bool {
	return r.ID == earlier.ID && r.Digest == earlier.Digest
}

// sequel is the request of an operation that follows from this one.
func (r Request) sequel() Request { return Request{ID: r.ID, By: r.By} }

// AllWarnings returns the warnings of both kinds.
func (o Operation) AllWarnings() []string { return slices.Concat(o.Warnings, o.LaterWarnings) }

// MayCreate reports whether the operation is still building its deployment.
func (o Operation) MayCreate() bool {
	return o.Status == Processing && (o.Stage == Restoring || o.Cause == "" && (o.Kind.Builds() || o.Stage == Building))
}

// MayTurnBack reports whether the operation is still on its way, and could be undone.
func (o Operation) MayTurnBack() bool {
	return o.Status == Processing && o.Cause == "" && (o.Kind.Builds() || o.Kind.Revises() && o.Stage != Pruning)
}

// MayRemove reports whether the operation is taking its deployment down.
func (o Operation) MayRemove() bool {
	if o.Kind.Revises() {
		return o.Status == Processing && (o.Stage == Clearing || o.Stage == Pruning || o.Stage == Unbuilding)
	}
	return o.Status == Processing && !o.MayCreate()
}

// GivesWay reports whether a later operation has taken over what this one was to remove.
func (o Operation) GivesWay() bool { return (o.Kind == Cleanup || o.Kind == Abandon) && o.Cause != "" }

const selectOperations = `SELECT id, deployment_id, position, incarnation, kind, scope, status, cause, warnings, later_warnings,
	request_id, request_digest, requested_by, created_at, finished_at, revision, stage, cancelled FROM operations `

func scanOperation(row database.Row) (o Operation, err error) {
	err = row.Scan(&o.ID, &o.DeploymentID, &o.position, &o.Incarnation, &o.Kind, jsonText{&o.Scope}, &o.Status, &o.Cause,
		jsonText{&o.Warnings}, jsonText{&o.LaterWarnings}, &o.Request.ID, &o.Request.Digest, &o.Request.By,
		database.Millis(&o.CreatedAt), database.Millis(&o.FinishedAt), &o.Revision, &o.Stage, &o.Cancelled)
	return o, orNotFound(err)
}

func operation(ctx context.Context, q database.Querier, id string) (Operation, error) {
	return scanOperation(q.QueryRowContext(ctx, selectOperations+`WHERE id = $1`, id))
}

// Operation returns one operation, or ErrNotFound.
func (s *Store) Operation(ctx context.Context, id string) (Operation, error) {
	return operation(ctx, s.db.Reader(), id)
}

// Operations returns the latest operations on a deployment id, newest first.
func (s *Store) Operations(ctx context.Context, deploymentID string, limit int) ([]Operation, error) {
	return database.All(ctx, s.db.Reader(), scanOperation,
		selectOperations+`WHERE deployment_id = $1 ORDER BY position DESC LIMIT $2`, deploymentID, limit)
}

// LastOperation returns the newest operation of any kind on a deployment id, or ErrNotFound.
func (s *Store) LastOperation(ctx context.Context, deploymentID string) (Operation, error) {
	return lastOperation(ctx, s.db.Reader(), deploymentID)
}

func lastOperation(ctx context.Context, q database.Querier, deploymentID string) (Operation, error) {
	return scanOperation(q.QueryRowContext(ctx, selectOperations+`WHERE deployment_id = $1 ORDER BY position DESC LIMIT 1`, deploymentID))
}

// LastRequested returns the newest install, adoption or uninstall of a deployment id, or ErrNotFound.
func (s *Store) LastRequested(ctx context.Context, deploymentID string) (Operation, error) {
	return scanOperation(s.db.Reader().QueryRowContext(ctx,
		selectOperations+`WHERE deployment_id = $1 AND kind IN ($2, $3, $4) ORDER BY position DESC LIMIT 1`, deploymentID, Install, Adopt, Uninstall))
}

// Unfinished returns the operations accepted before a time that are still processing, oldest first.
func (s *Store) Unfinished(ctx context.Context, before time.Time) ([]Operation, error) {
	return database.All(ctx, s.db.Reader(), scanOperation,
		selectOperations+`WHERE status = 'processing' AND created_at <= $1 ORDER BY created_at`, before.UnixMilli())
}

// Predecessor returns an earlier operation that must finish before this one
// may touch the deployment, or ErrNotFound.
func (s *Store) Predecessor(ctx context.Context, o Operation) (Operation, error) {
	return scanOperation(s.db.Reader().QueryRowContext(ctx,
		selectOperations+`WHERE deployment_id = $1 AND position < $2 AND status = $3 ORDER BY position LIMIT 1`,
		o.DeploymentID, o.position, Processing))
}

func latestOfKind(ctx context.Context, q database.Querier, deploymentID string, kind Kind) (Operation, error) {
	return scanOperation(q.QueryRowContext(ctx,
		selectOperations+`WHERE deployment_id = $1 AND kind = $2 ORDER BY position DESC LIMIT 1`, deploymentID, kind))
}

// origin returns the operation that a deployment began with.
func origin(ctx context.Context, q database.Querier, deploymentID string) (Operation, error) {
	return scanOperation(q.QueryRowContext(ctx,
		selectOperations+`WHERE deployment_id = $1 AND kind IN ($2, $3) ORDER BY position DESC LIMIT 1`, deploymentID, Install, Adopt))
}

func enqueue(ctx context.Context, q database.Querier, o Operation) (Operation, error) {
	id := uuid.NewString()
	_, err := q.ExecContext(ctx, `INSERT INTO operations
		(id, deployment_id, position, incarnation, kind, status, cause, warnings, request_id, request_digest, created_at, scope, requested_by, revision, stage)
		VALUES ($1, $2, (SELECT COALESCE(MAX(position), 0) + 1 FROM operations WHERE deployment_id = $2), $3, $4, $5, '', $6, $7, $8, $9, $10, $11, $12, $13)`,
		id, o.DeploymentID, o.Incarnation, o.Kind, Processing, asJSON{o.Warnings}, o.Request.ID, o.Request.Digest, time.Now().UnixMilli(), asJSON{o.Scope}, o.Request.By,
		o.Revision, o.Stage)
	if err != nil {
		return Operation{}, err
	}
	return operation(ctx, q, id)
}
