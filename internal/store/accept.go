package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
)

// ConflictError means that an id or a name is taken, or that a provider is in use.
type ConflictError struct{ message string }

func (e *ConflictError) Error() string { return e.message }

// NewDeployment is everything that an install is accepted with.
type NewDeployment struct {
	ID            string
	Incarnation   string
	ServiceTypeID string
	Blueprint     string
	Inputs        map[string]any
	Overrides     Overrides
	// Kind is Install unless it is set to Adopt.
	Kind       Kind
	Plan       *plan.Plan
	Components []ComponentName
	Warnings   []string
	Request    Request
	// MaxPending, unless 0, is the number of unfinished operations at which it is ErrOverloaded.
	MaxPending int
}

// Repeated looks at a request to install before any work is spent on it. It
// returns the operation of which the request is a retry, a ConflictError if the
// id is otherwise taken, or ErrNotFound if it is free.
func (s *Store) Repeated(ctx context.Context, deploymentID string, request Request) (o Operation, err error) {
	err = s.db.View(ctx, func(q database.Querier) error {
		o, err = repeated(ctx, q, deploymentID, request)
		return err
	})
	return o, err
}

func repeated(ctx context.Context, q database.Querier, id string, request Request) (Operation, error) {
	existing, err := deployment(ctx, q, id)
	if err != nil {
		return Operation{}, err
	}
	install, err := origin(ctx, q, id)
	if err != nil || request.Repeats(install.Request) {
		return install, err
	}
	message := fmt.Sprintf("Deployment %s already exists", id)
	switch existing.State {
	case Undone:
		return Operation{}, ErrNotFound
	case Uninstalling:
		message += ": it is still being uninstalled; try again when that is over"
	case Undoing:
		message += ": what its failed install made is still being removed; try again when that is over"
	}
	return Operation{}, &ConflictError{message}
}

// AcceptInstall records a deployment and the operation that installs it, or
// returns the operation of which this is a retry. It fails with a ConflictError
// if the id or a component name is taken.
func (s *Store) AcceptInstall(ctx context.Context, d NewDeployment) (o Operation, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		if o, err = repeated(ctx, q, d.ID, d.Request); !errors.Is(err, ErrNotFound) {
			return err
		}
		if err := checkLoad(ctx, q, d.MaxPending); err != nil {
			return err
		}
		if err := insertDeployment(ctx, q, d); err != nil {
			return err
		}
		if err := claimNames(ctx, q, d.Incarnation, d.Components); err != nil {
			return err
		}
		o, err = enqueue(ctx, q, Operation{DeploymentID: d.ID, Incarnation: d.Incarnation, Kind: cmp.Or(d.Kind, Install), Revision: 1, Warnings: d.Warnings, Request: d.Request})
		if err != nil {
			return err
		}
		return insertRevision(ctx, q, o, d, Current, string(o.Kind))
	})
	return o, err
}

func insertDeployment(ctx context.Context, q database.Querier, d NewDeployment) error {
	if _, err := q.ExecContext(ctx, `DELETE FROM deployments WHERE id = $1 AND state = $2`, d.ID, Undone); err != nil {
		return err
	}
	if _, err := q.ExecContext(ctx, `INSERT INTO deployments (id, incarnation, service_type_id, state, created_at) VALUES ($1, $2, $3, $4, $5)`,
		d.ID, d.Incarnation, d.ServiceTypeID, Installing, time.Now().UnixMilli()); err != nil {
		return err
	}
	return insertNodes(ctx, q, d.Incarnation, d.Plan.Nodes)
}

func claimNames(ctx context.Context, q database.Querier, incarnation string, components []ComponentName) error {
	var conflicts []string
	for _, c := range components {
		claimed, err := database.Changed(ctx, q, `INSERT INTO component_names (name, incarnation, node, instance)
			VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, c.Name, incarnation, c.Node, c.Number)
		if err != nil {
			return err
		}
		if claimed == 1 {
			continue
		}
		var holder string
		if err := q.QueryRowContext(ctx, `SELECT id FROM deployments JOIN component_names USING (incarnation) WHERE name = $1`, c.Name).Scan(&holder); err != nil {
			return err
		}
		conflicts = append(conflicts, nameTaken(c, holder))
	}
	return namesConflict(conflicts)
}

func nameTaken(c ComponentName, holder string) string {
	return fmt.Sprintf("node %s wants the component name %s, which deployment %s has", c.Node, c.Name, holder)
}

func namesConflict(conflicts []string) error {
	if len(conflicts) > 0 {
		return &ConflictError{strings.Join(conflicts, "; ") + ": choose another name, or uninstall the other first"}
	}
	return nil
}

// AcceptUninstall records an operation that removes a deployment, and aborts
// whatever else is running on it. If an uninstall is under way, or this request
// is a retry, it returns that one. An unknown id is ErrNotFound, and a provider
// that others use is a ConflictError.
func (s *Store) AcceptUninstall(ctx context.Context, deploymentID string, request Request) (o Operation, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		if o, err = latestOfKind(ctx, q, deploymentID, Uninstall); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		retry := o.ID != "" && request.Repeats(o.Request)
		d, err := deployment(ctx, q, deploymentID)
		switch {
		case errors.Is(err, ErrNotFound) && retry:
			return nil
		case err != nil:
			return err
		case o.Incarnation == d.Incarnation && o.Status == Processing:
			return nil
		case retry:
			// A late retry must spare a newer deployment, unless the caller has but one id for all its requests.
			if install, err := origin(ctx, q, d.ID); err != nil || install.Request.ID != request.ID {
				return err
			}
		}
		if err := refuseInUse(ctx, q, "Deployment "+d.ID, `p.incarnation = $1 AND a.incarnation <> $1`, d.Incarnation); err != nil {
			return err
		}
		if err := displace(ctx, q, d.ID, "cancelled by an uninstall"); err != nil {
			return err
		}
		if err := setState(ctx, q, d.Incarnation, Uninstalling); err != nil {
			return err
		}
		o, err = enqueue(ctx, q, Operation{DeploymentID: d.ID, Incarnation: d.Incarnation, Kind: Uninstall, Request: request})
		return err
	})
	return o, err
}

// displace has whatever runs on a deployment stop, and leave the rest to the operation that follows.
func displace(ctx context.Context, q database.Querier, deploymentID, cause string) error {
	_, err := q.ExecContext(ctx, `UPDATE operations SET cause = CASE WHEN cause = '' THEN $1 ELSE cause END,
		stage = CASE WHEN stage = '' THEN '' ELSE $2 END WHERE deployment_id = $3 AND status = $4`, cause, Yielding, deploymentID, Processing)
	return err
}
