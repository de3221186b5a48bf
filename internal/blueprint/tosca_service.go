package blueprint

import (
	"cmp"
	"iter"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// readSubstitution adds the node that stands for the whole service, if the
// type that the topology offers itself as gives that node anything to do.
func (t *tosca) readSubstitution(section document.Field, metadata *document.Value, b *Blueprint) {
	what := &subject{kind: "section", name: "substitution_mappings"}
	written := t.keys(section.Value, what, "node_type", "properties", "attributes", "capabilities", "requirements", "interfaces", "substitution_filter")
	if written == nil {
		return
	}
	name := t.name(written, "node_type", section.KeyAt, what)
	// SDC's type for a service repeats every part of every node, and never makes it a provider.
	if name == nil || name.At.Generated() && !t.provides(t.fullName(nodeType, name.Text)) {
		return
	}
	n := &node{name: serviceNode, index: t.nodes.Len(), at: section.KeyAt, tosca: &template{written: written}}
	n.definition = t.find(nodeType, name.Text, name.At)
	n.tosca.model = plan.Model{UUID: textOf(metadata.Get("UUID")), InvariantUUID: textOf(metadata.Get("invariantUUID")), Name: textOf(metadata.Get("name"))}
	for _, inner := range t.nodes.All() {
		for _, r := range inner.tosca.requirements {
			if r.need != nil && r.target == nil {
				t.refuseProviderCycle(n.definition.name, r.need.ProviderType, r.at)
			}
		}
	}
	capabilities := t.mapCapabilities(n, written.Get("capabilities"))
	mapped := t.mapRequirements(n, written.Get("requirements"))
	if !actsAsNode(n.definition, mapped) {
		return
	}
	t.fill(n, t.mapProperties(n, written.Get("properties"), b), capabilities, nil)
	t.mapAttributes(n, written.Get("attributes"), b.outputs)
	t.assignRequirements(n, nil, mapped)
	for _, inner := range t.nodes.All() {
		t.dependOn(n, inner, n.at)
	}
	t.nodes.Set(n.name, n)
}

func actsAsNode(d *definition, mapped *document.Value) bool {
	for _, c := range d.capabilities.All() {
		if c.is(plan.ProviderCapability) {
			return true
		}
	}
	for name, r := range d.requirements.All() {
		if r.provider && mapped.Get(name) == nil {
			return true
		}
	}
	for _, o := range d.operations.All() {
		if o.script != "" {
			return true
		}
	}
	return false
}

// mapProperties feeds each property from its mapping or else from the input of its name, which need not be declared.
func (t *tosca) mapProperties(n *node, section *document.Value, b *Blueprint) *document.Value {
	given := &document.Value{Kind: document.Map}
	for name, field := range t.expect(section, document.Map, "the mapped properties").All() {
		mapping := cmp.Or(field.Value.Get("mapping"), field.Value)
		switch to := mapping.Items; {
		case len(to) == 1 && (b.inputs.Get(to[0].Text) != nil || notAList(n, name)):
			field.Value = callAt(to[0].At, getInput, to[0].Text)
		case len(to) == 2 && t.nodes.Get(to[0].Text) != nil:
			field.Value = callAt(to[0].At, getProperty, to[0].Text, to[1].Text)
		case mapping.Is(document.String) && b.inputs.Get(mapping.Text) != nil:
			field.Value = callAt(mapping.At, getInput, mapping.Text)
		case mapping.Get("value") != nil && isDeclaration(mapping):
			field.Value = mapping.Get("value")
		}
		given.Fields.Set(name, field)
	}
	for name, p := range n.definition.properties.All() {
		if given.Get(name) != nil {
			continue
		}
		if b.inputs.Get(name) == nil {
			b.inputs.Set(name, p)
		}
		given.Fields.Set(name, document.Field{KeyAt: n.at, Value: callAt(n.at, getInput, name)})
	}
	return given
}

func notAList(n *node, name string) bool {
	p := n.definition.properties.Get(name)
	return p != nil && !p.admits(document.List)
}

func (t *tosca) mapAttributes(n *node, section *document.Value, outputs document.Table[output]) {
	set := func(name string, value *document.Value) {
		n.tosca.attributes.Fields.Set(name, document.Field{KeyAt: value.At, Value: value})
	}
	for name, out := range outputs.All() {
		set(name, out.value)
	}
	for name, field := range t.expect(section, document.Map, "the mapped attributes").All() {
		mapping := cmp.Or(field.Value.Get("mapping"), field.Value)
		if len(mapping.Items) == 1 {
			mapping = mapping.Items[0]
		}
		_, isCall := asCall(mapping)
		switch out := outputs.Get(mapping.Text); {
		case isCall:
			set(name, mapping)
		case len(mapping.Items) > 1:
			set(name, call{at: mapping.At, function: plan.GetAttribute, argument: mapping}.written())
		case out.value != nil:
			set(name, out.value)
		default:
			t.Flawf(mapping.At, "the mapped attribute %q must name an output, or be [node, attribute]%s", name, t.Hint(mapping.Text, outputs.Names()))
		}
	}
}

// mapCapabilities returns the service's capabilities as a template would assign them.
func (t *tosca) mapCapabilities(n *node, section *document.Value) *document.Value {
	assigned := &document.Value{Kind: document.Map}
	for name, field := range t.expect(section, document.Map, "the mapped capabilities").All() {
		outer := n.definition.capabilities.Get(name)
		if outer == nil {
			t.unmappable(n, "capability", name, field.KeyAt, n.definition.capabilities.Names())
			continue
		}
		properties := &document.Value{At: field.KeyAt, Kind: document.Map}
		if field.Value.Get("properties") == nil || field.Value.Get("mapping") != nil {
			inner, part := mappedPart(t, field.Value, "capability", func(d *definition) document.Table[*capability] { return d.capabilities })
			if inner == nil {
				continue
			}
			for property := range inner.tosca.capabilities.Get(part).All() {
				if outer.properties.Get(property) != nil {
					properties.Fields.Set(property, document.Field{KeyAt: field.KeyAt, Value: callAt(field.KeyAt, getProperty, inner.name, part, property)})
				}
			}
			// The service makes the offer now. Were the node to make it too, its capacity would count twice.
			if outer.is(plan.ProviderCapability) && t.taken[nodePart{inner, part}] > 0 {
				t.Flawf(field.KeyAt, "%s cannot be both mapped to the service and used by a node of the template", inner.subject().part("capability", part))
			} else if outer.is(plan.ProviderCapability) {
				inner.tosca.offers.Set(part, false)
			}
		}
		assignment := mapOf("properties", t.overlay(properties, cmp.Or(field.Value.Get("properties"), properties)))
		assigned.Fields.Set(name, document.Field{KeyAt: field.KeyAt, Value: assignment})
	}
	return assigned
}

// mapRequirements returns the requirements that are not the service node's to meet: those that
// a node inside has taken over, and all that are not for a provider.
func (t *tosca) mapRequirements(n *node, section *document.Value) *document.Value {
	elsewhere := &document.Value{Kind: document.Map}
	for name, field := range t.entriesOrMap(section, &subject{kind: "section", name: "requirements"}) {
		if n.definition.requirements.Get(name) == nil {
			t.unmappable(n, "requirement", name, field.KeyAt, n.definition.requirements.Names())
		}
		mappedPart(t, field.Value, "requirement", func(d *definition) document.Table[*requirement] { return d.requirements })
		elsewhere.Fields.Set(name, field)
	}
	for name, r := range n.definition.requirements.All() {
		if !r.provider || t.neededInside(r) {
			elsewhere.Fields.Set(name, document.Field{Value: document.FromPlain(nil)})
		}
	}
	return elsewhere
}

// neededInside reports whether a node of the topology already asks for what the service's type does.
func (t *tosca) neededInside(wanted *requirement) bool {
	for _, inner := range t.nodes.All() {
		if !t.Spend(wanted.at, len(inner.tosca.requirements)) {
			break
		}
		for _, r := range inner.tosca.requirements {
			if r.need != nil && r.target == nil && r.need.Capability == wanted.capability && r.need.ProviderType == wanted.node {
				return true
			}
		}
	}
	return false
}

func (t *tosca) unmappable(n *node, noun, name string, at report.Position, known iter.Seq[string]) {
	if !n.definition.open {
		t.Flawf(at, "node type %q has no %s %q%s", n.definition.name, noun, name, t.Hint(name, known))
	}
}

// mappedPart reads [node, name]. It returns nil after a problem.
func mappedPart[T any](t *tosca, written *document.Value, noun string, parts func(*definition) document.Table[*T]) (*node, string) {
	to := cmp.Or(written.Get("mapping"), written).Items
	if len(to) != 2 {
		t.Flawf(written.At, "a %s is mapped to [node, %s]", noun, noun)
		return nil, ""
	}
	inner := t.nodes.Get(to[0].Text)
	if inner == nil {
		t.Flawf(to[0].At, "there is no node %q%s", to[0].Text, t.Hint(to[0].Text, t.nodes.Names()))
		return nil, ""
	}
	if declared := parts(inner.definition); declared.Get(to[1].Text) == nil {
		t.unmappable(inner, noun, to[1].Text, to[1].At, declared.Names())
		return nil, ""
	}
	return inner, to[1].Text
}
