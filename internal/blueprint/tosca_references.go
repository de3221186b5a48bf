package blueprint

import (
	"cmp"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/plan"
)

// address is where get_property or get_attribute leads.
type address struct {
	node *node
	// values holds the properties that the path starts in, which have the scope in. It is nil for a provider's.
	values   *document.Value
	declared document.Table[*property]
	in       scope
	path     []any
	steps    []*document.Value
	// part is set if the values are those of a capability or a relationship.
	part bool
	// capability names the one that the path starts in, if any.
	capability string
}

func (a address) name() string { return plan.Text(a.path[0]) }

func (a address) next() address {
	a.path, a.steps = a.path[1:], a.steps[1:]
	return a
}

func (a address) at(n *node) address {
	return address{node: n, values: n.properties, declared: n.definition.properties, in: scope{self: n}, path: a.path, steps: a.steps}
}

func (a address) atCapability(name string) address {
	a.values, a.part = cmp.Or(a.node.tosca.capabilities.Get(name), &document.Value{}), true
	a.capability, a.declared = name, a.node.definition.capabilities.Get(name).properties
	return a
}

// locate reads the arguments of get_property or get_attribute. It returns false if they cannot be had.
func (e *evaluator) locate(c call, in scope) (a address, known bool) {
	if len(c.argument.Items) < 2 {
		e.Errorf(c.at, "%s takes a list: a node, optionally a capability or a requirement, a name, and any further keys or indexes", c.function)
		return a, false
	}
	first := c.argument.Items[0]
	a.steps = c.argument.Items[1:]
	start, nameKnown := e.known(first, in)
	if a.path, known = e.path(c, a.steps, in); !known || !nameKnown {
		return a, false
	}
	var n *node
	switch name := plan.Text(start); {
	case name == "TARGET" && in.link != nil && in.link.need != nil:
		return address{node: in.source, path: append([]any{in.link.name}, a.path...)}, true
	case name == plan.Self && in.link != nil:
		if declared := in.link.definition.properties; c.function == getProperty || declared.Get(a.name()) != nil {
			return address{node: in.source, values: in.link.properties, declared: declared, in: in, path: a.path, steps: a.steps, part: true}, true
		}
		n = in.source // What a relationship's operations put out is kept with its source.
	case name == "HOST":
		n = e.host(c, cmp.Or(in.self, in.source), a.name(), in)
	default:
		n = e.findNode(c, name, first, in)
	}
	if n == nil {
		return a, false
	}
	return a.at(n).throughPart(), true
}

// throughPart follows a path that starts with the name of a capability or a requirement.
func (a address) throughPart() address {
	name, d := a.name(), a.node.definition
	r := a.node.tosca.requirement(name)
	switch {
	case r != nil && r.need != nil:
		return address{node: a.node, path: a.path}
	case len(a.path) < 2 || d.properties.Get(name) != nil || d.attributes.Get(name) != nil:
	case d.capabilities.Get(name) != nil:
		return a.next().atCapability(name)
	case r != nil:
		a = a.next().at(r.target)
		if c := r.target.definition.capabilities.Get(r.capability); c != nil && cmp.Or(c.properties.Get(a.name()), c.attributes.Get(a.name())) != nil {
			return a.atCapability(r.capability)
		}
	}
	return a
}

// host returns the nearest node under n that has something of that name.
func (e *evaluator) host(c call, n *node, name string, in scope) *node {
	for hops := 0; n != nil && hops < maxChain && e.Spend(c.at, len(n.relationships)); hops++ {
		i := slices.IndexFunc(n.relationships, func(r *relationship) bool { return r.definition.is(hostedOnType) })
		if i < 0 {
			break
		}
		n = n.relationships[i].target
		if e.hasAttribute(c, n, name) || n.definition.capabilities.Get(name) != nil {
			return n
		}
	}
	if !in.undecided {
		e.Errorf(c.at, "%s: no node that this one is hosted on has %q", c.function, name)
	}
	return nil
}

