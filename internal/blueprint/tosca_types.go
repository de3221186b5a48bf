package blueprint

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// find returns a type, reading it first if need be. After a problem it returns
// an open one, so that what follows from that problem goes unreported.
func (t *tosca) find(c category, name string, at report.Position) *definition {
	key := typeKey{c, t.fullName(c, name)}
	if found := t.defined[key]; found != nil {
		return found
	}
	switch start := slices.Index(t.defining, key); {
	case !t.exists(c, key.name):
		t.Flawf(at, "unknown %s %q%s", c, name, t.typeHint(c, name))
	case start >= 0:
		var names []string
		for _, link := range t.defining[start:] {
			names = append(names, link.name)
		}
		t.Errorf(at, "types derive from each other in a cycle: %s", cycle(names))
	case len(t.defining) > maxChain:
		t.Errorf(at, "types build on each other deeper than the limit of %d levels", maxChain)
	default:
		t.defining = append(t.defining, key)
		t.defined[key] = t.define(key, at)
		t.defining = t.defining[:len(t.defining)-1]
		return t.defined[key]
	}
	return &definition{name: key.name, toscaDefinition: toscaDefinition{tosca: true, open: true}}
}

func (t *tosca) define(key typeKey, usedAt report.Position) *definition {
	t.checkRedefinitions(key)
	if builtIn := dcaeType(key); builtIn != nil {
		return t.adaptDCAE(key.category, builtIn, usedAt)
	}
	field, what := t.source(key), &subject{kind: string(key.category), name: key.name}
	at := cmp.Or(field.KeyAt, usedAt)
	d := &definition{name: key.name, toscaDefinition: toscaDefinition{tosca: true}}
	written := field.Value
	if key.category != interfaceType {
		written = t.keys(written, what, typeKeys(key.category)...)
	}
	parent := t.parent(key, written, what)
	if parent != nil && len(parent.ancestors) >= maxChain {
		t.Errorf(at, "types build on each other deeper than the limit of %d levels", maxChain)
		d.open, parent = true, nil
	}
	if parent != nil {
		d.ancestors = append([]string{parent.name}, parent.ancestors...)
		d.dcae, d.open, d.validTypes = parent.dcae, parent.open, parent.validTypes
		t.Spend(at, len(d.ancestors)*len(parent.name))
	}
	if key.category == dataType {
		t.defineData(d, parent, written, what)
		return d
	}
	if parent != nil {
		d.copyParts(parent, at, t.Report)
	}
	t.readParts(key.category, d, written, what)
	return d
}

func typeKeys(c category) []string {
	return append(map[category][]string{
		dataType:         {"type", "constraints", "entry_schema", "key_schema"},
		nodeType:         {"attributes", "capabilities", "requirements", "interfaces", "artifacts"},
		capabilityType:   {"attributes", "valid_source_types"},
		relationshipType: {"attributes", "interfaces", "valid_target_types"},
	}[c], "derived_from", "description", "version", "metadata", "properties")
}

// parent returns nil for a root, and for a data type that derives from a primitive.
func (t *tosca) parent(key typeKey, written *document.Value, what *subject) *definition {
	name := t.typeName(written, "derived_from", what)
	switch {
	case name == nil && key.category == nodeType && key.name != rootNodeType:
		return t.find(nodeType, rootNodeType, report.Position{})
	case name == nil, key.category == dataType && isTOSCAPrimitive(name.Text):
		return nil
	}
	return t.find(key.category, name.Text, name.At)
}

func (t *tosca) readParts(c category, d *definition, written *document.Value, what *subject) {
	switch c {
	case interfaceType:
		t.readLifecycle(d, written, nil, true, what)
		return
	case nodeType:
		t.declareRequirements(d, written.Get("requirements"), what)
		t.declareCapabilities(d, written.Get("capabilities"), what)
	case capabilityType:
		t.narrowValidTypes(d, nodeType, written.Get("valid_source_types"), what.key("valid_source_types"))
	case relationshipType:
		if own := t.fullNames(capabilityType, written.Get("valid_target_types"), what.key("valid_target_types")); len(own) > 0 {
			d.validTypes = own
		}
	case dataType:
	}
	t.declare(&d.properties, written.Get("properties"), "property", what)
	t.declare(&d.attributes, written.Get("attributes"), "attribute", what)
	t.readInterfaces(c, d, written.Get("interfaces"), true, what)
}

// defineData leaves the fields for later, since a data type may hold itself.
func (t *tosca) defineData(d, parent *definition, written *document.Value, what *subject) {
	switch name := cmp.Or(textOf(written.Get("derived_from")), textOf(written.Get("type"))); {
	case isTOSCAPrimitive(name):
		d.primitive = &property{typeName: name, toscaProperty: toscaProperty{strict: true}}
		d.ancestors = []string{name}
	case parent != nil && parent.primitive != nil:
		d.primitive = &property{typeName: parent.primitive.typeName, toscaProperty: toscaProperty{strict: true, base: parent.primitive}}
	}
	t.pending = append(t.pending, func() {
		if d.primitive != nil {
			t.readRules(d.primitive, written, what)
			return
		}
		if parent != nil {
			d.copyParts(parent, written.Field("derived_from").KeyAt, t.Report)
		}
		t.declare(&d.properties, written.Get("properties"), "property", what)
	})
}

// adaptDCAE gives a built-in DCAE type a place among TOSCA's.
func (t *tosca) adaptDCAE(c category, builtIn *definition, at report.Position) *definition {
	if c == dataType {
		return builtIn
	}
	root := t.find(c, map[category]string{nodeType: rootNodeType, relationshipType: dependsOnType}[c], at)
	d := root.clone(at, t.Report)
	d.name, d.dcae = builtIn.name, true
	d.ancestors = slices.Concat(builtIn.ancestors, []string{root.name}, root.ancestors)
	d.copyParts(builtIn, at, t.Report)
	return d
}

func (t *tosca) checkRedefinitions(key typeKey) {
	written := t.written[key]
	if len(written) == 0 {
		return
	}
	first := written[0]
	if dcaeType(key) != nil || t.source(key).Value != first.Value {
		t.Warnf(first.KeyAt, "%s %q is built in, so this definition is ignored (derive a type from it to add to it)", key.category, key.name)
		return
	}
	if builtInTOSCA().written[key] != nil {
		t.Warnf(first.KeyAt, "the package has its own definition of the normative %s %q, which is used", key.category, key.name)
	}
	for _, again := range written[1:] {
		if !reflect.DeepEqual(again.Value.Plain(), first.Value.Plain()) {
			t.Flawf(again.KeyAt, "%s %q is already defined, differently, at %s:%d", key.category, key.name, first.KeyAt.File.Name, first.KeyAt.Line)
		}
	}
}

func (t *tosca) narrowValidTypes(d *definition, c category, list *document.Value, what *subject) {
	own := t.fullNames(c, list, what)
	for _, name := range own {
		within := func(wider string) bool { return t.Spend(list.At, 0) && t.mayNarrow(c, name, wider) }
		if len(d.validTypes) > 0 && !slices.ContainsFunc(d.validTypes, within) {
			t.Flawf(list.At, "%s may only narrow the inherited list (%s), which does not cover %q", what, strings.Join(d.validTypes, ", "), name)
		}
	}
	if len(own) > 0 {
		d.validTypes = own
	}
}
