package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/scaling"
	"github.com/loopwright/loopwright/internal/store"
)

// CheckMachines logs in to every ready machine of its pool, and samples the metrics of its node's rules. It returns a Tally.
const CheckMachines = "CheckMachines"

const checksAtOnce = 32

func (a *Activities) checkMachines(ctx context.Context) (Tally, error) {
	defer keepAlive(ctx)()
	held, err := a.fleet.Held(ctx)
	ready := slices.DeleteFunc(held, func(m fleet.Machine) bool {
		return m.State != fleet.Ready || a.cloudPool(SSHPool, m.Cloud) != ownPool(ctx)
	})
	return tallyEach(ctx, ready, checksAtOnce, func(ctx context.Context, m fleet.Machine) error {
		s := a.stepAt(m.DeploymentID, m.Incarnation, m.Instance)
		defer s.hangUp()
		if err := s.checkMachine(ctx, m); err != nil {
			return fmt.Errorf("%s of %s: %s", label(m.Instance), m.DeploymentID, s.line(err.Error()))
		}
		return nil
	}), err
}

func (s *step) checkMachine(ctx context.Context, m fleet.Machine) error {
	on, err := s.connect(ctx, m.ID)
	switch {
	case err == nil:
		var problem string
		if err := on.sample(ctx); err != nil {
			problem = s.line(err.Error())
		}
		return s.fleet.Answered(ctx, m.ID, problem)
	case errors.Is(err, ssh.ErrLogin):
		// It showed the right host key. Replacing every machine would not mend a wrong password.
		return errors.Join(err, s.fleet.Answered(ctx, m.ID, s.line(err.Error())))
	}
	return errors.Join(err, s.judgeSilence(ctx, m, err))
}

// judgeSilence declares no machine dead unless its cloud answers, for else the fault may well be on this side.
func (s *step) judgeSilence(ctx context.Context, m fleet.Machine, silence error) error {
	var found cloud.Machine
	c, _, err := s.cloudOf(ctx, m)
	if err == nil {
		found, err = s.findMachine(ctx, c, m)
	}
	_, unreachable := errors.AsType[*clouds.UnreachableError](silence)
	switch {
	case err != nil:
		return s.fleet.Unknown(ctx, m.ID, s.line(fmt.Sprintf("%v; and its cloud cannot be asked: %v", silence, err)))
	case found.State == cloud.Failed:
		_, err = s.declareDead(ctx, m, "the cloud says that it has failed: "+cmp.Or(found.Reason, "it gives no reason"))
	case !unreachable && found.State == cloud.Running:
		return s.fleet.Unknown(ctx, m.ID, s.line(silence.Error()))
	default:
		return s.countSilence(ctx, c, m, silence)
	}
	return err
}

// countSilence does not count the time in which all around a machine are silent too. That is more
// likely a broken network than many deaths, and once it is mended each needs its time to return.
func (s *step) countSilence(ctx context.Context, c *clouds.Cloud, m fleet.Machine, silence error) error {
	const crowd = 3
	ready, silent, err := s.fleet.Silence(ctx, m.Cloud)
	switch {
	case err != nil:
	case silent == ready && (ready >= crowd || c.OutOfReach(ctx, m.Template)):
		err = s.fleet.Excused(ctx, m.ID, s.line(fmt.Sprintf("%v; it is not replaced, since nothing else in its cloud answers either", silence)))
	case m.SilentSince.IsZero() || time.Since(m.SilentSince) < s.machines.DeadAfter:
		err = s.fleet.Silent(ctx, m.ID, s.line(silence.Error()))
	default:
		_, err = s.declareDead(ctx, m, fmt.Sprintf("it has not answered for %s: %v", s.machines.DeadAfter, silence))
	}
	return err
}

// sample takes one reading of each metric that a rule gets from the machine itself.
func (on *session) sample(ctx context.Context) (failures error) {
	s, m := on.step, on.machine
	wanted, _, err := decodeNode(ctx, s, nodes.DecodeMachine)
	if err != nil {
		return err
	}
	var samples []scaling.Sample
	for _, rule := range wanted.Scaling.Rules {
		probe, needed := rule.Probe(on.Windows)
		if !needed || slices.ContainsFunc(samples, func(taken scaling.Sample) bool { return taken.Metric == rule.Metric }) {
			continue
		}
		if value, err := ask(ctx, s, func(ctx context.Context) (float64, error) { return on.read(ctx, probe) }); err != nil {
			failures = errors.Join(failures, fmt.Errorf("metric %s: %w", rule.Metric, err))
		} else {
			samples = append(samples, scaling.Sample{Metric: rule.Metric, Machine: m.Number, Time: time.Now(), Value: value})
		}
	}
	if len(samples) == 0 {
		return failures
	}
	return errors.Join(failures, s.fleet.AddSamples(ctx, m.Incarnation, m.Node, samples))
}

func (on *session) read(ctx context.Context, probe string) (float64, error) {
	env, err := on.environment(ctx, nil)
	if err != nil {
		return 0, err
	}
	var last string
	code, err := on.Run(ctx, ssh.Script{Inline: probe, Env: env}, func(line string) { last = cmp.Or(strings.TrimSpace(line), last) })
	if err != nil {
		return 0, err
	} else if code != 0 {
		return 0, fmt.Errorf("its command exited with %d", code)
	}
	return scaling.ParseReading(last)
}

// stepAt is for work outside any operation: a step is what can find an instance's settings, secrets and host.
func (a *Activities) stepAt(deploymentID, incarnation string, instance store.Instance) *step {
	return &step{Activities: a, instance: instance, operation: store.Operation{DeploymentID: deploymentID, Incarnation: incarnation}}
}
