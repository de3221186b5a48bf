package blueprint

import (
	"slices"
	"strconv"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

const maxInstances = 10_000

// rehearse plans b with its inputs unknown, for the problems that this turns up.
func rehearse(b *Blueprint, r *report.Report) {
	e := newEvaluator(b, nil, r)
	for _, input := range b.inputs.All() {
		fallback := input.fallback
		if fallback != nil && input.origin != nil {
			fallback = conformer{Report: r, partial: true}.value(fallback, nil, input, input.origin)
		}
		if fallback != nil {
			e.evaluate(fallback, scope{undecided: true})
		}
	}
	e.plan()
}

func (e *evaluator) plan() *plan.Plan {
	p := &plan.Plan{Description: e.blueprint.description, Nodes: make([]plan.Node, 0, len(e.blueprint.ordered))}
	instances, total := map[*node]int{}, 0
	placements := map[*node]placement{}
	for _, n := range e.blueprint.ordered {
		e.current = n
		planned := e.node(n)
		placements[n] = e.place(n, &planned, placements[n.container])
		if n.container != nil {
			planned.Instances = min(planned.Instances*instances[n.container], maxInstances+1)
		}
		instances[n] = planned.Instances
		if total <= maxInstances && total+planned.Instances > maxInstances {
			e.Errorf(n.at, "with node %q the blueprint passes the limit of %d instances", n.name, maxInstances)
		}
		total += planned.Instances
		p.Nodes = append(p.Nodes, planned)
	}
	e.current = nil
	for name, out := range e.blueprint.outputs.All() {
		if p.Outputs == nil {
			p.Outputs = map[string]plan.Output{}
		}
		p.Outputs[name] = plan.Output{Description: out.description, Value: e.evaluate(out.value, scope{})}
	}
	e.keepReadOutputs(p)
	return p
}

func (e *evaluator) node(n *node) plan.Node {
	in := scope{self: n}
	planned := plan.Node{
		Name:            n.name,
		Instances:       e.instances(n),
		DependsOn:       []string{},
		Properties:      e.properties(n.settings, in, n.subject()),
		OperationInputs: e.operations(n.settings, in),
	}
	planned.Type, planned.Ancestors = e.lineage(n.definition, n.at)
	if n.definition != nil && !e.rehearsing() && (n.tosca == nil || n.definition.dcae) {
		e.warnOfMistypedResults(n.properties, planned.Properties, n.definition, "property", n.subject())
	}
	for _, relationship := range n.relationships {
		planned.DependsOn = append(planned.DependsOn, relationship.target.name)
		planned.Relationships = append(planned.Relationships, e.relationship(n, relationship))
	}
	if n.tosca != nil {
		e.addTOSCA(n, &planned)
	}
	slices.Sort(planned.DependsOn)
	planned.DependsOn = slices.Compact(planned.DependsOn)
	return planned
}

func (e *evaluator) relationship(source *node, r *relationship) plan.Relationship {
	in := r.scope(source)
	planned := plan.Relationship{Target: r.target.name}
	planned.Type, planned.Ancestors = e.lineage(r.definition, r.at)
	if properties := e.properties(r.settings, in, source.subject().part("requirement", r.name)); len(properties) > 0 {
		planned.Properties = properties
	}
	if r.operations.Len() > 0 {
		planned.OperationInputs = e.operations(r.settings, in)
	}
	return planned
}

func (e *evaluator) properties(s settings, in scope, owner *subject) map[string]any {
	if s.definition == nil || !s.definition.tosca {
		return e.fields(s.properties, in)
	}
	return e.typedFields(s.properties, s.definition.properties, in, "property", owner)
}

func (e *evaluator) lineage(d *definition, at report.Position) (name string, ancestors []string) {
	if d == nil {
		return "", nil
	}
	for _, ancestor := range d.ancestors {
		if e.Spend(at, len(ancestor)) {
			ancestors = append(ancestors, ancestor)
		}
	}
	return d.name, ancestors
}

func (e *evaluator) operations(s settings, in scope) map[string]map[string]any {
	operations := map[string]map[string]any{}
	for name, inputs := range s.operations.All() {
		operations[name] = e.fields(inputs, in)
	}
	return operations
}

// instances returns how many instances n has, in each container if it has one.
func (e *evaluator) instances(n *node) int {
	if n.instances == nil {
		return 1
	}
	value, known := e.known(n.instances, scope{self: n})
	if !known && e.standIn != nil {
		return 1
	} else if !known {
		return 0
	}
	if count := document.Convert(plan.Text(value), document.Integer); count != nil {
		if i, err := strconv.Atoi(count.Text); err == nil && 0 <= i && i <= maxInstances {
			return i
		}
	}
	e.Errorf(n.instances.At, "the number of instances of node %q must be an integer from 0 to %d", n.name, maxInstances)
	return 0
}
