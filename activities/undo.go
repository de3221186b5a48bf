package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// removeTimeout leaves time for a pod's default grace period of 30 seconds.
const removeTimeout = time.Minute

// undoOutline turns the undo log into tasks. The plan lends only its order.
func (a *Activities) undoOutline(ctx context.Context, o store.Operation) (Outline, error) {
	resources, err := a.store.ToUndo(ctx, o)
	if err != nil || len(resources) == 0 {
		return Outline{}, err
	}
	steps, longest := map[store.Instance][]Step{}, removeTimeout
	for _, r := range resources {
		kind, known := a.known.resources[r.Kind]
		if !known {
			return Outline{}, fmt.Errorf("this build cannot remove a %s: run the newer Loopwright that made it", r.Kind)
		}
		pool, err := a.undoPool(ctx, r)
		if err != nil {
			return Outline{}, err
		}
		step := newStep(kind.undoActivity, pool, r.Instance, kind.title, r.Name)
		step.Resource, longest = r.Position, max(longest, timeToRemove(r))
		steps[r.Instance] = append(steps[r.Instance], step)
	}
	nodes, err := a.store.Nodes(ctx, o.Incarnation)
	if err != nil {
		return Outline{}, err
	}
	outline := Outline{
		Tasks:   reversed(graph(nodes, func(_ plan.Node, instance store.Instance) []Step { return steps[instance] })),
		Timeout: 3*longest + a.settings.CallTimeout + a.settings.VisibilityLag,
	}
	if o.Kind != store.Cleanup {
		outline.Attempts = a.settings.Attempts
	}
	return outline, nil
}

// undo removes one resource, and strikes it from the log only after a removal
// that began when no create of it could take effect any more.
func (s *step) undo(ctx context.Context) error {
	for {
		r, err := s.store.BeginRemove(ctx, s.operation, s.subject.Resource)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return nil
		case errors.Is(err, store.ErrFenced):
			return fault.Permanentf("the operation has moved on")
		case err != nil:
			return err
		}
		settled := time.Now().After(r.InFlightUntil)
		if err := s.remove(ctx, r); err != nil {
			return err
		}
		if settled {
			return s.store.Strike(ctx, s.operation.Incarnation, r)
		}
		s.report(ctx, store.Info, s.subject.Title+": a call to create it was never answered, so it is looked for once more when that can no longer take effect")
		if err := s.awaitSettled(ctx, r); err != nil {
			return err
		}
	}
}

func (s *step) remove(ctx context.Context, r store.Resource) error {
	removeCtx, cancel := context.WithTimeout(ctx, timeToRemove(r))
	defer cancel()
	err := s.known.resources[r.Kind].remove(s, removeCtx, r)
	if onMachine(r) && handBackIn(err) == nil {
		return s.leaveToMachine(ctx, r, err)
	}
	return err
}

func timeToRemove(r store.Resource) time.Duration {
	switch {
	case r.Kind == machineKind || onMachine(r):
		return machineRemoveTimeout
	case r.Kind == callKind:
		return callRemoveTimeout
	}
	return removeTimeout
}

// awaitSettled keeps reading the log, since a create that is still running may report back early.
func (s *step) awaitSettled(ctx context.Context, r store.Resource) (err error) {
	for err == nil && !time.Now().After(r.InFlightUntil) {
		if err = clock.Sleep(ctx, storePollInterval); err == nil {
			r, err = s.store.Resource(ctx, s.operation.Incarnation, r.Position)
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// handleOf reads a resource's handle, provided that it was recorded for the given target.
func handleOf[T any](s *step, r store.Resource, target string) (handle T, err error) {
	if err := s.checkTarget(r, target); err != nil {
		return handle, err
	}
	err = json.Unmarshal(r.Handle, &handle)
	return handle, fault.Permanent(err)
}
