package blueprint

import (
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// Secrecy says which inputs must not stand in a plan, and what stands there instead.
type Secrecy struct {
	// Covers is asked about the name of each input, and of each member nested in one.
	Covers func(name string) bool
	// Seal returns what follows plan.InputPrefix for a text or a number.
	Seal func(value any) string
}

// PlanSealed is Plan with a get_secret in the place of each value of a secret input, be it given or a default.
func (b *Blueprint) PlanSealed(inputs map[string]any, secrecy Secrecy) (*plan.Plan, Problems, error) {
	// Types and constraints can only be checked on the values themselves.
	planned, warnings, err := b.Plan(inputs)
	if err != nil {
		return nil, warnings, err
	}
	r := report.New(b.file)
	s := sealer{Secrecy: secrecy}
	bound, sealed := bind(b.inputs, inputs, r), map[string]*document.Value{}
	for name, value := range bound {
		sealed[name] = s.value(value, secrecy.Covers(name))
	}
	if !s.used {
		return planned, warnings, nil
	}
	e := newEvaluator(b, sealed, r)
	e.unsealed = bound
	if planned = e.plan(); r.Err() != nil {
		r.Errorf(report.Position{}, "%s", sealedHint)
		return nil, warnings, r.Err()
	}
	return planned, warnings, nil
}

const sealedHint = "an input whose name matches secrets.input_pattern counts as a get_secret: rename it if it is no secret"

// ExplainSealed adds a hint to the problems of a plan that may be about a get_secret which nobody wrote.
func ExplainSealed(planned *plan.Plan, problems []string) []string {
	mentioned := slices.ContainsFunc(problems, func(problem string) bool { return strings.Contains(problem, plan.GetSecret) })
	if mentioned && len(planned.SecretReferences()) > len(planned.Secrets()) {
		return append(problems, sealedHint)
	}
	return problems
}

type sealer struct {
	Secrecy
	used bool
}

// value returns a copy, since a default belongs to the blueprint.
func (s *sealer) value(v *document.Value, secret bool) *document.Value {
	if v == nil {
		return nil
	}
	// A concat with a get_secret in it has said which of its parts is the secret.
	if c, isCall := asCall(v); isCall && (c.function != plan.Concat || plan.ReadsSecret(v.Plain())) {
		return v
	}
	copied := *v
	switch v.Kind {
	case document.List:
		copied.Items = slices.Clone(v.Items)
		for i, item := range v.Items {
			copied.Items[i] = s.value(item, secret)
		}
	case document.Map:
		copied.Fields = document.Table[document.Field]{}
		for name, field := range v.All() {
			field.Value = s.value(field.Value, secret || s.Covers(name))
			copied.Fields.Set(name, field)
		}
	case document.String, document.Integer, document.Float:
		if secret && v.Text != "" {
			s.used = true
			return document.FromPlain(map[string]any{plan.GetSecret: plan.InputPrefix + s.Seal(v.Plain())})
		}
	}
	return &copied
}

// secretName evaluates the argument of get_secret. An input that names a secret is not one itself.
func (e *evaluator) secretName(argument *document.Value, in scope) (any, bool) {
	if sealed := e.inputs; e.unsealed != nil {
		defer func() { e.inputs = sealed }()
		e.inputs = e.unsealed
	}
	return e.known(argument, in)
}
