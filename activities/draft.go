package activities

import (
	"slices"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// phase orders the steps of one instance, as Cloudify's lifecycle does.
type phase int

const (
	reserving    phase = iota // its shares of providers
	creating                  // the node's own create and configure
	linking                   // its relationships' preconfigure and postconfigure
	publishing                // a component's keys, which it reads as it starts
	starting                  // its start
	establishing              // its relationships' establish
	finishing                 // what the node itself must do after those
	offering                  // shares of itself
	phases
)

// layout is a whole deployment as handlers see it.
type layout struct {
	*Planner
	deploymentID string
	incarnation  string
	nodes        map[string]plan.Node
	// sought holds the nodes whose address some component looks up.
	sought map[string]bool
}

func (p *Planner) layOut(deploymentID, incarnation string, all []plan.Node) *layout {
	l := &layout{Planner: p, deploymentID: deploymentID, incarnation: incarnation, nodes: map[string]plan.Node{}, sought: map[string]bool{}}
	for _, node := range all {
		l.nodes[node.Name] = node
		for _, relationship := range node.Relationships {
			if relationship.Is(nodes.ConnectedToType) {
				l.sought[relationship.Target] = true
			}
		}
	}
	return l
}

// draft is what handlers make of one instance. They call no outside system, and
// see run-time functions unevaluated.
type draft struct {
	*layout
	nodes.Findings
	node     plan.Node
	instance store.Instance
	owner    runtime.Owner

	// component is set for a containerized node, and host too if it is known where that will run.
	component *nodes.Component
	host      runtime.Runtime

	relationship int
	byPhase      [phases][]Step
}

func (l *layout) draft(node plan.Node, number int) *draft {
	instance := store.Instance{Node: node.Name, Number: number}
	d := &draft{layout: l, node: node, instance: instance, owner: l.ownerOf(l.deploymentID, l.incarnation, instance)}
	if handle, found := nearest(l.known.nodeTypes, node.Type, node.Ancestors); found {
		handle(d)
		d.Add(nodes.CheckSecrets(node))
	}
	draftScripts(d)
	for i, relationship := range node.Relationships {
		if handle, found := nearest(l.known.relationships, relationship.Type, relationship.Ancestors); found {
			d.relationship = i
			handle(d, relationship)
		}
	}
	d.relationship = 0
	if d.component != nil {
		finishComponent(d)
	}
	draftNeeds(d)
	draftCalls(d)
	draftOffers(d)
	if node.Uncreatable != "" {
		d.cannotCreate(node.Uncreatable)
	} else if node.Is(nodes.PNFType) && len(d.steps()) == 0 {
		d.Warningf("it is a PNF, so it is taken to exist: nothing is created or checked")
	}
	return d
}

// add appends a step. One that a relationship's handler adds is told which relationship it serves.
func (d *draft) add(when phase, activity, pool, title string, args ...any) {
	d.addFor(d.relationship, when, activity, pool, title, args...)
}

// addFor appends a step that serves one of the node's relationships, needs or calls.
func (d *draft) addFor(index int, when phase, activity, pool, title string, args ...any) {
	step := newStep(activity, pool, d.instance, title, args...)
	step.Relationship = index
	d.byPhase[when] = append(d.byPhase[when], step)
}

// cannotCreate stops an install. It is no fault of the blueprint, which some other orchestrator may install.
func (d *draft) cannotCreate(reason string) {
	if d.equipped {
		d.Warningf("%s", reason)
	} else {
		d.Problemf("%s", reason)
	}
}

func (d *draft) steps() []Step { return slices.Concat(d.byPhase[:]...) }

// read decodes the draft's node, and keeps the findings.
func read[T any](d *draft, decode func(plan.Node) (T, nodes.Findings)) T {
	decoded, findings := decode(d.node)
	d.Add(findings)
	return decoded
}
