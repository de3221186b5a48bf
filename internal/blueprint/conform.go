package blueprint

import (
	"cmp"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// conformer holds written values to their declarations and fills in defaults.
// Its problems never quote a value.
type conformer struct {
	*report.Report
	// partial excuses missing fields, since a default need not be complete.
	partial bool
	// open admits keys that nothing declares, at the top level only.
	open bool
	// from is where to report on values that have no position, as they came through a function.
	from  report.Position
	depth int
}

func (c conformer) flawf(at report.Position, format string, args ...any) {
	c.Flawf(cmp.Or(at, c.from), format, args...)
}

// value checks v against p. A value of a data type takes the fields that it
// leaves out from inherited, and then from the type's defaults.
func (c conformer) value(v, inherited *document.Value, p *property, what *subject) *document.Value {
	if _, isCall := asCall(v); isCall {
		if len(p.constraints) > 0 && !p.strict {
			c.flawf(v.At, "%s has constraints, so it cannot be a function", what)
		}
		return v
	}
	if c.depth++; c.depth > document.MaxDepth {
		c.Errorf(cmp.Or(v.At, c.from), "with defaults filled in, values nest deeper than the limit of %d levels", document.MaxDepth)
		c.Exhaust()
		return v
	}
	if p.strict {
		var fits bool
		if v, fits = c.strictly(v, p, what); !fits {
			return v
		}
	}
	if !p.admits(v.Kind) {
		c.flawf(v.At, "%s must be %s, not %s", what, p.kind(), v.Kind)
		return v
	}
	if p.data != nil {
		c.open = p.data.open || p.strict && p.data.properties.Len() == 0
		v = c.fields(v, inherited, p.data.properties, v.At, "field", what)
	}
	for _, rule := range p.constraints {
		if c.Spend(v.At, rule.cost(v)) && !rule.holds(v) {
			c.flawf(v.At, "%s must %s", what, rule.demand)
		}
	}
	return v
}

// fields returns the map that given makes with the defaults of declared. A
// missing entry is reported at the position at; noun is what entries are called.
func (c conformer) fields(given, inherited *document.Value, declared document.Table[*property], at report.Position, noun string, owner *subject) *document.Value {
	merged := &document.Value{At: at, Kind: document.Map}
	for name, field := range given.All() {
		switch {
		case declared.Get(name) != nil:
		case c.open:
			merged.Fields.Set(name, field)
		default:
			c.flawf(field.KeyAt, "%s has no %s %q%s", owner, noun, name, c.Hint(name, declared.Names()))
		}
	}
	for name, p := range declared.All() {
		if !c.Spend(at, len(name)) {
			break
		}
		fallback := inherited.Get(name)
		if fallback == nil {
			fallback = p.fallback
		}
		field, what := given.Field(name), owner.part(noun, name)
		if p.strict && field.Value.Empty() {
			field.Value = nil
		}
		switch {
		case field.Value != nil:
			field.Value = c.value(field.Value, fallback, p, what)
		case fallback != nil:
			field.Value = c.complete(fallback, p, at, what)
		default:
			if p.required && !c.partial {
				c.flawf(at, "%s is required", what)
			}
			continue
		}
		merged.Fields.Set(name, field)
	}
	return merged
}

// complete checks that a default which is used as it stands has all required fields.
func (c conformer) complete(fallback *document.Value, p *property, at report.Position, what *subject) *document.Value {
	if p.strict && !fallback.Empty() {
		return c.value(fallback, nil, p, cmp.Or(p.origin, what))
	}
	if _, isCall := asCall(fallback); isCall || p.data == nil || !p.required || !fallback.Is(document.Map) {
		return fallback
	}
	return c.fields(nil, fallback, p.data.properties, at, "field", what)
}
