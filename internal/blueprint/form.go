package blueprint

import (
	"cmp"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// Input is what someone who fills in a form needs to know of an input.
type Input struct {
	Name string
	// Type is empty if any value will do.
	Type        string
	Description string
	// Required is set if an install is refused without it.
	Required bool
	// Secret is set if its name is secret, or that of a member of its default. It then has no Default and no Choices.
	Secret  bool
	Default any
	// Choices, unless empty, are the only values that it takes.
	Choices []any
}

// Description returns what the blueprint says of itself.
func (b *Blueprint) Description() string { return b.description }

// Inputs returns those that the blueprint declares, in their order. isSecret is asked as Secrecy.Covers is.
func (b *Blueprint) Inputs(isSecret func(name string) bool) []Input {
	r := report.New(b.file) // Load has reported what is wrong with a default.
	var inputs []Input
	for name, p := range b.inputs.All() {
		input := Input{
			Name: name, Type: cmp.Or(p.typeName, p.declaredType), Description: description(b.topology.Get("inputs").Get(name)),
			Required: p.required && p.fallback == nil,
		}
		var fallback *document.Value
		if p.fallback != nil {
			fallback = conformer{Report: r}.complete(p.fallback, p, report.Position{}, &subject{kind: "input", name: name})
		}
		choices := p.choices()
		revealing := func(v *document.Value) bool { return hasSecretMember(v, isSecret) }
		if input.Secret = isSecret(name) || revealing(fallback) || slices.ContainsFunc(choices, revealing); !input.Secret {
			if fallback != nil {
				input.Default = fallback.Plain()
			}
			for _, choice := range choices {
				input.Choices = append(input.Choices, choice.Plain())
			}
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// choices returns the narrowest list of valid values: the property's own, or else its type's.
func (p *property) choices() []*document.Value {
	for ; p != nil; p = p.base {
		for _, rule := range slices.Backward(p.constraints) {
			if rule.choices != nil {
				return rule.choices
			}
		}
	}
	return nil
}

// hasSecretMember looks into JSON text too, since that is how CLAMP's blueprints often hold a structure.
func hasSecretMember(v *document.Value, isSecret func(name string) bool) bool {
	if v == nil {
		return false
	}
	if v.Kind == document.String {
		inner, err := document.ReadJSON([]byte(v.Text))
		return err == nil && hasSecretMember(inner, isSecret)
	}
	if c, isCall := asCall(v); isCall && c.function == plan.GetSecret {
		return false // it only names one
	}
	for name, field := range v.All() {
		if isSecret(name) || hasSecretMember(field.Value, isSecret) {
			return true
		}
	}
	return slices.ContainsFunc(v.Items, func(item *document.Value) bool { return hasSecretMember(item, isSecret) })
}
