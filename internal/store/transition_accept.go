package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
)

// Proposal asks for a Transition.
type Proposal struct {
	// Wanted is the deployment as it should be. Its Kind is one that revises.
	Wanted  NewDeployment
	Changes []NodeChange
	// After is the id of the deployment's last operation when the changes were worked out.
	After string
	// Summary names the revision, and is the operation's first event.
	Summary string
}

// AcceptProposal records an operation and, unless that is a Heal, its revision. It fails with a ConflictError unless the
// deployment is installed and idle, has had no operation since the changes were worked out, and can have its names.
func (s *Store) AcceptProposal(ctx context.Context, p Proposal) (o Operation, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		w := p.Wanted
		if err := errors.Join(checkIdle(ctx, q, w.ID, p.After), checkLoad(ctx, q, w.MaxPending)); err != nil {
			return err
		}
		if err := checkNames(ctx, q, w.Incarnation, w.Components); err != nil {
			return err
		}
		d, from, err := present(ctx, q, w.ID)
		if err != nil {
			return err
		}
		to := Side{Revision: d.Revision, ServiceTypeID: w.ServiceTypeID, Nodes: w.Plan.Nodes, Components: w.Components}
		if w.Kind != Heal {
			if err := q.QueryRowContext(ctx, `SELECT MAX(number) + 1 FROM revisions WHERE incarnation = $1`, d.Incarnation).Scan(&to.Revision); err != nil {
				return err
			}
		}
		o = Operation{Kind: w.Kind, Warnings: w.Warnings, Request: w.Request}
		t := Transition{From: from, To: to, Changes: p.Changes, Reregister: from.ServiceTypeID != to.ServiceTypeID || len(d.Unsettled) > 0}
		if o, err = enqueueTransition(ctx, q, d, o, t, p.Summary); err != nil || w.Kind == Heal {
			return err
		}
		return insertRevision(ctx, q, o, w, Proposed, p.Summary)
	})
	return o, err
}

// AcceptHeal records an operation that makes the outside systems what the stored plan says, with reason as its
// first event. It fails with a ConflictError unless the deployment is installed, idle and has nothing Unsettled.
func (s *Store) AcceptHeal(ctx context.Context, deploymentID, reason string, request Request) (o Operation, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		d, side, err := present(ctx, q, deploymentID)
		if err != nil {
			return err
		}
		last, err := lastOperation(ctx, q, d.ID)
		if err != nil {
			return err
		}
		if err := checkIdle(ctx, q, d.ID, last.ID); err != nil {
			return err
		}
		if len(d.Unsettled) > 0 {
			return &ConflictError{fmt.Sprintf("Deployment %s is degraded, so it is healed only on request", d.ID)}
		}
		t := Transition{From: side, To: side, Reregister: true}
		for _, node := range side.Nodes {
			if slices.ContainsFunc(side.Components, func(c ComponentName) bool { return c.Node == node.Name }) {
				t.Changes = append(t.Changes, NodeChange{Node: node.Name, Action: Modify, From: node.Instances, To: node.Instances, Apply: true})
			}
		}
		o, err = enqueueTransition(ctx, q, d, Operation{Kind: Heal, Request: request}, t, reason)
		return err
	})
	return o, err
}

func present(ctx context.Context, q database.Querier, deploymentID string) (d Deployment, side Side, err error) {
	if d, err = deployment(ctx, q, deploymentID); err != nil {
		return d, side, err
	}
	side = Side{Revision: d.Revision, ServiceTypeID: d.ServiceTypeID}
	if side.Nodes, err = nodes(ctx, q, d.Incarnation); err == nil {
		side.Components, err = components(ctx, q, d.Incarnation)
	}
	return d, side, err
}

func enqueueTransition(ctx context.Context, q database.Querier, d Deployment, o Operation, t Transition, reason string) (Operation, error) {
	o.DeploymentID, o.Incarnation, o.Revision, o.Stage, o.Scope = d.ID, d.Incarnation, t.To.Revision, Pending, &Scope{}
	o, err := enqueue(ctx, q, o)
	if err != nil {
		return o, err
	}
	if _, err := q.ExecContext(ctx, `INSERT INTO transitions (operation_id, definition) VALUES ($1, $2)`, o.ID, asJSON{t}); err != nil {
		return o, err
	}
	return o, addEvent(ctx, q, o.ID, Info, "", reason)
}

// CheckNames returns a ConflictError if another deployment has any of the names.
func (s *Store) CheckNames(ctx context.Context, incarnation string, wanted []ComponentName) error {
	return checkNames(ctx, s.db.Reader(), incarnation, wanted)
}

func checkNames(ctx context.Context, q database.Querier, incarnation string, wanted []ComponentName) error {
	var conflicts []string
	for _, c := range wanted {
		holder, err := database.Column[string](q.QueryRowContext(ctx,
			`SELECT id FROM deployments JOIN component_names USING (incarnation) WHERE name = $1 AND incarnation <> $2`, c.Name, incarnation))
		if err == nil {
			conflicts = append(conflicts, nameTaken(c, holder))
		} else if !errors.Is(orNotFound(err), ErrNotFound) {
			return err
		}
	}
	return namesConflict(conflicts)
}
