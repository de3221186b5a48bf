package activities

import (
	"maps"
	"reflect"
	"slices"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// Compare works out what must happen to each node for a deployment to get from its stored plan to a wanted one.
// It lists the wanted nodes in their order, and then those that go.
func (p *Planner) Compare(d store.Deployment, stored, wanted []plan.Node) ([]admission.Verdict, nodes.Findings) {
	c := comparison{
		before: p.layOut(d.ID, d.Incarnation, stored), after: p.layOut(d.ID, d.Incarnation, wanted),
		unsettled: d.Unsettled, verdicts: map[string]*admission.Verdict{}, claimed: map[string]bool{},
	}
	order := slices.Concat(wanted, slices.DeleteFunc(slices.Clone(stored), func(n plan.Node) bool { return c.after.has(n.Name) }))
	for _, node := range order {
		c.verdicts[node.Name] = c.judge(node.Name)
	}
	// A get_attribute may read a node that comes later, so consequences spread until there are no more.
	for spreading := true; spreading; {
		spreading = false
		for _, node := range order {
			spreading = c.follow(node) || spreading
		}
	}
	verdicts, steps := make([]admission.Verdict, len(order)), 0
	for i, node := range order {
		steps += c.weigh(c.verdicts[node.Name])
		verdicts[i] = *c.verdicts[node.Name]
	}
	if steps > maxSteps {
		c.Problemf("the change and its undoing would take %d steps, and the limit is %d: make it in several updates", steps, maxSteps)
	}
	return verdicts, c.Findings
}

type comparison struct {
	nodes.Findings
	before, after *layout
	unsettled     map[string]store.Action
	verdicts      map[string]*admission.Verdict
	// claimed holds the claims of the wanted nodes.
	claimed map[string]bool
}

func (l *layout) has(name string) bool {
	_, found := l.nodes[name]
	return found
}

// first drafts the instance that stands for all of a node's.
func (l *layout) first(name string) *draft { return l.draft(l.nodes[name], 0) }

// judge looks at one node on its own.
func (c *comparison) judge(name string) *admission.Verdict {
	v := &admission.Verdict{NodeChange: store.NodeChange{Node: name, Action: store.Keep, From: c.before.nodes[name].Instances, To: c.after.nodes[name].Instances}}
	if !c.after.has(name) {
		v.Action = store.Remove
		return v
	}
	now := c.after.first(name)
	for _, claim := range now.claims() {
		c.claimed[claim] = true
	}
	if !c.before.has(name) {
		v.Action = store.Add
		return v
	}
	was := c.before.first(name)
	if why := whyNotInPlace(was, now); why != "" {
		v.Action, v.Reason = store.Rebuild, why
	} else if c.unsettled[name] != "" {
		v.Action, v.Reason, v.Apply, v.Restarts = c.unsettled[name], "an earlier change left it unfinished", true, now.component != nil
	} else if !sameSettings(was.node, now.node) || len(was.steps()) < len(now.steps()) {
		v.Action = store.Modify
		v.Apply, v.Restarts = runsDifferently(was, now)
	}
	return v
}

// follow passes on to a node what happens to those that it stands on or reads, and reports whether that changed anything.
func (c *comparison) follow(node plan.Node) bool {
	v := c.verdicts[node.Name]
	if v.Action == store.Add || v.Fresh().Low == 0 && v.From > 0 {
		return false
	}
	earlier := *v
	if v.Action == store.Remove {
		was := c.before.first(node.Name)
		v.Early = slices.ContainsFunc(was.claims(), func(claim string) bool { return c.claimed[claim] }) ||
			slices.ContainsFunc(node.Needed(), func(other string) bool { return c.goesFirst(other) && was.standsOn(other) })
		return v.Early != earlier.Early
	}
	for _, target := range node.Needed() {
		if other := c.verdicts[target]; other != nil && target != node.Name && v.Action != store.Rebuild && (other.Action != store.Keep || other.From != other.To) {
			c.answer(v, c.after.first(node.Name), other)
		}
	}
	return *v != earlier
}

// goesFirst reports whether a node's present instances are removed before anything is built.
func (c *comparison) goesFirst(name string) bool {
	v := c.verdicts[name]
	return v != nil && (v.Action == store.Rebuild || v.Early)
}

// answer decides what a node does about the change of another.
func (c *comparison) answer(v *admission.Verdict, d *draft, other *admission.Verdict) {
	replaced, reads := other.Action == store.Rebuild, slices.Contains(d.node.Reads(), other.Node)
	reason := "it depends on " + other.Node + ", which changes"
	switch {
	case replaced && d.standsOn(other.Node):
		v.Action, v.Reason = store.Rebuild, "it stands on "+other.Node+", which is replaced"
	case len(d.stepsInPlace(true)) == 0:
	case reads:
		restarts := d.component != nil && slices.Contains(withoutConfiguration(d.node).Reads(), other.Node)
		v.Apply, v.Restarts = v.Apply || restarts, v.Restarts || restarts
		modify(v, reason)
	case d.component != nil && (nodes.IsPolicy(c.after.nodes[other.Node]) || d.connectsTo(other.Node) && (replaced || other.From != other.To)):
		modify(v, reason)
	}
}

func modify(v *admission.Verdict, reason string) {
	if v.Action == store.Keep {
		v.Action, v.Reason = store.Modify, reason
	}
}

// weigh completes a verdict, and returns how many steps it may take, there and back.
func (c *comparison) weigh(v *admission.Verdict) (steps int) {
	fresh := v.Fresh()
	if c.after.has(v.Node) && (v.Action != store.Keep || v.From < v.To) {
		now := c.after.first(v.Node)
		steps = len(now.steps()) * max(min(fresh.High, v.To)-fresh.Low, 0)
		if v.Action == store.Modify {
			steps += len(now.stepsInPlace(v.Apply)) * min(v.From, v.To)
		}
	}
	if v.From == 0 || v.Action != store.Rebuild && v.To >= v.From {
		return steps
	}
	was := c.before.first(v.Node)
	if was.node.Provides != nil && c.unsettled[v.Node] != store.Rebuild { // or else a failed change added it
		c.Problemf("node %s offers shares to other services, so an update cannot remove or replace it: uninstall the deployment and install it again", v.Node)
	}
	v.Destroys, v.Restarts = was.holdsData(), v.Restarts || v.Action == store.Rebuild && was.component != nil
	return steps + len(was.steps())*v.From
}

// whyNotInPlace returns "" if running instances of the one draft can be made into the other.
func whyNotInPlace(was, now *draft) string {
	switch {
	case len(was.steps())+len(now.steps()) == 0:
		return ""
	case was.node.Machine != now.node.Machine || was.node.PerMachine != now.node.PerMachine:
		return "it moves to another machine"
	case (was.component == nil) != (now.component == nil), was.component == nil && was.node.Type != now.node.Type:
		return "its type changes"
	case was.component == nil:
		if (was.hasOnceOnlySteps() || now.hasOnceOnlySteps()) && !reflect.DeepEqual(was.footing(), now.footing()) {
			return "what it made cannot be changed in place"
		}
		return ""
	case was.component.Name != now.component.Name:
		return "its component name changes"
	case (was.component.Config == nil) != (now.component.Config == nil):
		return "its type changes"
	case was.runsOn() != now.runsOn() || !slices.Equal(was.containers(), now.containers()):
		return "it moves to another runtime"
	case (was.hasOnceOnlySteps() || now.hasOnceOnlySteps()) && !reflect.DeepEqual(was.footing(), now.footing()):
		return "its streams, registrations, scripts or calls would change"
	}
	return ""
}

// sameSettings leaves out how many instances there are.
func sameSettings(was, now plan.Node) bool {
	was.Instances = now.Instances
	return reflect.DeepEqual(was.Plain(), now.Plain())
}

// runsDifferently reports whether a component's runtime has to be told, and whether it will replace the replicas.
func runsDifferently(was, now *draft) (apply, restarts bool) {
	if now.component == nil {
		return false, false
	}
	before, after := was.foreseen(), now.foreseen()
	before.PolicyScript, before.RemoveImage = after.PolicyScript, after.RemoveImage
	apply = !reflect.DeepEqual(before, after)
	before.Replicas = after.Replicas
	return apply, !reflect.DeepEqual(before, after)
}

// without returns a node that lacks some settings, wherever they were given.
func without(node plan.Node, settings ...string) plan.Node {
	strip := func(values map[string]any) map[string]any {
		values = maps.Clone(values)
		maps.DeleteFunc(values, func(name string, _ any) bool { return slices.Contains(settings, name) })
		return values
	}
	node.Properties, node.OperationInputs = strip(node.Properties), maps.Clone(node.OperationInputs)
	for operation, inputs := range node.OperationInputs {
		if node.Implementations[operation] == "" { // a script is given all of its inputs
			node.OperationInputs[operation] = strip(inputs)
		}
	}
	return node
}

func withoutConfiguration(node plan.Node) plan.Node { return without(node, "application_config") }
