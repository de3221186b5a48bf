package blueprint

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

// strictly applies the rules that only TOSCA has. It returns v with its entries
// completed, and false if there is no point in checking it further.
func (c conformer) strictly(v *document.Value, p *property, what *subject) (*document.Value, bool) {
	scalar := v.Kind != document.List && v.Kind != document.Map && v.Kind != document.Null
	switch whole, isWhole := strings.CutSuffix(v.Text, ".0"); {
	case p.kind() == document.Integer && v.Kind == document.Float && isWhole:
		c.flawf(v.At, "%s must be an integer, with no decimal point", what)
		v = &document.Value{At: v.At, Kind: document.Integer, Text: whole}
	case p.kind() == document.String && v.Kind != document.String && scalar:
		c.flawf(v.At, "%s must be text, not %s (put it in quotes)", what, v.Kind)
		v = v.AsWritten()
	case p.typeName == "version" && scalar:
		v = v.AsWritten()
	case !p.admits(v.Kind):
		return v, true
	case p.kind() == document.Integer || p.kind() == document.Float:
		if v.Octal() {
			c.Warnf(v.At, "%s is read as the number %s, in base 8 (leave out the leading zero for base 10)", v.Written, v.Text)
		}
		v = &document.Value{At: v.At, Kind: v.Kind, Text: v.Text} // It is meant as a number, however it was written.
	}
	if p.base != nil {
		v = c.value(v, nil, p.base, what)
	} else if demand, ok := wellFormed(p.typeName, v); !ok {
		c.flawf(v.At, "%s must %s", what, demand)
		return v, false
	}
	if p.entry == nil && p.key == nil || scalar {
		return v, true
	}
	checked := &document.Value{At: v.At, Kind: v.Kind, Text: v.Text}
	entry := cmp.Or(p.entry, &property{})
	for i, item := range v.Items {
		if c.Spend(item.At, 0) {
			checked.Items = append(checked.Items, c.value(item, nil, entry, what.part("item", strconv.Itoa(i))))
		}
	}
	for key, field := range v.All() {
		if !c.Spend(field.KeyAt, len(key)) {
			break
		}
		if p.key != nil {
			written := cmp.Or(document.Convert(key, p.key.kind()), &document.Value{Kind: document.String, Text: key})
			written.At = field.KeyAt
			c.value(written, nil, p.key, what.key("keys"))
		}
		field.Value = c.value(field.Value, nil, entry, what.key("entries"))
		checked.Fields.Set(key, field)
	}
	return checked, true
}

// typedFields is fields for values that have declarations. It leaves out those that come to null.
func (e *evaluator) typedFields(v *document.Value, declared document.Table[*property], in scope, noun string, owner *subject) map[string]any {
	fields := map[string]any{}
	for name, field := range v.All() {
		if !e.Spend(field.KeyAt, len(name)) {
			break
		}
		p := declared.Get(name)
		if value := e.typed(field.Value, p, in, owner.part(noun, name)); value != nil || p == nil || !p.strict {
			fields[name] = value
		}
	}
	return fields
}

// typed evaluates v, and holds what its functions give to the declaration.
func (e *evaluator) typed(v *document.Value, p *property, in scope, what *subject) any {
	if p == nil || !p.strict {
		return e.evaluate(v, in)
	}
	if _, isCall := asCall(v); isCall {
		return e.typedResult(v, p, in, what)
	}
	entry := p.entry
	for base := p.base; entry == nil && base != nil; base = base.base {
		entry = base.entry
	}
	switch {
	case p.data != nil && v.Kind == document.Map:
		return e.typedFields(v, p.data.properties, in, "field", what)
	case entry != nil && v.Kind == document.Map:
		fields := map[string]any{}
		for key, field := range v.All() {
			fields[key] = e.typed(field.Value, entry, in, what.key("entries"))
		}
		return fields
	case entry != nil && v.Kind == document.List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = e.typed(item, entry, in, what.part("item", strconv.Itoa(i)))
		}
		return items
	}
	return e.evaluate(v, in)
}

func (e *evaluator) typedResult(v *document.Value, p *property, in scope, what *subject) any {
	result, known := e.known(v, in)
	c := conformer{Report: e.Report, from: v.At}
	switch {
	case !known:
		return result
	case result != nil:
		// The defaults that are filled in may hold functions. In those that were left for run time, SELF is the node being planned.
		in.self = e.current
		return e.evaluate(c.value(fromText(document.FromPlain(result), p, what, e.Report), p.fallback, p, what), in)
	case p.fallback != nil && p.fallback != v:
		return e.evaluate(c.complete(p.fallback, p, v.At, what), in)
	case p.required:
		e.Errorf(v.At, "%s is required, but this function gives it no value", what)
	}
	return nil
}
