package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
)

// Stage is how far an operation has come with its Transition.
//
//	Pending → Clearing → Building → Pruning
//	             ↓          ↓
//	             Unbuilding → Restoring
//
// In a stage that removes, the operation's Scope says what. In one that builds, it is what is on its way out.
type Stage string

const (
	// Pending has touched nothing.
	Pending Stage = "pending"
	// Clearing removes what is to be replaced.
	Clearing Stage = "clearing"
	// Building puts the new revision in place.
	Building Stage = "building"
	// Pruning removes what the new revision has no use for. There is no way back from it.
	Pruning Stage = "pruning"
	// Unbuilding removes what Building made.
	Unbuilding Stage = "unbuilding"
	// Restoring puts the old revision in place again.
	Restoring Stage = "restoring"
	// Yielding leaves everything to an uninstall.
	Yielding Stage = "yielding"
)

// Advance records that a stage has done what it could, and moves on to the next or ends the operation.
// failure is empty if every step succeeded. A report of any stage but the present one changes nothing.
func (s *Store) Advance(ctx context.Context, id string, walked Stage, failure string) (Operation, error) {
	return s.change(ctx, id, func(q database.Querier, o Operation) error {
		if o.Status != Processing || o.Stage != walked && o.Stage != Yielding {
			return nil
		}
		t, err := transition(ctx, q, o.ID)
		if err != nil {
			return err
		}
		p := passage{q, o, t}
		switch o.Stage {
		case Pending:
			return p.begin(ctx)
		case Clearing:
			return p.cleared(ctx, failure)
		case Building:
			return p.built(ctx, cmp.Or(o.Cause, failure))
		case Pruning:
			return p.pruned(ctx, failure)
		case Unbuilding:
			return p.unbuilt(ctx, failure)
		case Restoring:
			return p.restored(ctx, failure)
		default:
			return p.end(ctx, o.Cause)
		}
	})
}

// passage is one move between stages, in one transaction.
type passage struct {
	q database.Querier
	o Operation
	Transition
}

func (p passage) begin(ctx context.Context) error {
	if p.o.Cause != "" {
		return p.end(ctx, p.o.Cause)
	}
	return p.enter(ctx, Clearing, p.fresh(), "")
}

func (p passage) cleared(ctx context.Context, obstacle string) error {
	left, err := resources(ctx, p.q, p.o.Incarnation, p.o.Scope)
	if err != nil {
		return err
	}
	cause := p.o.Cause
	if len(left) > 0 {
		cause = cmp.Or(cause, obstacle, "interrupted")
	}
	if cause, err = p.orConflict(ctx, cause, p.To, p.surplus()); err != nil {
		return err
	} else if cause != "" {
		if err := p.spareIntact(ctx); err != nil {
			return err
		}
		return p.turnBack(ctx, cause)
	}
	if err := switchTo(ctx, p.q, p.o.Incarnation, p.To, p.From, p.fresh(), p.surplus()); err != nil {
		return err
	}
	return p.enter(ctx, Building, p.surplus(), "")
}

func (p passage) built(ctx context.Context, cause string) error {
	if cause != "" {
		return p.turnBack(ctx, cause)
	}
	if err := commit(ctx, p.q, p.o, p.To.ServiceTypeID); err != nil {
		return err
	}
	return p.enter(ctx, Pruning, p.surplus(), "")
}

func (p passage) pruned(ctx context.Context, obstacle string) error {
	if obstacle != "" {
		obstacle += fmt.Sprintf("; revision %d itself is in place", p.To.Revision)
	}
	if err := p.close(ctx); err != nil {
		return err
	}
	return conclude(ctx, p.q, p.o, obstacle)
}

func (p passage) turnBack(ctx context.Context, cause string) error {
	if p.o.Kind == Heal { // it has no other revision to go back to
		if d, err := deployment(ctx, p.q, p.o.DeploymentID); err != nil {
			return err
		} else if len(d.Unsettled) == 0 {
			return p.end(ctx, cause)
		}
		return p.degrade(ctx, cause)
	}
	if err := addEvent(ctx, p.q, p.o.ID, Warning, "", fmt.Sprintf("Returning to revision %d: %s", p.From.Revision, cause)); err != nil {
		return err
	}
	return p.enter(ctx, Unbuilding, p.fresh(), cause)
}

// unbuilt goes on in spite of what was added and will not go, since a Cleanup can see to that afterwards.
func (p passage) unbuilt(ctx context.Context, obstacle string) error {
	left, err := resources(ctx, p.q, p.o.Incarnation, p.o.Scope)
	if err != nil {
		return err
	}
	lingering, blocked := p.added(), ""
	if slices.ContainsFunc(left, func(r Resource) bool { return !lingering.Covers(r.Instance) }) {
		blocked = cmp.Or(obstacle, "interrupted")
	}
	lingering.Spans = slices.DeleteFunc(lingering.Spans, func(span Span) bool {
		return !slices.ContainsFunc(left, func(r Resource) bool { return span.Covers(r.Instance) })
	})
	if blocked, err = p.orConflict(ctx, blocked, p.From, lingering); err != nil {
		return err
	} else if blocked != "" {
		return p.restored(ctx, blocked)
	}
	if err := switchTo(ctx, p.q, p.o.Incarnation, p.From, p.To, p.fresh(), lingering); err != nil {
		return err
	}
	if err := p.forgetHoming(ctx); err != nil {
		return err
	}
	return p.enter(ctx, Restoring, lingering, p.o.Cause)
}

