package blueprint

import (
	"cmp"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

func toscaPrimitives() []string {
	return []string{
		"string", "integer", "float", "boolean", "list", "map", "timestamp", "version", "range", "null", "any", "json",
		"scalar-unit.size", "scalar-unit.time", "scalar-unit.frequency", "scalar-unit.bitrate",
	}
}

func isTOSCAPrimitive(name string) bool { return slices.Contains(toscaPrimitives(), name) }

func declarationKeys() []string {
	return []string{"type", "description", "required", "default", "value", "status", "constraints", "entry_schema", "key_schema", "metadata", "external-schema", "annotations"}
}

// isDeclaration tells a declaration from a value, where either may stand.
func isDeclaration(v *document.Value) bool {
	for key := range v.All() {
		if !slices.Contains(declarationKeys(), key) {
			return false
		}
	}
	return v.Fields.Len() > 0
}

// declare reads a section of declarations. Each refines the one of its name that is already in the table.
func (t *tosca) declare(into *document.Table[*property], section *document.Value, noun string, owner *subject) {
	for name, field := range t.expect(section, document.Map, owner.key(noun+" definitions")).All() {
		inherited, what := into.Get(name), owner.part(noun, name)
		switch {
		case !t.Spend(field.KeyAt, len(name)):
			return
		case inherited != nil && !isDeclaration(field.Value) && !t.hasType(field.Value, inherited):
			into.Set(name, t.withValue(inherited, field.Value, what.key("default")))
		default:
			into.Set(name, t.readDeclaration(field.Value, inherited, what))
		}
	}
}

// hasType recognises a declaration with a misspelt key.
func (t *tosca) hasType(v *document.Value, inherited *property) bool {
	return inherited.declaredType != "" && t.fullName(dataType, textOf(v.Get("type"))) == inherited.declaredType
}

// withValue returns a copy of p, which may be nil, with another default.
func (t *tosca) withValue(p *property, value *document.Value, what *subject) *property {
	refined := *cmp.Or(p, &property{toscaProperty: toscaProperty{strict: true}})
	if !value.Empty() {
		refined.fallback, refined.origin = value, what
		if value.At.File != nil && !value.At.Generated() {
			t.defaults = append(t.defaults, &refined)
		}
	}
	return &refined
}

func (t *tosca) readDeclaration(written *document.Value, inherited *property, what *subject) *property {
	p := &property{required: true, toscaProperty: toscaProperty{strict: true}}
	if inherited != nil {
		*p = *inherited
	}
	if written.Is(document.String) {
		t.setType(p, written, what)
		return p
	}
	written = t.keys(written, what, declarationKeys()...)
	if required := t.expect(written.Get("required"), document.Boolean, what.part("key", "required")); required != nil {
		p.required = required.Text == "true"
	}
	if name := t.typeName(written, "type", what); name != nil {
		t.setType(p, name, what)
	}
	t.readRules(p, written, what)
	return t.withValue(p, cmp.Or(written.Get("value"), written.Get("default"), p.fallback), what.key("default"))
}

func (t *tosca) setType(p *property, name *document.Value, what *subject) {
	wider := p.declaredType
	p.strict, p.declaredType, p.typeName, p.data, p.base = true, name.Text, name.Text, nil, nil
	narrows := wider == "" || wider == "any" || wider == name.Text
	if !isTOSCAPrimitive(name.Text) {
		d := t.find(dataType, name.Text, name.At)
		p.declaredType, p.typeName, narrows = d.name, "", narrows || d.isAny([]string{wider})
		if d.primitive != nil {
			p.typeName, p.base = d.primitive.typeName, d.primitive
		} else if !d.open {
			p.data = d
		}
	}
	if !narrows {
		t.Flawf(name.At, "%s is inherited as %s, so its type must be that or one derived from it", what, wider)
		p.constraints, p.entry, p.key, p.fallback = nil, nil, nil, nil
	}
}

// readRules reads constraints, which add to those inherited, and the schemas of a list or a map.
func (t *tosca) readRules(p *property, written *document.Value, what *subject) {
	if schema := written.Get("entry_schema"); !schema.Empty() {
		p.entry = t.readDeclaration(schema, p.entry, what.key("entry_schema"))
	}
	if schema := written.Get("key_schema"); !schema.Empty() {
		p.key = t.readDeclaration(schema, p.key, what.key("key_schema"))
	}
	p.constraints = slices.Clip(p.constraints)
	for operator, field := range t.entries(written.Get("constraints"), what.key("constraints")) {
		if !t.knowsOperator(operator, field.KeyAt) {
			continue
		}
		if rule, err := newTOSCAConstraint(p.typeName, operator, field.Value); err != nil {
			t.Flawf(field.Value.At, "the constraint %s %v", operator, err)
		} else if t.Spend(field.Value.At, rule.steps*patternStepBytes+len(p.constraints)) {
			p.constraints = append(p.constraints, rule)
		}
	}
}

func (t *tosca) knowsOperator(operator string, at report.Position) bool {
	known := slices.Contains(constraintNames(), operator)
	if operator == "schema" {
		t.Warnf(at, "the constraint schema is not checked")
	} else if !known {
		t.Flawf(at, "unknown constraint %q%s", operator, t.Hint(operator, slices.Values(constraintNames())))
	}
	return known
}
