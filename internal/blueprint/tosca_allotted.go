package blueprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// needProvider makes a requirement for a provider into a need.
func (t *tosca) needProvider(n *node, r *relationship, wanted requirement, filters []filter, what *subject) {
	r.need = &need{Need: plan.Need{Name: r.name, Capability: wanted.capability, ProviderType: wanted.node}, filters: filters}
	if wanted.node == rootNodeType {
		r.need.ProviderType = ""
	}
	if n.definition.properties.Get(r.name) != nil || n.definition.attributes.Get(r.name) != nil {
		t.Flawf(r.at, "%s has the name of a property or an attribute, which the provider's attributes would hide (rename one)", what)
	}
	if r.target != nil {
		r.need.Node, r.need.ProvidingTypes = r.target.name, []string{r.target.definition.name}
		return
	}
	at := r.at
	if declared := n.definition.requirements.Get(r.requirement); declared.node == wanted.node && declared.capability == wanted.capability {
		at = declared.at
	}
	r.need.ProvidingTypes = t.providingTypes(n.definition, wanted.capability, wanted.node, at)
	t.refuseProviderCycle(n.definition.name, wanted.node, at)
}

// provides reports whether a node type has a provider capability, without reading the type.
func (t *tosca) provides(name string) bool {
	for link := range t.lineage(nodeType, name) {
		for _, field := range t.source(typeKey{nodeType, link}).Value.Get("capabilities").All() {
			typeName := t.fullName(capabilityType, cmp.Or(textOf(field.Value.Get("type")), field.Value.Text))
			if t.Spend(field.KeyAt, 0) && t.derives(capabilityType, typeName, plan.ProviderCapability) {
				return true
			}
		}
	}
	return false
}

func (t *tosca) findProviders() (providers []*definition) {
	for _, name := range t.nodeTypes {
		if t.provides(name) {
			providers = append(providers, t.find(nodeType, name, report.Position{}))
		}
	}
	return providers
}

func (t *tosca) providerNames(yield func(string) bool) {
	for _, provider := range t.providers() {
		if !yield(provider.name) {
			return
		}
	}
}

// providingTypes returns the types in sight that could serve a consumer. named, unless empty, is the one that it asks for.
func (t *tosca) providingTypes(consumer *definition, capabilityName, named string, at report.Position) (names []string) {
	reason := "it has no capability of type " + capabilityName
	for _, provider := range t.providers() {
		if !t.Spend(at, 0) || named != "" && !provider.is(named) {
			continue
		}
		for name, c := range provider.capabilities.All() {
			if c.fits(name, capabilityName, consumer) {
				names = append(names, provider.name)
				break
			}
			if c.is(capabilityName) && provider.name == named {
				reason = fmt.Sprintf("the valid_source_types of its capability %q (%s) do not cover it", name, strings.Join(c.validTypes, ", "))
			}
		}
	}
	// A built-in base such as onap.nodes.Service stands for subtypes that are defined elsewhere.
	if key := (typeKey{nodeType, named}); len(names) == 0 && t.written[key] != nil && builtInTOSCA().written[key] == nil {
		t.Flawf(at, "node type %q cannot provide %s: %s", named, consumer.name, reason)
	}
	if named != "" && !t.exists(nodeType, named) {
		if hint := t.Hint(named, t.providerNames); hint != "" {
			t.Warnf(at, "the provider type %q is not defined here%s", named, hint)
		}
	}
	slices.Sort(names)
	return names
}

// refuseProviderCycle follows a provider's own needs, in case they lead back to the consumer.
func (t *tosca) refuseProviderCycle(consumer, provider string, at report.Position) {
	seen := map[string]bool{}
	var leadsBack func(trail []string, next string) bool
	leadsBack = func(trail []string, next string) bool {
		if next == consumer {
			t.Errorf(at, "providers need each other in a cycle, so none could be installed first: %s", cycle(trail))
			return true
		}
		if seen[next] || len(trail) > maxChain || !t.exists(nodeType, next) || !t.Spend(at, len(next)) {
			return false
		}
		seen[next] = true
		return slices.ContainsFunc(t.providersOf(next, at), func(further string) bool { return leadsBack(append(trail, next), further) })
	}
	if provider != "" {
		leadsBack([]string{consumer}, provider)
	}
}

// providersOf names the provider types that a node type needs, itself or in the topology that stands for it.
func (t *tosca) providersOf(name string, at report.Position) (providers []string) {
	add := func(typeName string, assigned *document.Value) {
		if !t.exists(nodeType, t.fullName(nodeType, typeName)) {
			return
		}
		for requirementName, r := range t.find(nodeType, typeName, at).requirements.All() {
			target := r.node
			for _, item := range cmp.Or(assigned, &document.Value{}).Items {
				own := item.Get(requirementName)
				target = t.fullName(nodeType, cmp.Or(textOf(own.Get("node")), textOf(own), target))
			}
			if t.Spend(at, 0) && r.provider && target != "" {
				providers = append(providers, target)
			}
		}
	}
	add(name, nil)
	for _, inner := range t.substitutes[name].Get("node_templates").All() {
		add(textOf(inner.Value.Get("type")), inner.Value.Get("requirements"))
	}
	return providers
}
