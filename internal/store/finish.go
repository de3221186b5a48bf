package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Abort dooms an operation that may turn back: from now on it cannot succeed, and creates
// nothing but on its way back. The first cause stays. Any other operation is returned unchanged.
func (s *Store) Abort(ctx context.Context, id, cause string) (Operation, error) {
	return s.change(ctx, id, func(q database.Querier, o Operation) error {
		if !o.MayTurnBack() {
			return nil
		}
		_, err := q.ExecContext(ctx, `UPDATE operations SET cause = $1 WHERE id = $2`, cmp.Or(cause, "aborted"), id)
		return err
	})
}

// FinishInstall marks an install as succeeded, unless it was aborted first.
// The returned operation's status tells which.
func (s *Store) FinishInstall(ctx context.Context, id string) (Operation, error) {
	return s.change(ctx, id, func(q database.Querier, o Operation) error {
		if !o.MayCreate() {
			return nil
		}
		if err := setState(ctx, q, o.Incarnation, Installed); err != nil {
			return err
		}
		return finish(ctx, q, o, "")
	})
}

// FinishUndo ends an uninstall, a cleanup or an aborted install. The undo log
// decides the outcome, not the caller: while anything remains the operation
// fails, with obstacle as the reason, and a Cleanup takes over.
func (s *Store) FinishUndo(ctx context.Context, id, obstacle string) (Operation, error) {
	return s.change(ctx, id, func(q database.Querier, o Operation) error {
		if !o.MayRemove() {
			return nil
		}
		if o.Kind == Abandon && o.Cause == "" {
			err := writeOff(ctx, q, o)
			if conflict, refused := errors.AsType[*ConflictError](err); refused {
				obstacle = conflict.Error()
			} else if err != nil {
				return err
			}
		}
		return conclude(ctx, q, o, obstacle)
	})
}

// conclude ends an operation that has removed what it could of its scope.
func conclude(ctx context.Context, q database.Querier, o Operation, obstacle string) error {
	left, err := resources(ctx, q, o.Incarnation, o.Scope)
	if err != nil {
		return err
	}
	remaining, successors := len(left), 0
	if err := q.QueryRowContext(ctx, `SELECT COUNT(*) FROM operations WHERE deployment_id = $1 AND position > $2`,
		o.DeploymentID, o.position).Scan(&successors); err != nil {
		return err
	}
	if err := finish(ctx, q, o, undoCause(o, remaining, obstacle)); err != nil || successors > 0 {
		return err
	}
	return settle(ctx, q, o, remaining > 0)
}

func undoCause(o Operation, remaining int, obstacle string) string {
	if remaining == 0 || o.GivesWay() {
		return o.Cause
	}
	unfinished := fmt.Sprintf("not everything is removed yet, and a cleanup keeps trying: %s", cmp.Or(obstacle, "interrupted"))
	if o.Cause == "" {
		return unfinished
	}
	return o.Cause + "; " + unfinished
}

// settle moves the deployment on once its last operation has undone what it could.
func settle(ctx context.Context, q database.Querier, o Operation, leftovers bool) error {
	d, err := deployment(ctx, q, o.DeploymentID)
	if err != nil {
		return err
	}
	if leftovers {
		if _, err := enqueue(ctx, q, Operation{DeploymentID: d.ID, Incarnation: d.Incarnation, Kind: Cleanup, Scope: o.Scope, Request: o.Request.sequel()}); err != nil {
			return err
		}
		if d.State == Uninstalling || o.Scope != nil {
			return nil
		}
		return setState(ctx, q, d.Incarnation, Undoing)
	}
	if o.Scope != nil && o.Scope.Node == "" {
		return shrink(ctx, q, o.Incarnation, o.Scope.Spans)
	}
	if o.Scope != nil {
		return vacate(ctx, q, o)
	}
	if d.State == Uninstalling {
		return forget(ctx, q, d.Incarnation)
	}
	if _, err := q.ExecContext(ctx, `DELETE FROM component_names WHERE incarnation = $1`, d.Incarnation); err != nil {
		return err
	}
	return setState(ctx, q, d.Incarnation, Undone)
}

func finish(ctx context.Context, q database.Querier, o Operation, cause string) error {
	status := Succeeded
	if cause != "" {
		status = Failed
	}
	_, err := q.ExecContext(ctx, `UPDATE operations SET status = $1, cause = $2, finished_at = $3 WHERE id = $4`,
		status, cause, time.Now().UnixMilli(), o.ID)
	return err
}

// change applies a change to an operation in one transaction, and returns the result.
func (s *Store) change(ctx context.Context, id string, apply func(database.Querier, Operation) error) (o Operation, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		if o, err = operation(ctx, q, id); err != nil {
			return err
		}
		if err := apply(q, o); err != nil {
			return err
		}
		o, err = operation(ctx, q, id)
		return err
	})
	return o, err
}
