package blueprint

import (
	"cmp"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

func topologySections() []string {
	return []string{"description", "inputs", "node_templates", "relationship_templates", "outputs", "substitution_mappings", "groups", "policies", "workflows"}
}

func (t *tosca) readTopology(root *document.Value, b *Blueprint) {
	topology := t.keys(root.Get("topology_template"), "topology_template", topologySections()...)
	b.topology, b.description = topology, cmp.Or(b.description, description(topology))
	for _, section := range []string{"groups", "policies", "workflows"} {
		if field := topology.Field(section); field.Value != nil && field.Value.Fields.Len()+len(field.Value.Items) > 0 {
			t.Warnf(field.KeyAt, section+" are ignored: only the nodes' own lifecycles run")
		}
	}
	t.relationshipTemplates = t.expect(topology.Get("relationship_templates"), document.Map, "relationship_templates")
	b.inputs = t.readInputs(topology.Get("inputs"))
	b.outputs = t.readOutputs(topology.Get("outputs"))
	t.readNodes(topology.Field("node_templates"), nil)
	t.readSubstitution(topology.Field("substitution_mappings"), root.Get("metadata"), b)
	b.nodes = t.nodes
}

func (t *tosca) readInputs(section *document.Value) (inputs document.Table[*property]) {
	t.declare(&inputs, t.expect(section, document.Map, "inputs"), "input", nil)
	for name, p := range inputs.All() {
		if at := section.Field(name).KeyAt; at.Generated() && p.required && p.fallback == nil {
			t.Warnf(at, "input %q has no default, and is taken as optional in a generated package", name)
			p.required = false
		}
	}
	return inputs
}

func (t *tosca) readOutputs(section *document.Value) (outputs document.Table[output]) {
	for name, field := range t.expect(section, document.Map, "outputs").All() {
		what := &subject{kind: "output", name: name}
		if _, isCall := asCall(field.Value); isCall {
			outputs.Set(name, output{value: field.Value})
			continue
		}
		written := t.keys(field.Value, what, declarationKeys()...)
		if value := cmp.Or(written.Get("value"), written.Get("default")); value != nil {
			outputs.Set(name, output{description: description(written), value: value})
		} else {
			t.Flawf(field.KeyAt, "%s needs a value", what)
		}
	}
	return outputs
}
