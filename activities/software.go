package activities

import (
	"context"
	"errors"
	"slices"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// stage is some lifecycle operations of a node on a machine, with those that undo them.
type stage struct {
	phase               phase
	activity, title     string
	kind                string
	undoActivity        string
	undoTitle           string
	operations, undoing []string
}

func stages() []stage {
	return []stage{
		{creating, "InstallSoftware", "Install %s", "software", "DeleteSoftware", "Delete %s", []string{"precreate", "create", "configure"}, []string{"delete", "postdelete"}},
		{starting, "StartSoftware", "Start %s", "running software", "StopSoftware", "Stop %s", []string{"start", "poststart"}, []string{"prestop", "stop"}},
	}
}

func softwareDomain() domain {
	d := domain{steps: map[string]stepFunc{}, resources: map[string]resourceKind{}}
	for _, stage := range stages() {
		d.steps[stage.activity] = func(s *step, ctx context.Context) error { return s.runStage(ctx, stage) }
		d.resources[stage.kind] = resourceKind{stage.undoActivity, SSHPool, stage.undoTitle, func(s *step, ctx context.Context, r store.Resource) error {
			return s.undoStage(ctx, stage, r)
		}}
	}
	return d
}

// draftScripts serves a node of any type that has lifecycle scripts.
func draftScripts(d *draft) {
	for _, stage := range stages() {
		scripted := scriptedOf(d.node, slices.Concat(stage.operations, stage.undoing))
		for _, operation := range scripted {
			read(d, func(node plan.Node) (nodes.Script, nodes.Findings) { return nodes.DecodeScript(node, operation) })
		}
		if len(scripted) > 0 {
			d.add(stage.phase, stage.activity, d.sshPool(), stage.title, label(d.instance))
		}
	}
}

func scriptedOf(node plan.Node, operations []string) []string {
	return slices.DeleteFunc(slices.Clone(operations), func(operation string) bool { return node.Implementations[operation] == "" })
}

func (s *step) runStage(ctx context.Context, stage stage) error {
	node, err := s.node(ctx, s.instance.Node)
	if err != nil {
		return err
	}
	on, err := s.connectToHost(ctx, node)
	if err != nil {
		return err
	}
	if err := s.note(ctx, creation{kind: stage.kind, name: label(s.instance), target: clouds.TargetOn(on.machine.ID)}); err != nil {
		return err
	}
	for _, operation := range scriptedOf(node, stage.operations) {
		if err := on.operate(ctx, node, operation); err != nil {
			return err
		}
	}
	return nil
}

// undoStage goes on after a script that fails, since the next may still do some good.
func (s *step) undoStage(ctx context.Context, stage stage, r store.Resource) (failures error) {
	node, err := s.node(ctx, s.instance.Node)
	if err != nil {
		return err
	}
	machineID, _ := clouds.MachineOf(r.Target)
	for _, operation := range scriptedOf(node, stage.undoing) {
		on, err := s.connect(ctx, machineID)
		if err != nil {
			return err
		}
		if err = on.operate(ctx, node, operation); err != nil && !fault.IsPermanent(err) {
			return err
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// operate runs an operation's script, unless an earlier attempt is known to have done so.
func (on *session) operate(ctx context.Context, node plan.Node, operation string) error {
	script, findings := nodes.DecodeScript(node, operation)
	if err := findings.Err(); err != nil {
		return fault.Permanent(err)
	}
	_, err := once(ctx, on.step, "ran "+operation, func() (bool, error) {
		return true, on.run(ctx, operation, ssh.Script{Inline: script.Inline, Path: script.Path, Env: script.Env, Sudo: script.Sudo})
	})
	return err
}
