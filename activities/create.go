package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/store"
)

// creation describes an outside object that a step is about to make.
type creation struct {
	kind   string
	name   string
	target string
	// handle is what the kind's remove function will be given. It holds no secret.
	handle any
}

// create is the only way in which a step makes anything. It records the undo,
// and only then calls. The call has a deadline, which the undo log keeps until
// the outcome is known, so that an undo knows how long to keep looking.
func (s *step) create(ctx context.Context, c creation, call func(context.Context) error) (store.Resource, error) {
	handle, err := json.Marshal(c.handle)
	if err != nil {
		return store.Resource{}, fault.Permanent(err)
	}
	deadline := time.Now().Add(s.settings.CallTimeout)
	attempt, err := s.store.BeginCreate(ctx, s.operation, store.Resource{
		Instance: s.instance, Kind: c.kind, Name: c.name, Target: c.target, Pool: ownPool(ctx), Handle: handle,
		InFlightUntil: deadline.Add(s.settings.VisibilityLag),
	})
	if err != nil {
		return store.Resource{}, finalIfRefused(err)
	}

	// Cancellation does not interrupt the call: that would only make its outcome unknown.
	ctx = context.WithoutCancel(ctx)
	if err = s.checkTarget(attempt.Resource, c.target); err == nil {
		callCtx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		err = call(callCtx)
	}
	if fault.OutcomeKnown(err) {
		err = errors.Join(err, s.store.EndCreate(ctx, attempt, err == nil))
	}
	return attempt.Resource, err
}

// note records the undo of something that has its own way of settling what is in flight, or needs none.
func (s *step) note(ctx context.Context, c creation) error {
	_, err := s.store.BeginCreate(ctx, s.operation, store.Resource{Instance: s.instance, Kind: c.kind, Name: c.name, Target: c.target, Handle: []byte("null")})
	return finalIfRefused(err)
}

// finalIfRefused marks those errors of the store that another try would only repeat.
func finalIfRefused(err error) error {
	if _, conflict := errors.AsType[*store.ConflictError](err); conflict || errors.Is(err, store.ErrFenced) {
		return fault.Permanent(err)
	}
	return err
}

// ask makes a call that creates nothing.
func ask[T any](ctx context.Context, s *step, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, s.settings.CallTimeout)
	defer cancel()
	return call(ctx)
}

// checkTarget refuses to act on a resource anywhere but where it was recorded.
// Its absence from some other cluster would prove nothing.
func (a *Activities) checkTarget(r store.Resource, current string) error {
	if a.sameTarget(r.Target, current) {
		return nil
	}
	return movedError(r, current)
}

func movedError(r store.Resource, configured ...string) error {
	if strings.HasPrefix(r.Target, "process:") {
		// The next attempt may go to a worker that does have it.
		return fmt.Errorf("it belongs to %q, but this worker has %q: run a worker with that machine and process folder (after a restore, move processes/ and processes.id "+
			"from the old data directory); use operations.moved only if the machine was renamed or the process is gone, since it would be left running",
			r.Target, configured)
	}
	return fault.Permanentf("it belongs to %q, but the configuration now names %q: restore that, or if the system only moved, say so under operations.moved",
		r.Target, configured)
}

func (a *Activities) sameTarget(recorded, current string) bool {
	return recorded == current || a.settings.Moved[recorded] == current
}
