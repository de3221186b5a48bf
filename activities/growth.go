package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/growth"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	installMember = "InstallLoopwright"
	startMember   = "StartLoopwright"
	ownMemberKind = "loopwright"
)

func growthDomain() domain {
	return domain{
		nodeTypes: map[string]func(*draft){growth.NodeType: draftMember},
		steps:     map[string]stepFunc{installMember: (*step).installMember, startMember: (*step).startMember},
		resources: map[string]resourceKind{ownMemberKind: {"DrainLoopwright", SSHPool, "Drain and remove %s", (*step).drainMember}},
	}
}

func draftMember(d *draft) {
	role, err := growth.RoleOf(d.node)
	if err != nil || !admission.IsOwn(d.deploymentID) {
		d.Problemf("the type %s is Loopwright's own, and no blueprint may use it: see loopwright cloud workers", growth.NodeType)
		return
	}
	wanted, _ := nodes.DecodeMachine(d.nodes[d.node.Machine]) // its own node reports what is wrong with it
	if template, _ := d.site.Clouds.Template(wanted.Cloud, wanted.Template); template.OS == "windows" {
		d.Problemf("Loopwright does not run on Windows: choose another template")
	}
	d.add(creating, installMember, d.sshPool(), "Upload %s #%d", role.Name(), d.instance.Number)
	d.add(starting, startMember, d.sshPool(), "Start %s #%d", role.Name(), d.instance.Number)
}

// member reaches the program of the step's instance: on the given machine, or else on the one that is in its place.
func (s *step) member(ctx context.Context, machineID string) (*growth.Member, error) {
	node, err := s.node(ctx, s.instance.Node)
	if err != nil {
		return nil, err
	}
	role, err := growth.RoleOf(node)
	if err != nil {
		return nil, fault.Permanent(err)
	}
	var on *session
	if machineID == "" {
		on, err = s.connectToHost(ctx, node)
	} else {
		on, err = s.connect(ctx, machineID)
	}
	if err != nil {
		return nil, err
	}
	return s.site.Growth.On(on.machine, on.Shell, role), nil
}

// claimMember records the undo, and so fails if the operation may no longer create anything.
func (s *step) claimMember(ctx context.Context) (*growth.Member, error) {
	m, err := s.member(ctx, "")
	if err != nil {
		return nil, err
	}
	name := label(store.Instance{Node: m.Name(), Number: s.instance.Number})
	return m, s.note(ctx, creation{kind: ownMemberKind, name: name, target: clouds.TargetOn(s.session.machine.ID)})
}

func (s *step) installMember(ctx context.Context) error {
	m, err := s.claimMember(ctx)
	if err != nil {
		return err
	}
	return m.Install(ctx)
}

func (s *step) startMember(ctx context.Context) error {
	m, err := s.claimMember(ctx)
	if err == nil && m.Controller != nil {
		err = s.store.SetAttribute(ctx, s.operation.Incarnation, s.instance, growth.URLAttribute, m.URL())
	}
	if err == nil {
		err = m.Start(ctx)
	}
	if err != nil {
		return err
	}
	limit := s.session.Template.Timeout
	for began := time.Now(); ; {
		state, err := m.State(ctx)
		if err != nil {
			return err
		}
		awaited, err := m.Awaited(ctx)
		switch {
		case err != nil:
			return err
		case state == growth.Stopped:
			return s.giveUpOn(ctx, m, fault.Permanentf("it ended at its start; its log is in the operation's events"))
		case awaited == "":
			return s.welcome(ctx, m, state)
		case time.Since(began) > limit:
			return s.giveUpOn(ctx, m, fault.Permanentf("it did not join within the template's timeout of %s: %s", limit, awaited))
		case time.Since(began) > 10*time.Second:
			s.report(ctx, store.Info, s.subject.Title+" is waiting: "+awaited)
		}
		if err := clock.Sleep(ctx, pollInterval(began)); err != nil {
			return err
		}
	}
}

func (s *step) welcome(ctx context.Context, m *growth.Member, state growth.State) error {
	name := label(store.Instance{Node: m.Name(), Number: s.instance.Number})
	if state != growth.Supervised {
		if err := s.warn(ctx, "%s will not come back after a crash or a reboot, since its login cannot use systemd", name); err != nil {
			return err
		}
	}
	if m.Controller != nil {
		s.report(ctx, store.Info, name+" is ready")
	} else {
		s.report(ctx, store.Info, name+" has joined: Temporal sees it polling")
	}
	return nil
}

// giveUpOn saves the end of the program's log, which is about to go with its machine.
func (s *step) giveUpOn(ctx context.Context, m *growth.Member, cause error) error {
	lines, _ := m.Log(ctx) // the cause matters more
	for _, line := range lines {
		s.report(ctx, store.Warning, m.Name()+": "+line)
	}
	return cause
}

func (s *step) drainMember(ctx context.Context, r store.Resource) error {
	machineID, _ := clouds.MachineOf(r.Target)
	m, err := s.member(ctx, machineID)
	if err == nil {
		err = m.Stop(ctx)
	}
	if err != nil {
		return err
	}
	for began := time.Now(); ; {
		switch state, err := m.State(ctx); {
		case err != nil:
			return err
		case state == growth.Stopped:
			s.report(ctx, store.Info, r.Name+" has stopped")
			return m.Remove(ctx)
		case time.Since(began) > m.Patience():
			if err := errors.Join(m.Kill(ctx), s.warn(ctx, "%s did not stop within %s, so it is killed", r.Name, m.Patience())); err != nil {
				return err
			}
		}
		select {
		case <-activity.GetWorkerStopChannel(ctx):
			// This worker may be the very one that is awaited, or be awaited by it.
			s.report(ctx, store.Info, r.Name+": the worker that was waiting for it is stopping too, so another takes over")
			return GiveUp(ctx, "its worker is stopping")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval(began)):
		}
	}
}
