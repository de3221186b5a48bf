package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

// lastLook is the least that an attempt waits. A component that became ready
// while the controller was down is not failed for the controller's absence.
const lastLook = 5 * time.Second

var (
	errStuck   = errors.New("stuck")
	errTooSlow = errors.New("too slow")
)

// awaitReady waits for a component, and gives up on one that has had a problem
// for the whole grace period or has used up its max_wait.
func (s *step) awaitReady(ctx context.Context, host runtime.Runtime, c nodes.Component, started time.Time) ([]string, error) {
	waitCtx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)

	maxWait := *cmp.Or(c.MaxWait, &s.settings.MaxWait)
	if maxWait > 0 {
		remaining := max(time.Until(started.Add(maxWait)), min(maxWait, lastLook))
		defer time.AfterFunc(remaining, func() { giveUp(errTooSlow) }).Stop()
	}
	grace := time.AfterFunc(time.Hour, func() { giveUp(errStuck) })
	grace.Stop()
	defer grace.Stop()

	var last runtime.Status
	addresses, err := host.Await(waitCtx, c.Component, func(status runtime.Status) {
		if waitCtx.Err() != nil {
			return
		}
		level := store.Info
		if status.Problem == "" {
			grace.Stop()
		} else if level = store.Warning; last.Problem == "" {
			grace.Reset(s.settings.StartGrace)
		}
		last = status
		s.report(ctx, level, s.subject.Node+": "+describe(status, c.Replicas))
	})
	switch cause := context.Cause(waitCtx); {
	case err == nil:
		return addresses, nil
	case errors.Is(cause, errStuck):
		return nil, fault.Permanentf("it could not start for %s: %s", s.settings.StartGrace, last.Problem)
	case errors.Is(cause, errTooSlow):
		return nil, fault.Permanentf("it was not ready within its max_wait of %s: %s", maxWait, describe(last, c.Replicas))
	}
	return nil, err
}

func describe(status runtime.Status, replicas int) string {
	count := fmt.Sprintf("%d of %d replicas ready", status.Ready, replicas)
	if detail := cmp.Or(status.Problem, status.Waiting); detail != "" {
		return count + "; " + detail
	}
	return count
}
