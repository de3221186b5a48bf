package blueprint

import (
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// category is a namespace of types, worded to fit into a message.
type category string

const (
	dataType         category = "data type"
	nodeType         category = "node type"
	relationshipType category = "relationship type"
	capabilityType   category = "capability type"
	interfaceType    category = "interface type"
)

type typeKey struct {
	category category
	name     string
}

// definition is a type together with all that it inherits.
type definition struct {
	name string
	// library is empty for a type that the blueprint defines.
	library string
	// dcae is set for a type from a library other than the base, and those derived from it.
	dcae       bool
	ancestors  []string
	properties document.Table[*property]
	operations document.Table[*operation]
	toscaDefinition
}

// property declares an input, a property, or a field of a data type.
type property struct {
	// typeName is empty if any value will do. data is set if it names a data type.
	typeName    string
	data        *definition
	fallback    *document.Value
	required    bool
	constraints []constraint
	toscaProperty
}

type operation struct {
	// plugin is the Cloudify plugin whose work Loopwright does here, if any.
	plugin string
	// script is the implementation that the blueprint names, if any.
	script string
	inputs document.Table[*property]
	// outputs maps attributes to the fields of a controller's reply, in TOSCA.
	outputs document.Table[string]
	at      report.Position
}

func (d *definition) is(name string) bool {
	return d.name == name || slices.Contains(d.ancestors, name)
}

// inherit starts d off as a copy of its parent.
func (d *definition) inherit(parent *definition, at report.Position, r *report.Report) {
	d.dcae = d.dcae || parent.dcae
	d.ancestors = append([]string{parent.name}, parent.ancestors...)
	for _, name := range d.ancestors {
		r.Spend(at, len(name))
	}
	copyTable(&d.properties, parent.properties, at, r)
	copyTable(&d.operations, parent.operations, at, r)
}

func copyTable[T any](into *document.Table[T], from document.Table[T], at report.Position, r *report.Report) {
	for name, entry := range from.All() {
		if !r.Spend(at, len(name)) {
			return
		}
		into.Set(name, entry)
	}
}

// primitives returns the names of the types that are not data types.
func primitives() []string {
	return []string{"string", "integer", "float", "boolean", "list", "dict", "regex"}
}

func isPrimitive(name string) bool { return slices.Contains(primitives(), name) }

// kind returns what the property must hold, or "" for anything. In Cloudify
// "string" admits anything, and real blueprints rely on that.
func (p *property) kind() document.Kind {
	if p.data != nil {
		return document.Map
	}
	switch p.typeName {
	case "integer":
		return document.Integer
	case "float":
		return document.Float
	case "boolean":
		return document.Boolean
	case "list":
		return document.List
	case "dict", "map":
		return document.Map
	case "string":
		if p.strict {
			return document.String
		}
	case "regex":
		return document.String
	}
	return ""
}

func (p *property) admits(kind document.Kind) bool {
	wanted := p.kind()
	return wanted == "" || wanted == kind || wanted == document.Float && kind == document.Integer
}
