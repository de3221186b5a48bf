package blueprint

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/plan"
)

func (t *tosca) declareCapabilities(d *definition, section *document.Value, owner *subject) {
	for name, field := range t.expect(section, document.Map, owner.key("capabilities")).All() {
		what := owner.part("capability", name)
		written, typeName := (*document.Value)(nil), field.Value
		if !typeName.Is(document.String) {
			written = t.keys(field.Value, what, "type", "description", "properties", "attributes", "valid_source_types", "occurrences")
			typeName = t.typeName(written, "type", what)
		}
		declared := *cmp.Or(d.capabilities.Get(name), &capability{most: unbounded})
		if typeName != nil {
			declared.definition = t.narrowCapability(declared.definition, typeName, what)
		} else if declared.definition == nil {
			t.Flawf(field.KeyAt, "%s needs a type", what)
			continue
		}
		if written.Get("properties") != nil || written.Get("attributes") != nil || written.Get("valid_source_types") != nil {
			declared.definition = declared.clone(field.KeyAt, t.Report)
			t.refineProperties(declared.definition, written.Get("properties"), what)
			t.declare(&declared.attributes, written.Get("attributes"), "attribute", what)
			t.narrowValidTypes(declared.definition, nodeType, written.Get("valid_source_types"), what.key("valid_source_types"))
		}
		_, declared.most = t.readOccurrences(written.Get("occurrences"), 0, declared.most, what)
		d.capabilities.Set(name, &declared)
	}
}

// narrowCapability returns the named type, with what the parent node type has said of the capability.
func (t *tosca) narrowCapability(inherited *definition, name *document.Value, what *subject) *definition {
	found := t.find(capabilityType, name.Text, name.At)
	switch {
	case inherited == nil:
		return found
	case inherited.name == found.name:
		return inherited
	case !found.isAny([]string{inherited.name}):
		t.Flawf(name.At, "%s is inherited as %s, so its type must be that or one derived from it", what, inherited.name)
		return found
	}
	narrowed, plain := found.clone(name.At, t.Report), t.find(capabilityType, inherited.name, name.At)
	for property, p := range inherited.properties.All() {
		if p != plain.properties.Get(property) {
			narrowed.properties.Set(property, p)
		}
	}
	if len(narrowed.validTypes) == 0 || !slices.Equal(inherited.validTypes, plain.validTypes) {
		narrowed.validTypes = inherited.validTypes
	}
	return narrowed
}

// refineProperties is declare where a bare value for an unknown name is more likely a slip than a new property.
func (t *tosca) refineProperties(d *definition, section *document.Value, what *subject) {
	rest := &document.Value{Kind: document.Map}
	for name, field := range t.expect(section, document.Map, what.key("properties")).All() {
		if d.properties.Get(name) != nil || field.Value.Get("type") != nil {
			rest.Fields.Set(name, field)
		} else if !d.open {
			t.Flawf(field.KeyAt, "%s has no property %q%s", what, name, t.Hint(name, d.properties.Names()))
		}
	}
	t.declare(&d.properties, rest, "property", what)
}

// readOccurrences returns the given bounds if none are written.
func (t *tosca) readOccurrences(v *document.Value, least, most int, what *subject) (int, int) {
	if v.Empty() {
		return least, most
	}
	if len(v.Items) == 2 {
		low, lowErr := strconv.Atoi(v.Items[0].Text)
		high, highErr := strconv.Atoi(v.Items[1].Text)
		if v.Items[1].Text == "UNBOUNDED" {
			high, highErr = unbounded, nil
		}
		if lowErr == nil && highErr == nil && 0 <= low && low <= high {
			return low, high
		}
	}
	t.Flawf(v.At, "the occurrences of %s must be [least, most], where most is no lower or is UNBOUNDED", what)
	return least, most
}

// assignCapabilities gives each capability of a node its properties.
func (t *tosca) assignCapabilities(n *node, section *document.Value) {
	owner, declared := n.subject(), n.definition.capabilities
	section = t.expect(section, document.Map, owner.key("capabilities"))
	for name, field := range section.All() {
		if declared.Get(name) == nil && !n.definition.open {
			t.Flawf(field.KeyAt, "%s has no capability %q%s", owner, name, t.Hint(name, declared.Names()))
		}
	}
	for name, c := range declared.All() {
		field, offered := section.Field(name), c.is(plan.ProviderCapability)
		if !t.Spend(n.at, len(name)) {
			return
		}
		if offered && c.most > 0 {
			n.tosca.offers.Set(name, true)
		}
		// A tool lists hundreds of capabilities that nothing reads.
		if n.at.Generated() && !offered && field.Value == nil {
			continue
		}
		what := owner.part("capability", name)
		given := t.keys(field.Value, what, "properties", "attributes", "occurrences").Get("properties")
		t.settle()
		// A capability that nothing assigns or offers need not be complete.
		check := conformer{Report: t.Report, open: c.open, partial: field.Value == nil && !offered, from: n.at}
		n.tosca.capabilities.Set(name, check.fields(t.expect(given, document.Map, what.key("properties")), nil, c.properties, cmp.Or(field.KeyAt, n.at), "property", what))
		if attributes := field.Value.Get("attributes"); attributes != nil || c.attributes.Len() > 0 {
			n.tosca.capabilityAttributes.Set(name, t.assignAttributes(c.definition, attributes, n.at, what))
		}
	}
}

// fits reports whether a capability is the wanted one, by name or by type, and open to a source of that type.
func (c *capability) fits(name, wanted string, source *definition) bool {
	return (wanted == "" || name == wanted || c.is(wanted)) && source.isAny(c.validTypes) && c.most > 0
}
