package blueprint

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

const maxOccurrences = 100

func (t *tosca) declareRequirements(d *definition, list *document.Value, owner *subject) {
	for name, field := range t.entries(list, owner.key("requirements")) {
		what := owner.part("requirement", name)
		r := *cmp.Or(d.requirements.Get(name), &requirement{least: 1, most: 1})
		r.at = field.KeyAt
		written, capabilityName := (*document.Value)(nil), field.Value
		if !capabilityName.Is(document.String) {
			written = t.keys(field.Value, what, "capability", "node", "relationship", "occurrences", "node_filter", "description")
			capabilityName = t.typeName(written, "capability", what)
		}
		r.node = t.narrowName(nodeType, r.node, t.typeName(written, "node", what), what)
		r.capability = t.narrowName(capabilityType, r.capability, capabilityName, what)
		t.checkCapabilityName(&r, capabilityName, what)
		r.provider = t.derives(capabilityType, r.capability, plan.ProviderCapability)
		r.least, r.most = t.readOccurrences(written.Get("occurrences"), r.least, r.most, what)
		r.filter = cmp.Or(written.Get("node_filter"), r.filter)
		// A tool declares many requirements that nothing meets, with relationships that it does not define.
		if relationship := written.Get("relationship"); !relationship.Empty() && (!r.at.Generated() || t.exists(relationshipType, textOf(relationship))) {
			r.relationship = t.refineRelationship(r.relationship, relationship, true, what)
		}
		if r.provider {
			t.addAllotment(d, r.at)
		}
		d.requirements.Set(name, &r)
	}
}

// checkCapabilityName makes sure that a requirement names a capability type, or a capability of its node type.
func (t *tosca) checkCapabilityName(r *requirement, written *document.Value, what *subject) {
	switch {
	case r.at.Generated() || t.exists(capabilityType, r.capability):
	case r.capability == "":
		t.Flawf(r.at, "%s needs a capability", what)
	case written != nil:
		for link := range t.lineage(nodeType, r.node) {
			declared := t.source(typeKey{nodeType, link}).Value.Get("capabilities").Get(r.capability)
			if name := cmp.Or(textOf(declared.Get("type")), textOf(declared)); name != "" {
				r.capability = t.fullName(capabilityType, name)
				return
			}
		}
		t.find(capabilityType, written.Text, written.At)
	}
}

// addAllotment gives an allotted type the property that steers homing.
func (t *tosca) addAllotment(d *definition, at report.Position) {
	if d.properties.Get("allotment") == nil {
		data := t.find(dataType, allotmentType, at)
		d.properties.Set("allotment", &property{data: data, toscaProperty: toscaProperty{strict: true, declaredType: allotmentType}})
	}
}

// narrowName returns the type that is written in place of a wider one, or else that one.
func (t *tosca) narrowName(c category, wider string, written *document.Value, what *subject) string {
	if written == nil {
		return wider
	}
	name := t.fullName(c, written.Text)
	if wider != anyCapability && !t.mayNarrow(c, name, wider) {
		t.Flawf(written.At, "%s asks for the %s %s, and %s does not derive from that", what, c, wider, name)
	}
	return name
}

// refineRelationship reads a relationship that is a type's name, or a map that may add operations to a type.
func (t *tosca) refineRelationship(d *definition, written *document.Value, declaring bool, owner *subject) *definition {
	what, name := owner.key("relationship"), written
	if !written.Is(document.String) {
		written = t.keys(written, what, "type", "description", "metadata", "properties", "attributes", "interfaces", "copy")
		name = t.typeName(written, "type", what)
	}
	if name != nil && (d == nil || d.name != t.fullName(relationshipType, name.Text)) {
		d = t.find(relationshipType, name.Text, name.At)
	}
	if d == nil {
		d = t.find(relationshipType, dependsOnType, report.Position{})
	}
	if written.Is(document.Map) {
		d = d.clone(written.At, t.Report)
		t.readInterfaces(relationshipType, d, written.Get("interfaces"), declaring, what)
		if declaring {
			t.refineProperties(d, written.Get("properties"), what)
		}
	}
	return d
}