// forgetHoming has the nodes that are made once more homed once more. What was decided for them was about the new revision.
func (p passage) forgetHoming(ctx context.Context) error {
	for _, c := range p.Changes {
		if !c.goesFirst() {
			continue
		}
		if _, err := p.q.ExecContext(ctx, `DELETE FROM homing_decisions WHERE operation_id = $1 AND node = $2`, p.o.ID, c.Node); err != nil {
			return err
		}
	}
	return nil
}

func (p passage) restored(ctx context.Context, failure string) error {
	if failure != "" {
		return p.degrade(ctx, fmt.Sprintf("%s; revision %d could not be restored either: %s", p.o.Cause, p.From.Revision, failure))
	}
	if err := p.close(ctx); err != nil {
		return err
	}
	d, err := deployment(ctx, p.q, p.o.DeploymentID)
	if err != nil {
		return err
	}
	if len(d.Unsettled) > 0 {
		p.o.Cause += "; the deployment is degraded, as it was before"
	} else {
		p.o.Cause += fmt.Sprintf("; revision %d is in place again", p.From.Revision)
	}
	return conclude(ctx, p.q, p.o, p.leftover())
}

// degrade ends an operation that is stuck between revisions, and leaves word of it for the next.
func (p passage) degrade(ctx context.Context, cause string) error {
	d, err := deployment(ctx, p.q, p.o.DeploymentID)
	if err != nil {
		return err
	}
	unsettled := map[string]Action{"": Modify}
	maps.Copy(unsettled, d.Unsettled)
	for _, c := range p.Changes {
		if c.Action == Add || c.goesFirst() {
			unsettled[c.Node] = Rebuild
		} else if c.Action == Modify || c.To > c.From {
			unsettled[c.Node] = cmp.Or(unsettled[c.Node], Modify)
		}
	}
	if _, err := p.q.ExecContext(ctx, `UPDATE deployments SET unsettled = $1 WHERE incarnation = $2`, asJSON{unsettled}, d.Incarnation); err != nil {
		return err
	}
	if err := p.close(ctx); err != nil {
		return err
	}
	// Instances that were added to a node must leave the plan, or the next change would take them to be running.
	p.o.Scope = &Scope{Spans: slices.DeleteFunc(p.added().Spans, func(span Span) bool { return span.Gone })}
	p.o.Cause = cause + "; the deployment is degraded: mend the cause, then heal, update or uninstall it"
	return conclude(ctx, p.q, p.o, p.leftover())
}

func (p passage) leftover() string { return fmt.Sprintf("what revision %d added", p.To.Revision) }

// orConflict returns the cause, or else why the side cannot have its names while some instances of the other linger.
func (p passage) orConflict(ctx context.Context, cause string, side Side, lingering *Scope) (string, error) {
	held, err := components(ctx, p.q, p.o.Incarnation)
	if err != nil {
		return "", err
	}
	for _, holder := range held {
		if lingering.Covers(holder.Instance) && slices.ContainsFunc(side.Components, func(c ComponentName) bool { return c.Name == holder.Name }) {
			return cmp.Or(cause, fmt.Sprintf("node %s still has the component name %s", holder.Node, holder.Name)), nil
		}
	}
	err = checkNames(ctx, p.q, p.o.Incarnation, side.Components)
	if conflict, ok := errors.AsType[*ConflictError](err); ok {
		return cmp.Or(cause, conflict.Error()), nil
	}
	return cause, err
}

func (p passage) enter(ctx context.Context, stage Stage, scope *Scope, cause string) error {
	_, err := p.q.ExecContext(ctx, `UPDATE operations SET stage = $1, scope = $2, cause = $3 WHERE id = $4`, stage, asJSON{scope}, cause, p.o.ID)
	return err
}

func (p passage) end(ctx context.Context, cause string) error {
	if err := p.close(ctx); err != nil {
		return err
	}
	return finish(ctx, p.q, p.o, cause)
}

// close forgets the transition. A revision that was not committed by now has failed.
func (p passage) close(ctx context.Context) error {
	if _, err := p.q.ExecContext(ctx, `UPDATE revisions SET status = $1 WHERE incarnation = $2 AND status = $3`, Rejected, p.o.Incarnation, Proposed); err != nil {
		return err
	}
	_, err := p.q.ExecContext(ctx, `DELETE FROM transitions WHERE operation_id = $1`, p.o.ID)
	return err
}