func (e *evaluator) toscaProperty(c call, in scope) (*document.Value, scope) {
	a, known := e.locate(c, in)
	if !known {
		return nil, in
	}
	if a.values == nil { // No provider is known before the install.
		c.function = plan.GetAttribute
		return c.written(), in
	}
	return e.valueAt(c, a)
}

func (e *evaluator) valueAt(c call, a address) (*document.Value, scope) {
	name := a.name()
	value, p := a.values.Get(name), a.declared.Get(name)
	if value == nil && p == nil {
		if !a.node.definition.open {
			owner := a.node.subject()
			if a.capability != "" && a.capability != innerInputs {
				owner = owner.part("capability", a.capability)
			}
			e.Errorf(a.steps[0].At, "%s: %s has no property %s", c.function, owner, e.unknownName(name, a.steps[0], a.declared.Names()))
		}
		return nil, a.in
	}
	// A property or a field that is declared and not set is null.
	for len(a.path) > 1 && p != nil && p.data != nil && p.data.properties.Get(plan.Text(a.path[1])) != nil {
		entered := len(e.active)
		if value != nil {
			if value, a.in = e.follow(value, a.in); value == nil {
				e.release(entered)
				return nil, a.in
			}
		}
		e.release(entered)
		if _, isCall := asCall(cmp.Or(value, &document.Value{})); isCall {
			break
		}
		a = a.next()
		value, p = value.Get(a.name()), p.data.properties.Get(a.name())
	}
	if value.Empty() {
		return document.FromPlain(nil), a.in
	}
	return e.descend(value, a.in, a.path[1:], a.steps[1:], a.node.subject().part("property", name))
}

func (e *evaluator) toscaAttribute(c call, in scope) any {
	a, known := e.locate(c, in)
	if !known {
		return e.unknown()
	}
	if a.part {
		// No operation sets the attributes of a capability, so they are known now, as properties are.
		if of := a.node.definition.capabilities.Get(a.capability); of != nil && of.attributes.Get(a.name()) != nil && a.values.Get(a.name()) == nil {
			a.values, a.declared = a.node.tosca.capabilityAttributes.Get(a.capability), of.attributes
		}
		defer e.release(len(e.active))
		if !e.enter(reference{call: c.argument, scope: in, name: c.label()}) {
			return e.unknown()
		}
		if value, where := e.valueAt(c, a); value != nil {
			return e.evaluate(value, where)
		}
		return e.unknown()
	}
	if d := a.node.definition; a.values != nil && !d.dcae && !d.open && !e.hasAttribute(c, a.node, a.name()) {
		names := slices.Values(slices.Concat(slices.Collect(d.attributes.Names()), slices.Collect(d.properties.Names()), slices.Collect(d.requirements.Names())))
		return e.failf(a.steps[0].At, "get_attribute: node %q has no attribute %s", a.node.name, e.unknownName(a.name(), a.steps[0], names))
	}
	return e.attributeOf(a.node, a.path, c, e.blueprint.nodes.Get(c.argument.Items[0].Text) == nil)
}

// hasAttribute also counts properties, and what operations put out.
func (e *evaluator) hasAttribute(c call, n *node, name string) bool {
	d := n.definition
	if d.attributes.Get(name) != nil || d.properties.Get(name) != nil || n.tosca.attributes.Get(name) != nil {
		return true
	}
	// This pays for the search, and for the hint that follows if it fails.
	if !e.Spend(c.at, len(n.tosca.requirements)+d.attributes.Len()+d.properties.Len()+d.requirements.Len()) {
		return true
	}
	putsOut := func(made controllerCall) bool { return made.outputs.Get(name) != "" }
	return slices.ContainsFunc(n.calls, putsOut) ||
		slices.ContainsFunc(n.tosca.requirements, func(r *relationship) bool { return slices.ContainsFunc(r.calls, putsOut) })
}
