package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Unknown is the Problem of an object whose system could not be asked. It does not make a deployment drifted.
const Unknown = "unknown"

// Drift is one way in which an outside system differs from a deployment's record.
type Drift struct {
	DriftKey
	Problem, Detail string
	// OfRuntime is set if it is about a component's replicas, rather than its keys or entries.
	OfRuntime bool
	Since     time.Time
}

// DriftKey identifies a Drift, and orders a list of them. Its Instance is zero for the deployment itself.
type DriftKey struct {
	DeploymentID string
	Instance
	Object string
}

// Idle is an installed deployment as it was between two operations.
type Idle struct {
	ID, Incarnation string
	// After is the id of its last operation.
	After string
}

const selectIdle = `SELECT d.id, d.incarnation, o.id FROM deployments d
	JOIN operations o ON o.deployment_id = d.id AND o.position = (SELECT MAX(position) FROM operations WHERE deployment_id = d.id)
	WHERE d.state = 'installed' AND o.status <> 'processing' `

func scanIdle(row database.Row) (d Idle, err error) {
	err = row.Scan(&d.ID, &d.Incarnation, &d.After)
	return d, err
}

// IdleDeployments returns up to limit of them whose ids sort after the given one.
func (s *Store) IdleDeployments(ctx context.Context, after string, limit int) ([]Idle, error) {
	return database.All(ctx, s.db.Reader(), scanIdle, selectIdle+`AND d.id > $1 ORDER BY d.id LIMIT $2`, after, limit)
}

// IdleDrifted is IdleDeployments for those that have drifted, and of which nothing is Unknown.
func (s *Store) IdleDrifted(ctx context.Context, after string, limit int) ([]Idle, error) {
	return database.All(ctx, s.db.Reader(), scanIdle, selectIdle+`AND d.id > $1
		AND d.incarnation IN (SELECT incarnation FROM drift GROUP BY incarnation HAVING COUNT(*) FILTER (WHERE problem = $2) = 0)
		ORDER BY d.id LIMIT $3`, after, Unknown, limit)
}

// Idle returns one deployment, ErrNotFound, or a ConflictError if it is busy or not installed.
func (s *Store) Idle(ctx context.Context, id string) (idle Idle, err error) {
	err = s.db.View(ctx, func(q database.Querier) error {
		d, err := deployment(ctx, q, id)
		if err != nil {
			return err
		}
		last, err := lastOperation(ctx, q, id)
		if err != nil {
			return err
		}
		idle = Idle{ID: id, Incarnation: d.Incarnation, After: last.ID}
		return checkIdle(ctx, q, id, last.ID)
	})
	return idle, err
}

// RecordDrift puts what a check found, each object once, in place of the rows that the check covers. It writes
// nothing if they are the same, or if an operation has come since d was read, whose work the check may have seen.
func (s *Store) RecordDrift(ctx context.Context, d Idle, covers func(Drift) bool, found []Drift) error {
	stale, fresh, err := driftChanges(ctx, s.db.Reader(), d, covers, found)
	if err != nil || len(stale)+len(fresh) == 0 {
		return err
	}
	err = s.db.Update(ctx, func(q database.Querier) error {
		if err := checkIdle(ctx, q, d.ID, d.After); err != nil {
			return err
		}
		for _, row := range stale {
			if _, err := q.ExecContext(ctx, `DELETE FROM drift WHERE incarnation = $1 AND node = $2 AND instance = $3 AND object = $4`,
				d.Incarnation, row.Node, row.Number, row.Object); err != nil {
				return err
			}
		}
		for _, row := range fresh {
			if err := putDrift(ctx, q, d.Incarnation, row); err != nil {
				return err
			}
		}
		return nil
	})
	if _, raced := errors.AsType[*ConflictError](err); raced {
		return nil
	}
	return err
}

func driftChanges(ctx context.Context, q database.Querier, d Idle, covers func(Drift) bool, found []Drift) (stale, fresh []Drift, err error) {
	stale, err = database.All(ctx, q, scanDrift, selectDrift+`AND incarnation = $1`, d.Incarnation)
	stale = slices.DeleteFunc(stale, func(row Drift) bool { return !covers(row) })
	for _, row := range found {
		i := slices.IndexFunc(stale, func(old Drift) bool { return old.Instance == row.Instance && old.Object == row.Object })
		if i < 0 || stale[i].Problem != row.Problem || stale[i].Detail != row.Detail {
			fresh = append(fresh, row)
		}
		if i >= 0 {
			stale = slices.Delete(stale, i, i+1)
		}
	}
	return stale, fresh, err
}

func putDrift(ctx context.Context, q database.Querier, incarnation string, row Drift) error {
	ofRuntime := 0
	if row.OfRuntime {
		ofRuntime = 1
	}
	_, err := q.ExecContext(ctx, `INSERT INTO drift (incarnation, node, instance, object, problem, detail, since, of_runtime)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (incarnation, node, instance, object) DO UPDATE SET problem = excluded.problem, detail = excluded.detail,
			since = CASE WHEN drift.problem = excluded.problem THEN drift.since ELSE excluded.since END`,
		incarnation, row.Node, row.Number, row.Object, row.Problem, row.Detail, time.Now().UnixMilli(), ofRuntime)
	return err
}

// clearDrift is for a change that has succeeded. Any finding that it did not touch returns with the next check.
func clearDrift(ctx context.Context, q database.Querier, incarnation string) error {
	_, err := q.ExecContext(ctx, `DELETE FROM drift WHERE incarnation = $1`, incarnation)
	return err
}

const selectDrift = `SELECT id, node, instance, object, problem, detail, of_runtime, since
	FROM drift JOIN deployments USING (incarnation) WHERE state = 'installed' `

func scanDrift(row database.Row) (d Drift, err error) {
	err = row.Scan(&d.DeploymentID, &d.Node, &d.Number, &d.Object, &d.Problem, &d.Detail, &d.OfRuntime, database.Millis(&d.Since))
	return d, err
}

// Drift returns up to limit rows that sort after a key, of one deployment or, given "", of all.
func (s *Store) Drift(ctx context.Context, deploymentID string, after DriftKey, limit int) ([]Drift, error) {
	query := selectDrift + `AND (id, node, instance, object) > ($1, $2, $3, $4) `
	args := []any{after.DeploymentID, after.Node, after.Number, after.Object, limit}
	if deploymentID != "" {
		query, args = query+`AND id = $6 `, append(args, deploymentID)
	}
	return database.All(ctx, s.db.Reader(), scanDrift, query+`ORDER BY id, node, instance, object LIMIT $5`, args...)
}
