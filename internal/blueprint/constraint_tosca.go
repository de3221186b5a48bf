package blueprint

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/byvalue"
	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

// Satisfies reports whether a value of a plan meets one clause of a TOSCA
// filter; demand completes "it must ...". With no type to go by, it knows sizes,
// times, frequencies, bitrates, timestamps and versions by their spelling.
// Numeric text equals its number, but two texts such as "1.10" and "1.9" are
// versions. A clause that makes no sense holds for nothing.
func Satisfies(value any, operator string, argument any) (demand string, holds bool) {
	rule, err := newTOSCAConstraint("", operator, comparand(argument))
	if err != nil {
		return fmt.Sprintf("meet the constraint %s, which %v", operator, err), false
	}
	return rule.demand, rule.holds(comparand(value))
}

// comparand goes by way of JSON, so that Go's own numbers and lists count too.
// What has no JSON form is null.
func comparand(plain any) *document.Value {
	if encoded, err := json.Marshal(plain); err == nil {
		if v, err := document.ReadJSON(encoded); err == nil {
			return v
		}
	}
	return document.FromPlain(nil)
}

// wellFormed reports whether v is spelt as a version, timestamp, range or
// scalar unit must be; demand completes "it must ...". Other types always are.
func wellFormed(typeName string, v *document.Value) (demand string, ok bool) {
	return byvalue.WellFormed(typeName, v)
}

// newTOSCAConstraint returns a constraint on a property that comes down to the
// primitive typeName. If that is "", values are compared by their spelling.
func newTOSCAConstraint(typeName, operator string, argument *document.Value) (constraint, error) {
	if (typeName == "version" || typeName == "string") && operator != "pattern" && !strings.HasSuffix(operator, "length") {
		argument = argument.AsWritten()
	}
	operands := []*document.Value{argument}
	switch operator {
	case "schema":
		return constraint{}, errors.New("is not supported; describe the value with a data type, or use pattern")
	case "length", "min_length", "max_length":
		typeName = "integer"
	case "valid_values", "in_range":
		operands = argument.Items
	}
	rules := constraintRules{compare: byvalue.Comparer(typeName), matches: matchesWhole}
	rule, err := rules.constraint(operator, argument)
	if err != nil || operator == "pattern" {
		return rule, err
	}
	rule.comparisons = countScalars(argument)
	if operator == "in_range" {
		rule.holds, err = withinBounds(typeName, operands[0], operands[1])
		return rule, err
	}
	// A list of single values says what the entries of a list may be.
	if operator == "valid_values" && typeName == "list" && !slices.ContainsFunc(operands, func(v *document.Value) bool { return v.Is(document.List) }) {
		return forEachEntry(rule), nil
	}
	return rule, checkOperands(typeName, operands...)
}

func countScalars(v *document.Value) (n int) {
	for _, item := range v.Items {
		n += countScalars(item)
	}
	for _, field := range v.All() {
		n += countScalars(field.Value)
	}
	return max(n, 1)
}

func checkOperands(typeName string, operands ...*document.Value) error {
	for _, operand := range operands {
		if demand, ok := byvalue.Comparable(typeName, operand); !ok {
			return fmt.Errorf("compares with a value that must %s", demand)
		}
	}
	return nil
}

// withinBounds is in_range. A range is within bounds if both its ends are.
func withinBounds(typeName string, lowest, highest *document.Value) (func(*document.Value) bool, error) {
	takesRanges := typeName == "range" || typeName == ""
	if typeName == "range" {
		typeName = "integer"
	}
	bounds := slices.DeleteFunc([]*document.Value{lowest, highest}, byvalue.Unbounded)
	if err := checkOperands(typeName, bounds...); err != nil {
		return nil, err
	}
	rules := constraintRules{compare: byvalue.Comparer(typeName)}
	if len(bounds) == 2 && rules.compares(lowest, highest, 1) {
		return nil, errors.New("takes the lowest value first")
	}
	above := func(v *document.Value) bool { return byvalue.Unbounded(lowest) || rules.compares(v, lowest, 0, 1) }
	below := func(v *document.Value) bool { return byvalue.Unbounded(highest) || rules.compares(v, highest, -1, 0) }
	return func(v *document.Value) bool {
		if _, isRange := byvalue.WellFormed("range", v); isRange && takesRanges {
			return above(v.Items[0]) && below(v.Items[1])
		}
		return above(v) && below(v)
	}, nil
}

func forEachEntry(rule constraint) constraint {
	return constraint{
		demand:      "hold only entries that are" + strings.TrimPrefix(rule.demand, "be"),
		comparisons: rule.comparisons,
		perEntry:    true,
		holds: func(v *document.Value) bool {
			return v.Is(document.List) && !slices.ContainsFunc(v.Items, func(entry *document.Value) bool { return !rule.holds(entry) })
		},
	}
}

// matchesWhole relies on the pattern preferring its longest match.
func matchesWhole(pattern *regexp.Regexp, v *document.Value) bool {
	return isScalar(v) && !v.Empty() && slices.Equal(pattern.FindStringIndex(v.Text), []int{0, len(v.Text)})
}
