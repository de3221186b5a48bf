package blueprint

import (
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/plan"
)

// operationOutput is a field of the reply to one call. requirement is "" unless the call is a relationship's.
type operationOutput struct {
	node, requirement, operation, field string
}

// attribute names the one that keeps the output, as in create.vni.
func (o operationOutput) attribute() string {
	return strings.TrimPrefix(o.requirement+"."+o.operation+"."+o.field, ".")
}

// operationOutput turns get_operation_output into get_attribute, of an attribute that keepReadOutputs makes the call set.
func (e *evaluator) operationOutput(c call, in scope) any {
	items := c.argument.Items
	if len(items) != 4 || slices.ContainsFunc(items, func(v *document.Value) bool { return !v.Is(document.String) }) {
		return e.failf(c.at, "%s takes a list of four names: a node, an interface, an operation and an output", c.function)
	}
	o := operationOutput{operation: items[2].Text, field: items[3].Text}
	var (
		n     *node
		calls []controllerCall
	)
	if items[0].Text == plan.Self && in.link != nil {
		n, calls, o.requirement = in.source, in.link.calls, in.link.name
	} else if n = e.findNode(c, items[0].Text, items[0], in); n != nil {
		calls = n.calls
	} else {
		return e.unknown()
	}
	// A node that cannot be created has its own report, and nothing will read its outputs.
	if n.tosca.uncreatable == "" && !slices.ContainsFunc(calls, func(made controllerCall) bool { return made.name == o.operation }) {
		owner := n.subject()
		if o.requirement != "" {
			owner = owner.part("requirement", o.requirement)
		}
		return e.failf(items[2].At, "%s: %s has no http operation %q", c.function, owner, o.operation)
	}
	o.node = n.name
	e.readOutputs = append(e.readOutputs, o)
	return e.attributeOf(n, []any{o.attribute()}, c, e.blueprint.nodes.Get(items[0].Text) == nil)
}

func (e *evaluator) keepReadOutputs(p *plan.Plan) {
	calls := map[operationOutput]*plan.Call{}
	for _, n := range p.Nodes {
		for i, c := range n.Calls {
			calls[operationOutput{node: n.Name, requirement: c.Requirement, operation: c.Operation}] = &n.Calls[i]
		}
	}
	for _, o := range e.readOutputs {
		c := calls[operationOutput{node: o.node, requirement: o.requirement, operation: o.operation}]
		if c == nil {
			continue
		}
		if c.Outputs == nil {
			c.Outputs = map[string]string{}
		}
		c.Outputs[o.attribute()] = o.field
	}
}
