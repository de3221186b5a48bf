package activities

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// NextLeg is meant to run as a local activity. It takes the id of an update,
// a rollback or a heal, and a Walked. It returns the Leg that comes next.
const NextLeg = "NextLeg"

// Leg is one stage of a change, as its workflow sees it.
type Leg struct {
	// Stage is empty once the operation is over. Its Outline then holds only the Cause, if it failed.
	Stage   string  `json:"stage,omitempty"`
	Gait    Gait    `json:"gait,omitempty"`
	Outline Outline `json:"outline"`
	// Delay outlasts the calls of earlier legs that were never answered, which would otherwise land on top of this one's.
	Delay time.Duration `json:"delay,omitempty"`
}

// Gait says how a Leg is walked.
type Gait string

const (
	// Build stops at the first failure, and when it is cancelled.
	Build Gait = "build"
	// Remove does all that it can, and ignores cancellation.
	Remove Gait = "remove"
	// Restore does all that it can, but yields to an uninstall.
	Restore Gait = "restore"
)

// Walked is how the last Leg went. It is zero as a workflow starts.
type Walked struct {
	Stage string `json:"stage,omitempty"`
	Setback
}

func (a *Activities) registerChanges(register func(name string, run any)) {
	register(NextLeg, a.nextLeg)
}

func (a *Activities) nextLeg(ctx context.Context, operationID string, walked Walked) (Leg, error) {
	failure, err := a.explain(ctx, operationID, walked.Setback)
	if err != nil {
		return Leg{}, err
	}
	// A stage with nothing to do is passed here, and costs the history nothing.
	for stage := store.Stage(walked.Stage); ; failure = "" {
		o, err := a.store.Advance(ctx, operationID, stage, failure)
		if err != nil || o.Status != store.Processing {
			return Leg{Outline: Outline{Cause: outcome(ctx, o).Cause}}, err
		}
		leg, err := a.leg(ctx, o)
		if err != nil || slices.ContainsFunc(leg.Outline.Tasks, func(task Task) bool { return len(task.Steps) > 0 }) {
			return leg, err
		}
		stage = o.Stage
	}
}

func (a *Activities) leg(ctx context.Context, o store.Operation) (leg Leg, err error) {
	leg.Stage = string(o.Stage)
	if o.MayRemove() {
		leg.Gait = Remove
		leg.Outline, err = a.undoOutline(ctx, o)
	}
	if o.Stage == store.Clearing { // once the change is doomed, whatever else is removed is lost for nothing
		leg.Gait, leg.Outline.Timeout = Build, max(leg.Outline.Timeout, a.settings.InstallTimeout)
	}
	if !o.MayCreate() {
		return leg, err
	}
	t, err := a.store.Transition(ctx, o.ID)
	if errors.Is(err, store.ErrNotFound) {
		return leg, nil // another run of the workflow has just ended it
	} else if err != nil {
		return leg, err
	}
	side := t.To
	if leg.Gait = Build; o.Stage == store.Restoring {
		leg.Gait, side = Restore, t.From
	}
	resources, err := a.store.Resources(ctx, o.Incarnation)
	listed := map[store.Instance]bool{}
	for _, r := range resources {
		leg.Delay = max(leg.Delay, time.Until(r.InFlightUntil))
		listed[r.Instance] = listed[r.Instance] || r.Kind == catalogEntryKind && r.Name == r.Node
	}
	leg.Outline = Outline{Tasks: a.revise(o, t, side, listed), Timeout: a.settings.InstallTimeout, Attempts: a.settings.Attempts}
	return leg, err
}

// revise lays out the tasks that put one side of a transition in place. listed holds the components that have an entry in the catalog.
func (a *Activities) revise(o store.Operation, t store.Transition, side store.Side, listed map[store.Instance]bool) []Task {
	l := a.layOut(o.DeploymentID, o.Incarnation, side.Nodes)
	changes := make(map[string]store.NodeChange, len(t.Changes))
	for _, change := range t.Changes {
		changes[change.Node] = change
	}
	stale := newlyRead(t, side, changes)
	tasks := graph(side.Nodes, func(node plan.Node, instance store.Instance) []Step {
		switch change := changes[node.Name]; {
		case change.Fresh().Covers(instance):
			return l.draft(node, instance.Number).steps()
		case change.Action == store.Modify && instance.Number < min(change.From, change.To), stale[node.Name]:
			l.sought[node.Name] = l.sought[node.Name] || listed[instance] // an entry outlasts the last connection to it
			return l.draft(node, instance.Number).stepsInPlace(change.Apply)
		}
		return nil
	})
	if !t.Reregister || admission.IsOwn(o.DeploymentID) {
		return tasks
	}
	// Inventory takes no service of a deactivated type, which the old one may be by now. So it learns
	// of the new one only when nothing else can fail, and in a heal or on the way back it waits for nothing.
	last := Task{Steps: []Step{newStep(reviseInInventory, WorkflowPool, store.Instance{}, "Bring %s up to date in Inventory", o.DeploymentID)}}
	if o.Stage == store.Building && o.Kind != store.Heal {
		for i := range tasks {
			last.After = append(last.After, i)
		}
	}
	return append(tasks, last)
}

// newlyRead returns the policy nodes that get a new reader. What they fetched at their own install is too old for it.
func newlyRead(t store.Transition, side store.Side, changes map[string]store.NodeChange) map[string]bool {
	from, to, whole := &plan.Plan{Nodes: t.From.Nodes}, &plan.Plan{Nodes: t.To.Nodes}, &plan.Plan{Nodes: side.Nodes}
	stale := map[string]bool{}
	for name, change := range changes {
		reader, _ := whole.Node(name)
		before, _ := from.Node(name)
		after, _ := to.Node(name)
		fresh := change.Fresh()
		for _, target := range reader.DependsOn {
			known := slices.Contains(before.DependsOn, target) && slices.Contains(after.DependsOn, target)
			if node, _ := whole.Node(target); nodes.IsPolicy(node) && (fresh.Low < fresh.High || !known) {
				stale[target] = true
			}
		}
	}
	return stale
}

// inPlace maps each step that can be taken again, on an instance that is running, to the one that does so.
// Any other step is taken once in an instance's life.
func inPlace(activity string) (again string, possible bool) {
	switch activity {
	case fetchPolicy, fetchPolicies, registerComponent:
		return activity, true
	case publishConfiguration, publishFirstConfiguration:
		return republishConfiguration, true
	case startComponent:
		return applyComponent, true
	}
	return "", false
}

// stepsInPlace lists the steps that change a running instance. Unless apply is set, they leave its runtime alone.
func (d *draft) stepsInPlace(apply bool) (steps []Step) {
	for _, step := range d.steps() {
		again, possible := inPlace(step.Activity)
		if !possible || again == applyComponent && !apply || slices.ContainsFunc(steps, func(s Step) bool { return s.Activity == again }) {
			continue
		}
		if step.Activity = again; again == applyComponent {
			step = newStep(again, step.Pool, d.instance, "Bring %s up to date", d.node.Name)
		}
		steps = append(steps, step)
	}
	return steps
}
