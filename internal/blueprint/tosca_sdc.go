package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/plan"
)

// SDC marks an allotted resource by its category, and names the provider by
// these properties of the components inside it.
const (
	providerUUID      = "providing_service_uuid"
	providerInvariant = "providing_service_invariant_uuid"
	providerName      = "providing_service_name"
	// sdcNeed names the need of a node that has no component to name it after.
	sdcNeed = "provider_service"
)

func isSDCAllotted(template *document.Value) bool {
	return strings.EqualFold(strings.TrimSpace(textOf(template.Get("metadata").Get("category"))), "Allotted Resource")
}

func (t *tosca) addSDCNeeds(n *node) {
	hasNeed := func(r *relationship) bool { return r.need != nil }
	if !isSDCAllotted(n.tosca.written) || slices.ContainsFunc(n.tosca.requirements, hasNeed) {
		return
	}
	// What is written counts even where the type fails to declare it.
	outer := func(name string) *document.Value {
		return cmp.Or(n.tosca.written.Get("properties").Get(name), n.properties.Get(name))
	}
	add := func(name string, value func(string) *document.Value) {
		wanted := &need{Need: plan.Need{Name: name}, uuid: value(providerUUID), invariant: value(providerInvariant), modelName: value(providerName)}
		n.tosca.addRequirement(&relationship{at: n.at, binding: binding{name: name, need: wanted}})
	}
	topology := t.substitutes[n.definition.name]
	for name, field := range topology.Get("node_templates").All() {
		properties := field.Value.Get("properties")
		if !t.Spend(n.at, len(name)) || !isSDCAllotted(field.Value) && properties.Get(providerUUID) == nil && properties.Get(providerInvariant) == nil {
			continue
		}
		t.warnOfUnsetProperties(name, field)
		add(name, func(property string) *document.Value {
			return cmp.Or(t.passedDown(properties.Get(property), topology, outer), outer(property))
		})
	}
	if !slices.ContainsFunc(n.tosca.requirements, hasNeed) {
		add(sdcNeed, outer)
	}
}

// passedDown returns a component's value, or what the node around it gives for the input that the value reads.
func (t *tosca) passedDown(v, topology *document.Value, outer func(string) *document.Value) *document.Value {
	if v.Empty() {
		return nil
	}
	c, isCall := asCall(v)
	if !isCall {
		return v
	}
	if c.function == spacedGetInput {
		t.Flawf(c.at, "%q should be written %s", c.function, getInput)
	} else if c.function != getInput {
		t.Flawf(c.at, "%s cannot name a provider: only get_input can", c.function)
		return nil
	}
	name := c.argument.Text
	if len(c.argument.Items) == 1 {
		name = c.argument.Items[0].Text
	}
	return cmp.Or(outer(name), topology.Get("inputs").Get(name).Get("default"))
}

// warnOfUnsetProperties looks at a component, which is otherwise not checked as it is never created.
func (t *tosca) warnOfUnsetProperties(name string, component document.Field) {
	typeName := t.fullName(nodeType, textOf(component.Value.Get("type")))
	for property, declared := range t.source(typeKey{nodeType, typeName}).Value.Get("properties").All() {
		if textOf(declared.Value.Get("required")) != "false" && declared.Value.Get("default") == nil && component.Value.Get("properties").Get(property) == nil {
			t.Warnf(component.KeyAt, "the allotted component %q leaves its required property %q unset", name, property)
		}
	}
}
