package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	maxInlining = 8
	// innerInputs is the name under which a node keeps the inputs of the topology that stands for it.
	// They are kept like a capability, so get_property finds and checks them, but nothing can bind to it.
	innerInputs = "(inputs)"
)

// inline adds the nodes of a topology that stands for n, as n/inner. n itself then only waits for them.
func (t *tosca) inline(n *node, written *document.Value) {
	depth := 0
	for outer := n.tosca.outer; outer != nil; outer = outer.tosca.outer {
		if depth++; outer.definition.name == n.definition.name || depth == maxInlining {
			t.Errorf(n.at, "the topology that stands for %s holds itself, or nests deeper than the limit of %d levels", n.definition.name, maxInlining)
			t.Exhaust()
			return
		}
	}
	written = t.keys(written, "topology_template", topologySections()...)
	r := renamer{Report: t.Report, outer: n.name, templates: written.Get("node_templates")}
	topology := r.value(written, "")
	mappings := topology.Get("substitution_mappings")
	t.passInputs(n, topology.Get("inputs"), mappings.Get("properties"))

	templates := &document.Value{At: written.At, Kind: document.Map}
	for name, field := range topology.Get("node_templates").All() {
		field.Value = t.withOuterRequirements(n, r.name(name), field.Value, mappings.Get("requirements"))
		templates.Fields.Set(r.name(name), field)
	}
	defer func(own *document.Value) { t.relationshipTemplates = own }(t.relationshipTemplates)
	t.relationshipTemplates = topology.Get("relationship_templates")
	first := t.nodes.Len()
	inner := t.readNodes(document.Field{KeyAt: n.at, Value: templates}, n)

	// Whatever the node waits for, all that is inside it waits for too, at any depth.
	for _, name := range slices.Collect(t.nodes.Names())[first:] {
		for _, waited := range n.relationships {
			t.dependOn(t.nodes.Get(name), waited.target, waited.at)
		}
	}
	for _, part := range inner {
		t.dependOn(n, part, n.at)
	}
	t.mapAttributes(n, mappings.Get("attributes"), t.readOutputs(topology.Get("outputs")))
	for name, field := range t.mapCapabilities(n, mappings.Get("capabilities")).All() {
		own := n.tosca.written.Get("capabilities").Get(name).Get("properties")
		mapped := t.overlay(n.tosca.capabilities.Get(name), field.Value.Get("properties"))
		n.tosca.capabilities.Set(name, t.overlay(mapped, cmp.Or(own, mapped)))
	}
}

func (t *tosca) dependOn(n, target *node, at report.Position) {
	if t.Spend(at, len(target.name)) {
		r := &relationship{target: target, at: at}
		r.definition = t.find(relationshipType, dependsOnType, at)
		n.relationships = append(n.relationships, r)
	}
}

// passInputs feeds each input of the inner topology from the node's property that is mapped to it, or has its name.
func (t *tosca) passInputs(n *node, section, mappings *document.Value) {
	inputs := &definition{}
	inputs.properties = t.readInputs(section)
	given := &document.Value{Kind: document.Map}
	pass := func(property, input string) {
		if n.properties.Get(property) != nil && inputs.properties.Get(input) != nil {
			given.Fields.Set(input, document.Field{KeyAt: n.at, Value: callAt(n.at, getProperty, n.name, property)})
		}
	}
	for name := range n.properties.All() {
		// A property is an input of the topology even if that does not declare it.
		inputs.properties.Set(name, cmp.Or(inputs.properties.Get(name), &property{}))
		pass(name, name)
	}
	for name, field := range mappings.All() {
		mapping := cmp.Or(field.Value.Get("mapping"), field.Value)
		if c, isCall := asCall(mapping); isCall {
			mapping = c.argument
		}
		if len(mapping.Items) > 0 {
			mapping = mapping.Items[len(mapping.Items)-1]
		}
		pass(name, mapping.Text)
	}
	n.definition = n.definition.clone(n.at, t.Report)
	n.definition.capabilities.Set(innerInputs, &capability{definition: inputs})
	n.tosca.capabilities.Set(innerInputs, t.conform(given, inputs.properties, false, n.at, "input", n.subject().key("topology")))
}

// withOuterRequirements hands an inner template the targets of the requirements that are mapped to it.
func (t *tosca) withOuterRequirements(n *node, name string, template, mappings *document.Value) *document.Value {
	list := &document.Value{At: template.At, Kind: document.List}
	for outerName, field := range mappings.All() {
		to := cmp.Or(field.Value.Get("mapping"), field.Value).Items
		for _, r := range n.tosca.requirements {
			switch {
			case !t.Spend(r.at, 0) || len(to) != 2 || to[0].Text != name || r.requirement != outerName:
			case r.need != nil:
				n.tosca.cannotCreate("its requirement %q for a provider is mapped into the topology that stands for it: install that as a service of its own", r.name)
			default:
				list.Items = append(list.Items, mapOf(to[1].Text, &document.Value{At: r.at, Kind: document.String, Text: r.target.name}))
			}
		}
	}
	if len(list.Items) == 0 {
		return template
	}
	list.Items = append(list.Items, t.items(template.Get("requirements"), "requirements")...)
	return t.overlay(template, mapOf("requirements", list))
}

// renamer copies a topology so that it can stand among the nodes of another.
type renamer struct {
	*report.Report
	outer     string
	templates *document.Value
}

func (r renamer) name(inner string) string { return r.outer + "/" + inner }

// node renames v if it names one of the topology's nodes.
func (r renamer) node(v *document.Value) *document.Value {
	if !v.Is(document.String) || r.templates.Get(v.Text) == nil || !r.Spend(v.At, len(r.outer)) {
		return v
	}
	return &document.Value{At: v.At, Kind: document.String, Text: r.name(v.Text)}
}

// value copies v. place is the keys that lead to it, with * for a name or an index.
func (r renamer) value(v *document.Value, place string) *document.Value {
	if !r.Spend(v.At, len(v.Text)) {
		return v
	}
	switch place {
	case "/node_templates/*/copy", "/node_templates/*/requirements/*/*", "/node_templates/*/requirements/*/*/node":
		v = r.node(v)
	}
	copied := &document.Value{At: v.At, Kind: v.Kind, Text: v.Text, Written: v.Written}
	for _, item := range v.Items {
		copied.Items = append(copied.Items, r.value(item, place+"/*"))
	}
	for key, field := range v.All() {
		step := "*"
		if slices.Contains([]string{"node_templates", "substitution_mappings", "requirements", "node", "copy"}, key) && place != "/node_templates" && place != "/node_templates/*/requirements/*" {
			step = key
		}
		copied.Fields.Set(key, document.Field{KeyAt: field.KeyAt, Value: r.value(field.Value, place+"/"+step)})
	}
	if strings.HasPrefix(place, "/substitution_mappings/") && len(copied.Items) > 1 {
		copied.Items[0] = r.node(copied.Items[0])
	}
	if c, isCall := asCall(copied); isCall {
		return r.call(c)
	}
	return copied
}

func (r renamer) call(c call) *document.Value {
	switch {
	case c.function == getInput:
		steps := callAt(c.at, getProperty, r.outer, innerInputs).Get(getProperty)
		if steps.Items = append(steps.Items, c.argument.Items...); c.argument.Kind != document.List {
			steps.Items = append(steps.Items, c.argument)
		}
		c.function, c.argument = getProperty, steps
	case slices.Contains([]string{getProperty, plan.GetAttribute, getOperationOutput}, c.function) && len(c.argument.Items) > 0:
		c.argument.Items[0] = r.node(c.argument.Items[0])
	}
	return c.written()
}
