package blueprint

import (
	"fmt"
	"iter"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

// targetCapability returns the name of the capability by which target could meet a requirement.
func targetCapability(source, target *node, r *relationship, wanted requirement) (name string, found bool) {
	// A mere dependency may be given a relationship that is for a capability of its own.
	if wanted.capability == anyCapability && (r.capability != "" || len(r.definition.validTypes) > 0) {
		wanted.capability = ""
	}
	valid := r.definition.validTypes
	if r.definition.name == dependsOnType {
		valid = nil
	}
	for name, c := range target.definition.capabilities.All() {
		if (r.capability == "" || r.capability == name) && c.fits(name, wanted.capability, source.definition) && c.isAny(valid) {
			return name, true
		}
	}
	return "", target.definition.open
}

// bind checks that the target can meet the requirement.
func (t *tosca) bind(n *node, r *relationship, wanted requirement, what *subject) {
	target := r.target.definition
	if wanted.node != "" && !target.isAny([]string{wanted.node}) {
		t.Flawf(r.at, "%s asks for a node of type %s, but %q is of type %s", what, wanted.node, r.target.name, target.name)
		return
	}
	name, found := targetCapability(n, r.target, r, wanted)
	if !found {
		t.Flawf(r.at, "node %q cannot meet %s: %s", r.target.name, what, t.whyNot(n, r, wanted))
		return
	}
	r.capability = name
	part := nodePart{r.target, name}
	t.taken[part]++
	if c := target.capabilities.Get(name); c != nil && t.taken[part]-1 == c.most {
		t.Flawf(r.at, "%s has more relationships than its occurrences allow (%d)", r.target.subject().part("capability", name), c.most)
	}
}

func (t *tosca) whyNot(n *node, r *relationship, wanted requirement) string {
	capabilities := r.target.definition.capabilities
	if r.capability != "" && capabilities.Get(r.capability) == nil {
		return fmt.Sprintf("it has no capability %q%s", r.capability, t.Hint(r.capability, capabilities.Names()))
	}
	for name, c := range capabilities.All() {
		switch {
		case r.capability != "" && r.capability != name, r.capability == "" && !c.is(wanted.capability):
		case !n.definition.isAny(c.validTypes):
			return fmt.Sprintf("the valid_source_types of its capability %q (%s) do not cover %s", name, strings.Join(c.validTypes, ", "), n.definition.name)
		case !c.isAny(r.definition.validTypes):
			return fmt.Sprintf("the valid_target_types of %s (%s) do not cover its capability %q", r.definition.name, strings.Join(r.definition.validTypes, ", "), name)
		}
	}
	return "it has no fitting capability of type " + wanted.capability
}

// pickSibling gives a dangling requirement its target, if exactly one node of the template fits.
func (t *tosca) pickSibling(n *node, r *relationship, wanted requirement, filters []filter, mandatory bool) bool {
	var fitting []*node
	for _, other := range t.nodes.All() {
		if other == n || other.tosca.outer != n.tosca.outer || wanted.node != "" && !other.definition.is(wanted.node) {
			continue
		}
		if !t.Spend(r.at, 0) || len(fitting) > 1 {
			break
		}
		if _, found := targetCapability(n, other, r, wanted); found && t.passes(other, filters) {
			fitting = append(fitting, other)
		}
	}
	if len(fitting) == 1 {
		r.target = fitting[0]
		return true
	}
	reason := "no node of the template meets"
	if len(fitting) > 1 {
		reason = "several nodes of the template meet"
	}
	if mandatory {
		n.tosca.cannotCreate("%s its requirement %q: name the target", reason, r.name)
	} else {
		t.Warnf(r.at, "%s %s, so it is left out (name the target)", reason, n.subject().part("requirement", r.name))
	}
	return false
}

// passes holds a node to a filter. The graph cannot wait for inputs, so a value that is a function does not pass.
func (t *tosca) passes(n *node, filters []filter) bool {
	for _, f := range filters {
		value, declared := n.properties.Get(f.property), n.definition.properties.Get(f.property)
		if f.capability != "" {
			value = nil
			for name, c := range n.definition.capabilities.All() {
				if value == nil && (name == f.capability || c.is(f.capability)) {
					value, declared = n.tosca.capabilities.Get(name).Get(f.property), c.properties.Get(f.property)
				}
			}
		}
		if value == nil || !t.Spend(f.argument.At, len(value.Text)+len(f.argument.Text)*patternStepBytes) {
			return false
		}
		if _, isCall := asCall(value); isCall {
			return false
		}
		var typeName string
		if declared != nil && declared.typeName == "version" { // Its spelling would pass for a number.
			typeName = declared.typeName
		}
		if rule, err := newTOSCAConstraint(typeName, f.operator, f.argument); err != nil || !t.Spend(f.argument.At, rule.cost(value)) || !rule.holds(value) {
			return false
		}
	}
	return true
}

func (t *tosca) readFilter(written *document.Value, owner *subject) []filter {
	what := owner.key("node_filter")
	written = t.keys(written, what, "properties", "capabilities")
	filters := t.readClauses("", written.Get("properties"), what)
	for name, field := range t.entriesOrMap(written.Get("capabilities"), what) {
		properties := t.keys(field.Value, what.part("capability", name), "properties").Get("properties")
		if strings.ContainsAny(name, ".:") || name != strings.ToLower(name) {
			name = t.fullName(capabilityType, name)
		}
		filters = append(filters, t.readClauses(name, properties, what)...)
	}
	return filters
}

func (t *tosca) entriesOrMap(v *document.Value, what *subject) iter.Seq2[string, document.Field] {
	if v.Is(document.Map) {
		return v.All()
	}
	return t.entries(v, what)
}

func (t *tosca) readClauses(capability string, properties *document.Value, what *subject) (filters []filter) {
	for name, field := range t.entriesOrMap(properties, what) {
		clauses := []*document.Value{field.Value}
		if len(field.Value.Items) > 0 && field.Value.Items[0].Kind == document.Map {
			clauses = field.Value.Items
		}
		for _, clause := range clauses {
			if _, isCall := asCall(clause); isCall || clause.Kind != document.Map {
				filters = append(filters, filter{capability, name, "equal", clause})
				continue
			}
			for operator, argument := range clause.All() {
				if t.Spend(argument.KeyAt, len(name)) && t.knowsOperator(operator, argument.KeyAt) {
					filters = append(filters, filter{capability, name, operator, argument.Value})
				}
			}
		}
	}
	return filters
}
