package activities

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// Of a script's output, the first lines become events as they come, and the last ones when it ends.
const firstLines, lastLines = 200, 50

var errMachineGone = fault.Permanent(errors.New("its machine is dead or released"))

// session is a step's connection to a machine. It ends with the step.
type session struct {
	*clouds.Shell
	step    *step
	machine fleet.Machine
}

// connectToHost reaches the machine that the step's instance is on.
func (s *step) connectToHost(ctx context.Context, node plan.Node) (*session, error) {
	m, err := s.fleet.At(ctx, s.operation.Incarnation, store.Instance{Node: node.Machine, Number: s.instance.Number / node.PerMachine})
	if errors.Is(err, store.ErrNotFound) {
		return nil, errMachineGone
	} else if err != nil {
		return nil, err
	}
	if err := belongsTo(ctx, s.cloudPool(SSHPool, m.Cloud)); err != nil {
		return nil, err
	}
	return s.connect(ctx, m.ID)
}

func (s *step) connect(ctx context.Context, machineID string) (*session, error) {
	if s.session != nil && s.session.machine.ID == machineID {
		return s.session, nil
	}
	m, err := s.fleet.Machine(ctx, machineID)
	if errors.Is(err, store.ErrNotFound) || err == nil && !m.WorthDialling() {
		return nil, errMachineGone
	} else if err != nil {
		return nil, err
	}
	c, err := s.site.Clouds.Open(ctx, m.Cloud, &s.secrets)
	if err != nil {
		return nil, err
	}
	// Where it can, SSH does without the cloud's API.
	found := cloud.Machine{State: cloud.Running, PrivateAddress: m.PrivateAddress, PublicAddress: m.PublicAddress}
	if m.OwnLogin {
		if found, err = s.findMachine(ctx, c, m); err != nil {
			return nil, err
		} else if found.State != cloud.Running {
			return nil, fmt.Errorf("the cloud says that %s is %s", m.CloudID, found.State)
		}
	}
	shell, err := ask(ctx, s, func(ctx context.Context) (*clouds.Shell, error) { return c.Connect(ctx, m.Template, m.ID, found) })
	if err != nil {
		return nil, err
	}
	s.hangUp()
	s.session = &session{Shell: shell, step: s, machine: m}
	return s.session, nil
}

func (s *step) hangUp() {
	if s.session != nil {
		_ = s.session.Close() // nothing is left to say on it
	}
}

// environment tells a script where it is. It holds nothing by which the machine could call us or the cloud.
func (on *session) environment(ctx context.Context, own map[string]string) (map[string]string, error) {
	m, instance := on.machine, on.step.instance
	env := map[string]string{
		"LOOPWRIGHT_DEPLOYMENT": m.DeploymentID, "LOOPWRIGHT_NODE": instance.Node, "LOOPWRIGHT_INSTANCE": strconv.Itoa(instance.Number),
		"LOOPWRIGHT_MACHINE_ID": m.CloudID, "LOOPWRIGHT_TEMPLATE": m.Template, "LOOPWRIGHT_ATTEMPT": strconv.Itoa(m.Attempt),
		"LOOPWRIGHT_PRIVATE_ADDRESS": m.PrivateAddress, "LOOPWRIGHT_PUBLIC_ADDRESS": m.PublicAddress,
	}
	shared, err := on.Env(ctx)
	maps.Copy(env, shared)
	maps.Copy(env, own)
	return env, err
}

// learnSecrets has every secret of the deployment masked, since a script can print what another has left on the machine.
func (s *step) learnSecrets(ctx context.Context) error {
	all, err := s.store.Nodes(ctx, s.operation.Incarnation)
	if err != nil {
		return err
	}
	for _, reference := range (&plan.Plan{Nodes: all}).SecretReferences() {
		if err := s.learn(ctx, reference); err != nil {
			return err
		}
	}
	return nil
}

// run puts a script's output and exit code in the operation's events. A script that fails is not tried again.
func (on *session) run(ctx context.Context, name string, script ssh.Script) error {
	s := on.step
	name = label(s.instance) + " " + name
	var tail []string
	lines := 0
	env, err := on.environment(ctx, script.Env)
	if err = errors.Join(err, s.learnSecrets(ctx)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	script.Env = env
	code, err := on.Run(ctx, script, func(line string) {
		if strings.TrimSpace(line) == "" {
			return
		}
		if lines++; lines <= firstLines {
			s.report(ctx, store.Info, name+": "+line)
		} else if tail = append(tail, line); len(tail) > lastLines {
			tail = tail[1:]
		}
	})
	if skipped := lines - firstLines - len(tail); skipped > 0 {
		s.report(ctx, store.Info, fmt.Sprintf("%s: (%d lines are left out)", name, skipped))
	}
	for _, line := range tail {
		s.report(ctx, store.Info, name+": "+line)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if code != 0 {
		// Its output stays out of this error, which goes into the history.
		return fault.Permanentf("%s exited with %d; its output is in the operation's events", name, code)
	}
	s.report(ctx, store.Info, name+" exited with 0")
	return nil
}
