package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
)

// Scope narrows an operation to some machines of a Compute node, with all that is on them.
// If it names no Node, it is its Spans instead.
type Scope struct {
	Spans []Span `json:"spans,omitempty"`

	Node     string `json:"node"`
	Machines []int  `json:"machines"`
	// PerMachine counts a machine's instances of each node, Node included.
	PerMachine map[string]int `json:"per_machine"`
	// Remaining is how many instances Node has once the scope has been undone.
	Remaining int `json:"remaining"`
	// Refill asks for a Replace at that point.
	Refill bool `json:"refill,omitempty"`
}

// NewScope returns the scope of some of a Compute node's machines.
func NewScope(all []plan.Node, node string, machines []int, remaining int) *Scope {
	scope := &Scope{Node: node, Machines: machines, PerMachine: map[string]int{}, Remaining: remaining}
	for _, n := range all {
		if n.Machine == node && n.PerMachine > 0 {
			scope.PerMachine[n.Name] = n.PerMachine
		}
	}
	return scope
}

// Covers reports whether an instance is in the scope. The nil Scope is the whole deployment.
func (s *Scope) Covers(instance Instance) bool {
	if s == nil {
		return true
	}
	if s.Node == "" {
		return slices.ContainsFunc(s.Spans, func(span Span) bool { return span.Covers(instance) })
	}
	each, on := s.PerMachine[instance.Node]
	return on && slices.Contains(s.Machines, instance.Number/each)
}

// Change asks for an operation on part of a deployment that is installed.
type Change struct {
	Deployment Deployment
	Kind       Kind
	Scope      *Scope
	// After is the id of the deployment's last operation when the change was worked out.
	After string
	// Components are the names that a ScaleOut adds.
	Components []ComponentName
	// Reason is the operation's first event.
	Reason  string
	Request Request
}

// AcceptChange records a change. It fails with a ConflictError unless the deployment
// is installed, idle and not degraded, and has had no operation since the change was worked out.
func (s *Store) AcceptChange(ctx context.Context, c Change) (o Operation, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		if err := checkIdle(ctx, q, c.Deployment.ID, c.After); err != nil {
			return err
		}
		d, err := deployment(ctx, q, c.Deployment.ID)
		if err != nil {
			return err
		}
		if len(d.Unsettled) > 0 { // the stored plan may be that of a revision which failed
			return &ConflictError{fmt.Sprintf("Deployment %s is degraded: heal or update it first", d.ID)}
		}
		if c.Kind == ScaleOut {
			if err := resize(ctx, q, d.Incarnation, c.Scope, c.Scope.Remaining+len(c.Scope.Machines)); err != nil {
				return err
			}
		}
		if err := claimNames(ctx, q, d.Incarnation, c.Components); err != nil {
			return err
		}
		if o, err = enqueue(ctx, q, Operation{DeploymentID: d.ID, Incarnation: d.Incarnation, Kind: c.Kind, Scope: c.Scope, Request: c.Request}); err != nil {
			return err
		}
		return addEvent(ctx, q, o.ID, Info, "", c.Reason)
	})
	return o, err
}

// Busy returns the ConflictError for a change that another operation is in the way of.
func Busy(with Operation) error {
	return &ConflictError{fmt.Sprintf("Deployment %s is busy with its %s %s: try again when that is over", with.DeploymentID, with.Kind, with.ID)}
}

func checkIdle(ctx context.Context, q database.Querier, id, after string) error {
	d, err := deployment(ctx, q, id)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	last, err := lastOperation(ctx, q, id)
	switch {
	case err != nil:
		return err
	case last.Status == Processing || last.ID != after:
		return Busy(last)
	case d.State != Installed:
		return &ConflictError{fmt.Sprintf("Deployment %s is not installed", id)}
	}
	return nil
}

// resize makes the stored plan say how many machines a Compute node has.
func resize(ctx context.Context, q database.Querier, incarnation string, scope *Scope, machines int) error {
	for _, name := range slices.Sorted(maps.Keys(scope.PerMachine)) {
		n, err := node(ctx, q, incarnation, name)
		if err != nil {
			return err
		}
		n.Instances = machines * n.PerMachine
		if _, err := q.ExecContext(ctx, `UPDATE nodes SET definition = $1 WHERE incarnation = $2 AND name = $3`, asJSON{n}, incarnation, name); err != nil {
			return err
		}
	}
	return nil
}

// vacate forgets what was known of a scope whose resources are gone.
func vacate(ctx context.Context, q database.Querier, o Operation) error {
	named, err := components(ctx, q, o.Incarnation)
	if err != nil {
		return err
	}
	for name, each := range o.Scope.PerMachine {
		for _, machine := range o.Scope.Machines {
			if err := forgetSpan(ctx, q, o.Incarnation, Span{Node: name, Low: machine * each, High: (machine + 1) * each}); err != nil {
				return err
			}
		}
	}
	// Instances that stay in the plan keep their names, but nothing that hung on them.
	kept := slices.DeleteFunc(named, func(c ComponentName) bool {
		return !o.Scope.Covers(c.Instance) || c.Number >= o.Scope.Remaining*o.Scope.PerMachine[c.Node]
	})
	if err := claimNames(ctx, q, o.Incarnation, kept); err != nil {
		return err
	}
	if err := resize(ctx, q, o.Incarnation, o.Scope, o.Scope.Remaining); err != nil || !o.Scope.Refill {
		return err
	}
	scope := *o.Scope
	scope.Refill = false
	_, err = enqueue(ctx, q, Operation{DeploymentID: o.DeploymentID, Incarnation: o.Incarnation, Kind: Replace, Scope: &scope, Request: o.Request.sequel()})
	return err
}
