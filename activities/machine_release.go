package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	// machineRemoveTimeout bounds one try at removing a machine, or something on one.
	machineRemoveTimeout = 10 * time.Minute
	// triesOnMachine is how often the undo of something on a machine is tried, before it is left to go with the machine.
	triesOnMachine = 3
)

// releaseAttempt gives up a machine that did not come to be ready. No refusal ends its retries: an operator may lift that.
func (s *step) releaseAttempt(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, machineRemoveTimeout)
	defer cancel()
	if err := s.release(ctx, s.subject.Machine, s.subject.Cause); err != nil {
		return errors.New(err.Error())
	}
	return nil
}

// returnMachine undoes a place, whichever attempt is holding it.
func (s *step) returnMachine(ctx context.Context, r store.Resource) error {
	m, err := s.fleet.At(ctx, s.operation.Incarnation, r.Instance)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	cause := "the " + string(s.operation.Kind) + " returned it"
	if s.operation.Cause != "" {
		cause = "the " + string(s.operation.Kind) + " failed: " + s.operation.Cause
	}
	return s.release(ctx, m.ID, cause)
}

// release is the one way out for a machine. It ends only with a removal that the
// cloud confirmed, and that began when nothing of the machine could appear any more.
func (s *step) release(ctx context.Context, id, cause string) error {
	if err := s.fleet.BeginRelease(ctx, id, s.line(cause)); err != nil {
		return err
	}
	for first := time.Now(); ; {
		began := time.Now()
		m, err := s.fleet.Machine(ctx, id)
		if err != nil || m.State == fleet.Released {
			return err
		}
		if m, err = s.removeFromCloud(ctx, m); err != nil {
			return errors.Join(err, s.fleet.Pending(context.WithoutCancel(ctx), id, s.line(err.Error())))
		}
		if m.Settled(began) {
			s.report(ctx, store.Info, fmt.Sprintf("%s: %s is released (%s)", label(m.Instance), id, m.Cause))
			return s.fleet.EndRelease(ctx, id)
		}
		settles := m.InFlightUntil
		if m.VisibleBy.After(settles) {
			settles = m.VisibleBy
		}
		why := "it could still appear in the cloud, so it is looked for until " + settles.Format(time.RFC3339)
		s.report(ctx, store.Info, label(m.Instance)+": the release is pending: "+why)
		if err := s.fleet.Pending(ctx, id, why); err != nil {
			return err
		}
		if err := clock.Sleep(ctx, min(pollInterval(first), time.Until(settles))); err != nil {
			return err
		}
	}
}

func (s *step) removeFromCloud(ctx context.Context, m fleet.Machine) (fleet.Machine, error) {
	if m.Target == "" {
		return m, nil // the cloud never heard of it
	}
	c, _, err := s.cloudOf(ctx, m)
	if err != nil {
		return m, err
	}
	ended, err := c.Release(ctx, m.Ref)
	if err != nil || !ended {
		return m, err
	}
	m.VisibleBy = time.Time{}
	return m, s.fleet.Ended(ctx, m.ID)
}

func onMachine(r store.Resource) bool {
	_, on := clouds.MachineOf(r.Target)
	return on
}

// leaveToMachine turns the failure to undo something on a machine into a warning, if the machine goes too.
// It must not hold back that release, which takes it away in any case.
func (s *step) leaveToMachine(ctx context.Context, r store.Resource, failure error) error {
	if failure == nil || errors.Is(failure, errMachineGone) {
		return nil
	}
	if ctx.Err() != nil || !fault.IsPermanent(failure) && !lastAttempt(ctx) && activity.GetInfo(ctx).Attempt < triesOnMachine {
		return failure
	}
	machineID, _ := clouds.MachineOf(r.Target)
	m, err := s.fleet.Machine(ctx, machineID)
	if err != nil && !errors.Is(err, store.ErrNotFound) || err == nil && !s.operation.Scope.Covers(m.Instance) {
		return errors.Join(failure, err)
	}
	return s.warn(ctx, "%s failed, so it is left to go with its machine: %v", s.subject.Title, failure)
}
