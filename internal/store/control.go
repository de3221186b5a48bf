package store

import (
	"context"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Cancel has an operation turn back. It may be repeated, and is a ConflictError for one that cannot.
func (s *Store) Cancel(ctx context.Context, id, by string) (Operation, error) {
	return s.change(ctx, id, func(q database.Querier, o Operation) error {
		refuse := func(why string) error {
			return &ConflictError{fmt.Sprintf("The %s of %s cannot be cancelled: %s", o.Kind, o.DeploymentID, why)}
		}
		switch {
		case o.Cancelled:
			return nil
		case o.Status != Processing:
			return refuse("it has " + string(o.Status) + " already")
		case o.Kind == Cleanup:
			return refuse("abandon it instead, which lists what it leaves behind")
		case o.Cause != "":
			return refuse("it is being undone already")
		case !o.MayTurnBack():
			return refuse("it is removing things, and there is no way back from that")
		}
		_, err := q.ExecContext(ctx, `UPDATE operations SET cause = $1, cancelled = 1 WHERE id = $2`, "cancelled by "+by, id)
		return err
	})
}

// Supersede replaces the Cleanup that an operation is, or was followed by, with a new Cleanup or with an Abandon.
// It returns the operation of which the request is a retry, and a ConflictError if no such Cleanup is running.
func (s *Store) Supersede(ctx context.Context, id string, kind Kind, request Request) (next Operation, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		o, err := operation(ctx, q, id)
		if err != nil {
			return err
		}
		last, err := lastOperation(ctx, q, o.DeploymentID)
		if err != nil || request.Repeats(last.Request) {
			next = last
			return err
		}
		var between int
		if err := q.QueryRowContext(ctx, `SELECT COUNT(*) FROM operations WHERE deployment_id = $1 AND position > $2 AND kind <> $3`,
			o.DeploymentID, o.position, Cleanup).Scan(&between); err != nil {
			return err
		}
		if last.Kind != Cleanup || last.Status != Processing || between > 0 {
			return &ConflictError{fmt.Sprintf("The %s of %s has no cleanup that is still trying; the deployment's last operation is the %s %s, whose status is %s",
				o.Kind, o.DeploymentID, last.Kind, last.ID, last.Status)}
		}
		cause := "retried by " + request.By
		if kind == Abandon {
			cause = "abandoned by " + request.By
		}
		if err := displace(ctx, q, o.DeploymentID, cause); err != nil {
			return err
		}
		next, err = enqueue(ctx, q, Operation{DeploymentID: o.DeploymentID, Incarnation: last.Incarnation, Kind: kind, Scope: last.Scope, Request: request})
		return err
	})
	return next, err
}

// writeOff moves what is left of an operation's scope from the undo log to the list of what was abandoned.
// It writes nothing, and is a ConflictError, while others have shares of a provider among that.
func writeOff(ctx context.Context, q database.Querier, o Operation) error {
	left, err := resources(ctx, q, o.Incarnation, o.Scope)
	if err != nil {
		return err
	}
	for _, r := range left {
		if err := refuseInUse(ctx, q, "node "+r.Node, `p.incarnation = $1 AND p.node = $2 AND a.incarnation <> $1`, o.Incarnation, r.Node); err != nil {
			return err
		}
	}
	for _, r := range left {
		if err := letGo(ctx, q, o, r); err != nil {
			return err
		}
		if err := closeBooks(ctx, q, o.Incarnation, r.Instance); err != nil {
			return err
		}
	}
	return nil
}

// letGo takes a resource out of the undo log, and notes that the operation left it in place.
func letGo(ctx context.Context, q database.Querier, o Operation, r Resource) error {
	if _, err := q.ExecContext(ctx, `INSERT INTO abandoned (operation_id, position, node, kind, name, target, handle) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		o.ID, r.Position, r.Node, r.Kind, r.Name, r.Target, string(r.Handle)); err != nil {
		return err
	}
	_, err := q.ExecContext(ctx, `DELETE FROM resources WHERE incarnation = $1 AND position = $2`, o.Incarnation, r.Position)
	return err
}

// closeBooks ends what the store itself holds for an instance: its shares, its offers and its machine.
// The cloud sweep takes a machine that still exists for a stray, and goes on trying to release it.
func closeBooks(ctx context.Context, q database.Querier, incarnation string, of Instance) error {
	needs, err := database.All(ctx, q, database.Column[string],
		`SELECT need FROM allotments WHERE incarnation = $1 AND node = $2 AND instance = $3`, incarnation, of.Node, of.Number)
	if err != nil {
		return err
	}
	for _, need := range needs {
		if err := giveBack(ctx, q, incarnation, of, need); err != nil {
			return err
		}
	}
	if _, err := q.ExecContext(ctx, `DELETE FROM providers WHERE incarnation = $1 AND node = $2`, incarnation, of.Node); err != nil {
		return err
	}
	_, err = q.ExecContext(ctx, `UPDATE machines SET state = 'released', cause = 'abandoned', problem = '', request = '', released_at = $1
		WHERE incarnation = $2 AND node = $3 AND instance = $4 AND state <> 'released'`, time.Now().UnixMilli(), incarnation, of.Node, of.Number)
	return err
}

// Abandoned returns what an Abandon or a Disown left in outside systems, newest first. Of each Instance, only the Node is kept.
func (s *Store) Abandoned(ctx context.Context, operationID string) ([]Resource, error) {
	return database.All(ctx, s.db.Reader(), func(row database.Row) (r Resource, err error) {
		err = row.Scan(&r.Position, &r.Node, &r.Kind, &r.Name, &r.Target, jsonText{&r.Handle})
		return r, err
	}, `SELECT position, node, kind, name, target, handle FROM abandoned WHERE operation_id = $1 ORDER BY position DESC`, operationID)
}
