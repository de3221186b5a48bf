package blueprint

import (
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// reader takes a document apart, in either language, and reports what has the wrong shape.
type reader struct{ *report.Report }

func description(of *document.Value) string {
	if v := of.Get("description"); !v.Empty() {
		return strings.TrimSpace(v.Text)
	}
	return ""
}

// expect returns v if it is of the given kind, and otherwise nil. Being absent
// or null is no problem.
func (r reader) expect(v *document.Value, kind document.Kind, what any) *document.Value {
	if v.Is(kind) {
		return v
	}
	if !v.Empty() {
		r.Flawf(v.At, "%s must be %s, not %s", what, kind, v.Kind)
	}
	return nil
}

// keys is expect for a map with a fixed set of keys.
func (r reader) keys(v *document.Value, what any, allowed ...string) *document.Value {
	v = r.expect(v, document.Map, what)
	for key, field := range v.All() {
		if !slices.Contains(allowed, key) {
			r.Flawf(field.KeyAt, "unknown key %q in %s%s", key, what, r.Hint(key, slices.Values(allowed)))
		}
	}
	return v
}

// items is expect for a list.
func (r reader) items(v *document.Value, what any) []*document.Value {
	if v = r.expect(v, document.List, what); v == nil {
		return nil
	}
	return v.Items
}

// name returns the text under a required key of the map at the given position, or nil.
func (r reader) name(of *document.Value, key string, at report.Position, what *subject) *document.Value {
	v := of.Get(key)
	switch {
	case v.Empty():
		r.Flawf(at, "%s needs a %s", what, key)
	case v.Kind == document.List || v.Kind == document.Map:
		r.Flawf(v.At, "the %s of %s must be a name, not %s", key, what, v.Kind)
	default:
		return v
	}
	return nil
}