// assignRequirements reads those that a node's template assigns, and adds those that its type insists on.
// The requirements named in elsewhere are met by another node.
func (t *tosca) assignRequirements(n *node, list, elsewhere *document.Value) {
	owner, counts := n.subject(), map[string]int{}
	for name, field := range t.entries(list, owner.key("requirements")) {
		declared := n.definition.requirements.Get(name)
		if declared == nil {
			if !n.definition.open {
				t.Flawf(field.KeyAt, "%s has no requirement %q%s", owner, name, cmp.Or(t.Hint(name, n.definition.requirements.Names()), ` (any node has "dependency")`))
			}
			declared = &requirement{most: unbounded}
		}
		if counts[name]++; counts[name]-1 == declared.most {
			t.Flawf(field.KeyAt, "%s is assigned more often than its occurrences allow (%d)", owner.part("requirement", name), declared.most)
		}
		t.assign(n, name, counts[name], *declared, field)
	}
	for name, declared := range n.definition.requirements.All() {
		least := declared.least
		switch {
		case elsewhere.Get(name) != nil, n.at.Generated() && !declared.provider:
			continue
		case least > maxOccurrences:
			t.Errorf(declared.at, "%s must occur more often than the limit of %d times", owner.part("requirement", name), maxOccurrences)
			continue
		case declared.provider:
			least = max(least, 1)
		}
		for count := counts[name] + 1; count <= least && t.Spend(n.at, len(name)); count++ {
			t.assign(n, name, count, *declared, document.Field{KeyAt: n.at})
		}
	}
}

// assign reads one occurrence of a requirement. wanted starts as the type declares it.
func (t *tosca) assign(n *node, name string, count int, wanted requirement, field document.Field) {
	what := n.subject().part("requirement", name)
	r := &relationship{at: field.KeyAt, binding: binding{name: name, requirement: name}}
	for i := count; i > 1 && (r.name == name || n.definition.requirements.Get(r.name) != nil || n.tosca.requirement(r.name) != nil); i++ {
		r.name = name + "_" + strconv.Itoa(i)
	}
	written, target := (*document.Value)(nil), field.Value
	if !target.Is(document.String) {
		written = t.keys(field.Value, what, "node", "capability", "relationship", "node_filter", "occurrences")
		target = t.typeName(written, "node", what)
	}
	if target != nil {
		r.at, r.target = target.At, t.nodes.Get(target.Text)
	}
	if target != nil && r.target == nil {
		hint := t.Hint(target.Text, t.nodes.Names())
		// The type of a provider may be defined only in its own package.
		if !t.exists(nodeType, t.fullName(nodeType, target.Text)) && (!wanted.provider || written == nil && !strings.Contains(target.Text, ".") || hint != "") {
			t.Flawf(target.At, "there is no node or node type %q%s", target.Text, cmp.Or(hint, t.typeHint(nodeType, target.Text)))
			return
		}
		wanted.node = t.narrowName(nodeType, wanted.node, target, what)
	}
	if capabilityName := t.typeName(written, "capability", what); capabilityName != nil {
		if t.exists(capabilityType, t.fullName(capabilityType, capabilityName.Text)) && (r.target == nil || r.target.definition.capabilities.Get(capabilityName.Text) == nil) {
			wanted.capability = t.narrowName(capabilityType, wanted.capability, capabilityName, what)
		} else {
			r.capability = capabilityName.Text
		}
	}
	filters := slices.Concat(t.readFilter(wanted.filter, what), t.readFilter(written.Get("node_filter"), what))
	t.readRelationship(n, r, wanted, written.Get("relationship"), what)
	switch {
	case wanted.provider:
		t.needProvider(n, r, wanted, filters, what)
	case r.target == nil && !t.pickSibling(n, r, wanted, filters, count <= wanted.least):
		return
	}
	if r.target != nil {
		t.bind(n, r, wanted, what)
		n.relationships = append(n.relationships, r)
	}
	n.tosca.addRequirement(r)
}

func (t *tosca) readRelationship(n *node, r *relationship, wanted requirement, written *document.Value, what *subject) {
	r.definition = wanted.relationship
	if r.definition == nil {
		r.definition = t.find(relationshipType, map[bool]string{true: allottedByType, false: dependsOnType}[wanted.provider], r.at)
	}
	if name := cmp.Or(textOf(written), textOf(written.Get("type"))); t.relationshipTemplates.Get(name) != nil {
		written = t.withCopy(t.relationshipTemplates, name)
	}
	if !written.Empty() {
		r.definition = t.refineRelationship(r.definition, written, false, what)
	}
	given := t.expect(written.Get("properties"), document.Map, what.key("properties"))
	r.properties = t.conform(given, r.definition.properties, r.definition.open, r.at, "property", what)
	t.settleOperations(n, &r.settings, r.definition, r.at, what)
}
