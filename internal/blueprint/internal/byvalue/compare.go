// Package byvalue compares TOSCA values by what they mean, not by how they are
// spelt: 1 GB equals 1000 MB, and version 1.10 comes after 1.9.
package byvalue

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

// maxSpellingBytes keeps parsing cheap. Anything longer is just text.
const maxSpellingBytes = 400

// scale is a type of scalar with an order of its own.
type scale struct {
	// demand completes "it must ...".
	demand string
	reads  func(text string) bool
	// compare is not ok for text that it cannot read, or for values that have no order.
	compare func(a, b string) (order int, ok bool)
}

func newScale[T any](demand string, parse func(string) (T, bool), compare func(a, b T) (int, bool)) scale {
	read := func(text string) (value T, ok bool) {
		if len(text) > maxSpellingBytes {
			return value, false
		}
		return parse(strings.TrimSpace(text))
	}
	return scale{
		demand: demand,
		reads:  func(text string) bool { _, ok := read(text); return ok },
		compare: func(a, b string) (int, bool) {
			x, xOK := read(a)
			y, yOK := read(b)
			if !xOK || !yOK {
				return 0, false
			}
			return compare(x, y)
		},
	}
}

var (
	numbers = newScale("be a number", parseNumber, compareAmounts)
	scales  = map[string]scale{
		"version":               versions,
		"timestamp":             timestamps,
		"scalar-unit.size":      sizes,
		"scalar-unit.time":      durations,
		"scalar-unit.frequency": frequencies,
		"scalar-unit.bitrate":   bitrates,
	}
	// numberPattern leaves out leading zeros, since 007 is an id and not 7.
	numberPattern = regexp.MustCompile(`^[-+]?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,3})?$`)
)

func parseNumber(text string) (*big.Rat, bool) {
	if !numberPattern.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

func compareAmounts(a, b *big.Rat) (int, bool) { return a.Cmp(b), true }

// WellFormed reports whether v is spelt as a version, timestamp, range or scalar
// unit must be; demand completes "it must ...". Values of other types always are.
func WellFormed(typeName string, v *document.Value) (demand string, ok bool) {
	if typeName == "range" {
		return "be a range of two integers, lowest first, such as [1, 4] or [1, UNBOUNDED]", isRange(v)
	}
	if s, known := scales[typeName]; known {
		return s.demand, v != nil && s.reads(v.Text)
	}
	return "", true
}

// Comparable is WellFormed for what a value of the type is compared with.
func Comparable(typeName string, v *document.Value) (demand string, ok bool) {
	if typeName == "integer" || typeName == "float" {
		return numbers.demand, numbers.reads(v.Text)
	}
	return WellFormed(typeName, v)
}

// Unbounded reports whether v is the open end of a range.
func Unbounded(v *document.Value) bool { return strings.EqualFold(v.Text, "UNBOUNDED") }

func isRange(v *document.Value) bool {
	if v == nil || len(v.Items) != 2 || !v.Items[0].Is(document.Integer) {
		return false
	}
	order, ok := numbers.compare(v.Items[0].Text, v.Items[1].Text)
	return Unbounded(v.Items[1]) || v.Items[1].Is(document.Integer) && ok && order <= 0
}

// Comparer returns the order of a primitive type. With any other name, such as
// "", the spelling of two values decides. The result is not ok for values that
// differ while neither comes first, as lists and maps do.
func Comparer(typeName string) func(a, b *document.Value) (order int, ok bool) {
	s, known := scales[typeName]
	switch {
	case typeName == "integer" || typeName == "float":
		s = numbers
	case typeName == "string":
		s.compare = func(a, b string) (int, bool) { return cmp.Compare(a, b), true }
	case !known:
		return bySpelling
	}
	return func(a, b *document.Value) (int, bool) {
		if !single(a) || !single(b) {
			return 0, false
		}
		return s.compare(a.Text, b.Text)
	}
}

func single(v *document.Value) bool {
	return !v.Empty() && v.Kind != document.List && v.Kind != document.Map
}

func bySpelling(a, b *document.Value) (int, bool) {
	if !single(a) || !single(b) {
		return 0, sameContent(a, b)
	}
	candidates := []scale{numbers, versions, sizes, durations, frequencies, bitrates, timestamps}
	if dottedText(a) && dottedText(b) {
		candidates[0], candidates[1] = versions, numbers
	}
	plain := a.Is(document.String) && b.Is(document.String)
	for _, s := range candidates {
		aReads, bReads := s.reads(a.Text), s.reads(b.Text)
		if aReads && bReads {
			return s.compare(a.Text, b.Text)
		}
		plain = plain && !aReads && !bReads
	}
	// "unknown" is not more than "10 GB", wherever the alphabet puts it.
	return cmp.Compare(a.Text, b.Text), plain || a.Text == b.Text
}

func dottedText(v *document.Value) bool {
	return v.Is(document.String) && strings.Contains(v.Text, ".")
}

func sameContent(a, b *document.Value) bool {
	if a.Kind != b.Kind || a.Fields.Len() != b.Fields.Len() {
		return false
	}
	for key, field := range a.All() {
		if other := b.Get(key); other == nil || !same(field.Value, other) {
			return false
		}
	}
	return slices.EqualFunc(a.Items, b.Items, same)
}

func same(a, b *document.Value) bool {
	order, ok := bySpelling(a, b)
	return ok && order == 0
}
