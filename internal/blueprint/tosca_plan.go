package blueprint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/plan"
)

// addTOSCA gives a planned node what only TOSCA has.
func (e *evaluator) addTOSCA(n *node, planned *plan.Node) {
	in, what := scope{self: n}, n.subject()
	planned.Uncreatable = n.tosca.uncreatable
	if n.tosca.pnf && !planned.Is(pnfType) {
		planned.Ancestors = append(planned.Ancestors, pnfType)
	}
	if attributes := e.fields(n.tosca.attributes, in); len(attributes) > 0 {
		planned.Attributes = attributes
	}
	planned.Calls = e.calls(n.calls, "", in, what)
	for _, r := range n.tosca.requirements {
		planned.Calls = append(planned.Calls, e.calls(r.calls, r.name, r.scope(n), what.part("requirement", r.name))...)
		if r.need != nil {
			planned.Needs = append(planned.Needs, e.need(r.need, in))
		}
	}
	for name, written := range n.tosca.capabilities.All() {
		c := n.definition.capabilities.Get(name)
		properties := e.typedFields(written, c.properties, in, "property", what.part("capability", name))
		if !n.tosca.offers.Get(name) {
			continue
		}
		offer := plan.Offer{Name: name, ValidSourceTypes: slices.Clone(c.validTypes)}
		offer.Type, offer.Ancestors = e.lineage(c.definition, n.at)
		if e.Spend(n.at, len(strings.Join(c.validTypes, " "))) && len(properties) > 0 {
			offer.Properties = properties
		}
		if c.most != unbounded {
			offer.MaxConsumers = c.most
		}
		planned.Provides = cmp.Or(planned.Provides, &plan.Provider{Service: n.name == serviceNode, Model: n.tosca.model})
		planned.Provides.Offers = append(planned.Provides.Offers, offer)
	}
}

func (e *evaluator) calls(written []controllerCall, requirement string, in scope, owner *subject) (calls []plan.Call) {
	for _, c := range written {
		planned := plan.Call{Operation: c.name, Requirement: requirement, Inputs: e.typedFields(c.inputs, c.declared, in, "input", owner.part("operation", c.name))}
		if c.outputs.Len() > 0 && e.Spend(c.inputs.At, c.outputs.Len()*document.MaxKeyBytes/16) {
			planned.Outputs = maps.Collect(c.outputs.All())
		}
		calls = append(calls, planned)
	}
	return calls
}

func (e *evaluator) need(written *need, in scope) plan.Need {
	planned := written.Need
	planned.ProvidingTypes = slices.Clone(planned.ProvidingTypes)
	planned.Model = plan.Model{UUID: e.modelText(written.uuid, in), InvariantUUID: e.modelText(written.invariant, in), Name: e.modelText(written.modelName, in)}
	for _, f := range written.filters {
		value, known := e.known(f.argument, in)
		// A clause on an optional input that was left out asks for nothing.
		if known && value == nil {
			continue
		}
		if known && !plan.Deferred(value) {
			rule, err := newTOSCAConstraint("", f.operator, document.FromPlain(value))
			if err != nil {
				e.Errorf(f.argument.At, "the filter %s %v", f.operator, err)
			}
			e.Spend(f.argument.At, rule.steps*patternStepBytes)
		}
		planned.Filters = append(planned.Filters, plan.Filter{Capability: f.capability, Property: f.property, Operator: f.operator, Value: value})
	}
	return planned
}

// modelText evaluates part of the name of a provider's model. A sketch has a stand-in for one that is not known.
func (e *evaluator) modelText(v *document.Value, in scope) string {
	if v == nil {
		return ""
	}
	value, known := e.known(v, in)
	_, isMap := value.(map[string]any)
	switch {
	case !known && e.standIn != nil:
		return "(from an input)"
	case plan.Deferred(value):
		e.Errorf(v.At, "a provider's model must be known before the install")
	case value != nil && !isMap: // SDC writes {} for a value that was left blank.
		return strings.TrimSpace(plan.Text(value))
	}
	return ""
}
