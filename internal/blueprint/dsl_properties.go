package blueprint

import (
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

// readProperty reads the declaration of a property, which replaces the
// inherited one. Only the defaults of one and the same data type are merged.
func (d *dsl) readProperty(field document.Field, inherited *property, what *subject) *property {
	written := d.keys(field.Value, what, "type", "default", "required", "description")
	p := d.readDeclaration(written, what)
	p.fallback = written.Get("default")
	if p.data != nil && p.fallback.Empty() {
		p.fallback = &document.Value{At: field.KeyAt, Kind: document.Map}
	}
	var base *document.Value
	if inherited != nil && inherited.data == p.data {
		base = inherited.fallback
	}
	d.checkDefault(p, base, what)
	return p
}

func (d *dsl) readInputs(section *document.Value) (inputs document.Table[*property]) {
	for name, field := range d.expect(section, document.Map, "inputs").All() {
		what := &subject{kind: "input", name: name}
		written := d.keys(field.Value, what, "type", "default", "required", "description", "constraints", "display_label")
		p := d.readDeclaration(written, what)
		p.constraints = d.readConstraints(written.Get("constraints"), what)
		// Unlike for a property, null is no default here.
		if fallback := written.Get("default"); !fallback.Empty() {
			p.fallback = fallback
			d.checkDefault(p, nil, what)
		}
		inputs.Set(name, p)
	}
	return inputs
}

func (d *dsl) readDeclaration(written *document.Value, what *subject) *property {
	p := &property{required: true}
	if required := d.expect(written.Get("required"), document.Boolean, what.part("key", "required")); required != nil {
		p.required = required.Text == "true"
	}
	if name := d.expect(written.Get("type"), document.String, what.key("type")); name != nil {
		p.typeName = name.Text
		if !isPrimitive(name.Text) {
			p.data = d.findType(typeKey{dataType, name.Text}, name.At)
		}
	}
	return p
}

func (d *dsl) checkDefault(p *property, base *document.Value, what *subject) {
	if !p.fallback.Empty() {
		p.fallback = conformer{Report: d.Report, partial: true}.value(p.fallback, base, p, what.key("default"))
	}
}

func (d *dsl) readConstraints(list *document.Value, what *subject) (constraints []constraint) {
	for _, item := range d.items(list, what.key("constraints")) {
		for operator, field := range d.keys(item, what.key("constraints"), constraintNames()...).All() {
			if !slices.Contains(constraintNames(), operator) || d.Exhausted() {
				continue
			}
			if rule, err := newConstraint(operator, field.Value); err != nil {
				d.Errorf(field.Value.At, "the constraint %s %v", operator, err)
			} else if d.Spend(field.Value.At, rule.steps*patternStepBytes) {
				constraints = append(constraints, rule)
			}
		}
	}
	return constraints
}
