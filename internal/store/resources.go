package store

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// ErrFenced refuses a create on behalf of an operation that was aborted or is over.
var ErrFenced = errors.New("the operation may no longer create anything")

// Fence returns ErrFenced unless an operation may create. What q writes next is seen by that operation's undo.
func Fence(ctx context.Context, q database.Querier, operationID string) error {
	o, err := operation(ctx, q, operationID)
	if err == nil && !o.MayCreate() {
		return ErrFenced
	}
	return err
}

// fenceStage is Fence for a step that read its operation a while ago. One from
// an earlier stage is at work on a revision that the operation has turned back from.
func fenceStage(ctx context.Context, q database.Querier, asRead Operation) (Operation, error) {
	o, err := operation(ctx, q, asRead.ID)
	if err == nil && (!o.MayCreate() || o.Stage != asRead.Stage) {
		return o, ErrFenced
	}
	return o, err
}

// Resource is an entry in a deployment's undo log: an outside object that
// exists, or may.
type Resource struct {
	// Position orders a deployment's resources by when they were first recorded.
	Position int
	Instance
	// Kind and Name tell an instance's resources apart.
	Kind string
	Name string
	// Target names the cluster, host or server that the object is in.
	Target string
	// Pool is the one whose worker made it.
	Pool string
	// Handle is all that removing the object takes.
	Handle json.RawMessage
	// Confirmed is true once a create is known to have succeeded.
	Confirmed bool
	// InFlightUntil is the last moment at which a create with an unknown
	// outcome can take effect. Before it, absence proves nothing.
	InFlightUntil time.Time
	RecordedAt    time.Time
}

// Attempt is one try at creating a resource.
type Attempt struct {
	Resource
	incarnation string
	earlier     int64 // in_flight_until as earlier attempts left it
}

const (
	resourceColumns = `position, node, instance, kind, name, target, pool, handle, confirmed, in_flight_until, recorded_at`
	selectResources = `SELECT ` + resourceColumns + ` FROM resources `
)

func (r *Resource) columns() []any {
	return []any{
		&r.Position, &r.Node, &r.Number, &r.Kind, &r.Name, &r.Target, &r.Pool, jsonText{&r.Handle}, &r.Confirmed,
		database.Millis(&r.InFlightUntil), database.Millis(&r.RecordedAt),
	}
}

func scanResource(row database.Row) (r Resource, err error) {
	err = row.Scan(r.columns()...)
	return r, orNotFound(err)
}

// BeginCreate writes a resource to the undo log, ahead of the call that makes
// it. A resource that is there already keeps its Target and Handle. The check
// that the operation may still create is in the same transaction, so an undo
// that starts after Abort has seen every create there will ever be.
func (s *Store) BeginCreate(ctx context.Context, asRead Operation, r Resource) (a Attempt, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		o, err := fenceStage(ctx, q, asRead)
		if err != nil {
			return err
		}
		if _, err := q.ExecContext(ctx, `INSERT INTO resources
			(incarnation, position, node, instance, kind, name, target, handle, confirmed, in_flight_until, recorded_at, pool)
			VALUES ($1, (SELECT COALESCE(MAX(position), 0) + 1 FROM resources WHERE incarnation = $1), $2, $3, $4, $5, $6, $7, 0, 0, $8, $9)
			ON CONFLICT (incarnation, node, instance, kind, name) DO NOTHING`,
			o.Incarnation, r.Node, r.Number, r.Kind, r.Name, r.Target, string(r.Handle), time.Now().UnixMilli(), r.Pool); err != nil {
			return err
		}
		recorded, err := scanResource(q.QueryRowContext(ctx,
			selectResources+`WHERE incarnation = $1 AND node = $2 AND instance = $3 AND kind = $4 AND name = $5`,
			o.Incarnation, r.Node, r.Number, r.Kind, r.Name))
		if err != nil {
			return err
		}
		a = Attempt{Resource: recorded, incarnation: o.Incarnation, earlier: max(recorded.InFlightUntil.UnixMilli(), 0)}
		// Always later than before, so that EndCreate can tell its own mark from another's.
		a.InFlightUntil = time.UnixMilli(max(r.InFlightUntil.UnixMilli(), a.earlier+1))
		_, err = q.ExecContext(ctx, `UPDATE resources SET in_flight_until = $1 WHERE incarnation = $2 AND position = $3`,
			a.InFlightUntil.UnixMilli(), o.Incarnation, a.Position)
		return err
	})
	return a, err
}

// EndCreate records that an attempt is certainly over. Other attempts whose
// outcome is unknown stay in flight.
func (s *Store) EndCreate(ctx context.Context, a Attempt, created bool) error {
	confirmed := 0
	if created {
		confirmed = 1
	}
	_, err := s.db.Exec(ctx, `UPDATE resources SET confirmed = confirmed | $1,
		in_flight_until = CASE WHEN in_flight_until = $2 THEN $3 ELSE in_flight_until END
		WHERE incarnation = $4 AND position = $5`,
		confirmed, a.InFlightUntil.UnixMilli(), a.earlier, a.incarnation, a.Position)
	return err
}

// Resources returns a deployment's undo log, newest first.
func (s *Store) Resources(ctx context.Context, incarnation string) ([]Resource, error) {
	return resources(ctx, s.db.Reader(), incarnation, nil)
}

// ToUndo returns the part of the undo log that is in an operation's scope, newest first.
func (s *Store) ToUndo(ctx context.Context, o Operation) ([]Resource, error) {
	return resources(ctx, s.db.Reader(), o.Incarnation, o.Scope)
}

func resources(ctx context.Context, q database.Querier, incarnation string, scope *Scope) ([]Resource, error) {
	all, err := database.All(ctx, q, scanResource, selectResources+`WHERE incarnation = $1 ORDER BY position DESC`, incarnation)
	return slices.DeleteFunc(all, func(r Resource) bool { return !scope.Covers(r.Instance) }), err
}

// Resource returns one entry of the undo log, or ErrNotFound once it is struck.
func (s *Store) Resource(ctx context.Context, incarnation string, position int) (Resource, error) {
	return entry(ctx, s.db.Reader(), incarnation, position)
}

func entry(ctx context.Context, q database.Querier, incarnation string, position int) (Resource, error) {
	return scanResource(q.QueryRowContext(ctx, selectResources+`WHERE incarnation = $1 AND position = $2`, incarnation, position))
}

// ResourceOf finds the entry of a kind that an instance has made under its node's name.
func (s *Store) ResourceOf(ctx context.Context, incarnation string, of Instance, kind string) (Resource, error) {
	return scanResource(s.db.Reader().QueryRowContext(ctx,
		selectResources+`WHERE incarnation = $1 AND node = $2 AND instance = $3 AND kind = $4 AND name = $2`, incarnation, of.Node, of.Number, kind))
}

// Reassign records that another pool now reaches a resource.
func (s *Store) Reassign(ctx context.Context, incarnation string, position int, pool string) error {
	_, err := s.db.Exec(ctx, `UPDATE resources SET pool = $1 WHERE incarnation = $2 AND position = $3`, pool, incarnation, position)
	return err
}

// Strike takes a resource that is gone for good out of the undo log. It spares a later one that was given the same position.
func (s *Store) Strike(ctx context.Context, incarnation string, r Resource) error {
	_, err := s.db.Exec(ctx, `DELETE FROM resources WHERE incarnation = $1 AND position = $2 AND recorded_at = $3`,
		incarnation, r.Position, r.RecordedAt.UnixMilli())
	return err
}
