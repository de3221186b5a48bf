package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

// callsInAStart is how many times operations.call_timeout a driver gets to start a machine, which takes several calls.
const callsInAStart = 4

// errRepeatRefused may be about what the unanswered call made, such as a machine that has died since. A new request could still succeed.
var errRepeatRefused = errors.New("the repeat of an unanswered call was refused")

// cloudOf opens a machine's cloud, provided that it is still the account in which the machine was made.
func (s *step) cloudOf(ctx context.Context, m fleet.Machine) (c *clouds.Cloud, target string, err error) {
	if c, err = s.site.Clouds.Open(ctx, m.Cloud, &s.secrets); err != nil {
		return nil, "", err
	}
	if target, err = ask(ctx, s, c.Target); err == nil && m.Target != "" {
		err = s.checkTarget(store.Resource{Target: m.Target}, target)
	}
	return c, target, err
}

func (s *step) startMachine(ctx context.Context) error {
	m, err := s.fleet.Machine(ctx, s.subject.Machine)
	if err != nil || m.CloudID != "" {
		return err
	}
	c, target, err := s.cloudOf(ctx, m)
	if err != nil {
		return err
	}
	request := cloud.Request{ID: m.ID, Name: machineName(c.NamePrefix, m.Node)}
	if request.Template, err = c.Template(ctx, m.Template); err != nil {
		return err
	}
	// Machines are spread over the zones, and each attempt moves on to the next.
	if zones := request.Template.Zones; len(zones) > 0 {
		request.Zone = zones[(m.Number+m.Attempt-1)%len(zones)]
	}
	if m.Request, err = s.sealed(m.ID, request); err != nil {
		return err
	}
	m.Target = target
	err = s.callCloud(ctx, c, m, c.Start)
	if repeated := !m.InFlightUntil.IsZero(); repeated && fault.IsPermanent(err) && !errors.Is(err, fleet.ErrWithdrawn) {
		return fmt.Errorf("%w: %w", errRepeatRefused, err)
	}
	return err
}

// callCloud is to a machine what create is to any other object: the only way in which part of one is made.
func (s *step) callCloud(ctx context.Context, c *clouds.Cloud, m fleet.Machine, build func(context.Context, cloud.Request) (cloudID string, err error)) error {
	deadline := time.Now().Add(callsInAStart * s.settings.CallTimeout)
	call, err := s.fleet.BeginCall(ctx, m.ID, m.Target, m.Request, deadline.Add(max(c.Lag, s.settings.VisibilityLag)))
	if err != nil {
		return err
	}
	var request cloud.Request
	if err := json.Unmarshal(s.site.Secrets.UnsealJSON(m.ID, call.Request, &s.secrets), &request); err != nil {
		return fault.Permanent(err)
	}

	// Cancellation does not interrupt the call: that would only make its outcome unknown.
	ctx = context.WithoutCancel(ctx)
	callCtx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	cloudID, err := build(callCtx, request)
	// A Finish that was refused may have made a part that cannot be seen yet, and the machine's end would not vouch for that.
	if _, refused := failureType(err); err == nil || refused && m.CloudID == "" {
		err = errors.Join(err, s.fleet.EndCall(ctx, call, cloudID, time.Now().Add(c.Lag)))
	}
	return err
}

// reachMachine waits until the machine runs and lets us in. Only the attempt's time limit ends that.
func (s *step) reachMachine(ctx context.Context) error {
	m, err := s.fleet.Machine(ctx, s.subject.Machine)
	if err != nil {
		return err
	}
	c, _, err := s.cloudOf(ctx, m)
	if err != nil {
		return err
	}
	boot := booting{step: s, cloud: c, machine: m, finished: m.State != fleet.Starting}
	var said string
	for began := time.Now(); ; {
		waitingFor, err := boot.look(ctx)
		if err != nil || waitingFor == "" {
			return err
		}
		if waitingFor != said {
			said = waitingFor
			s.report(ctx, store.Info, label(s.instance)+" is waiting for "+waitingFor)
		}
		if err := clock.Sleep(ctx, pollInterval(began)); err != nil {
			return err
		}
	}
}

// pollInterval is short at first, and spares the cloud's rate limits once it is clear that this takes a while.
func pollInterval(began time.Time) time.Duration {
	return min(max(time.Since(began)/4, 100*time.Millisecond), 5*time.Second)
}

type booting struct {
	*step
	cloud    *clouds.Cloud
	machine  fleet.Machine
	finished bool
}

// look says what the machine is still waiting for, or "" once it has been reached.
func (b *booting) look(ctx context.Context) (waitingFor string, err error) {
	m := b.machine
	found, err := b.findMachine(ctx, b.cloud, m)
	switch {
	case err != nil:
		return "", err
	case found.State == cloud.Failed:
		return "", fault.Permanentf("the cloud says that %s has failed: %s", m.CloudID, cmp.Or(found.Reason, "it gives no reason"))
	case found.State == cloud.Absent && time.Now().After(m.VisibleBy):
		return "", fault.Permanentf("%s has vanished from the cloud", m.CloudID)
	case found.State != cloud.Running:
		return "the cloud to run " + m.CloudID, nil
	}
	if finisher, needed := b.cloud.Driver.(cloud.Finisher); needed && !b.finished {
		err := b.callCloud(ctx, b.cloud, m, func(ctx context.Context, request cloud.Request) (string, error) {
			return "", finisher.Finish(ctx, request, m.CloudID)
		})
		if b.finished = err == nil; err != nil {
			return "", err
		}
		return b.look(ctx)
	}
	return b.logIn(ctx, found)
}

func (b *booting) logIn(ctx context.Context, found cloud.Machine) (waitingFor string, err error) {
	m := b.machine
	shell, err := ask(ctx, b.step, func(ctx context.Context) (*clouds.Shell, error) { return b.cloud.Connect(ctx, m.Template, m.ID, found) })
	if fault.IsPermanent(err) {
		return "", err
	} else if err != nil {
		return "SSH: " + err.Error(), ctx.Err()
	}
	defer shell.Close()
	b.report(ctx, store.Info, fmt.Sprintf("%s is %s, and answers at %s", label(b.instance), m.CloudID, shell.Host))
	return "", b.fleet.Reached(ctx, m.ID, found)
}

func (s *step) findMachine(ctx context.Context, c *clouds.Cloud, m fleet.Machine) (cloud.Machine, error) {
	return ask(ctx, s, func(ctx context.Context) (cloud.Machine, error) { return c.Find(ctx, m.Ref) })
}
