package blueprint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

const (
	maxPatternBytes   = 1000
	maxComparedDigits = 400
	patternStepBytes  = 64 // what a step of a compiled pattern takes up
	comparisonBytes   = 32 // what it is worth to parse two values and compare them
)

// constraint is a rule that a value must follow.
type constraint struct {
	// demand completes "the value must ...".
	demand string
	holds  func(*document.Value) bool
	// steps is the size of a compiled pattern, which a short one can make huge.
	steps int
	// comparisons is how many comparisons by value a check can take.
	comparisons int
	// perEntry says that each entry of a list is held to the rule.
	perEntry bool
	// choices are the valid values, if the rule lists them.
	choices []*document.Value
}

// cost is a rough measure of the work that holds does.
func (c constraint) cost(v *document.Value) int {
	work := len(c.demand) + len(v.Text)*(1+c.steps/4) + c.comparisons*(comparisonBytes+min(len(v.Text), maxComparedDigits))
	if c.perEntry {
		for _, entry := range v.Items {
			work += constraint{comparisons: c.comparisons}.cost(entry)
		}
	}
	return work
}

// constraintNames returns the operators that newConstraint knows.
func constraintNames() []string {
	return []string{
		"equal", "valid_values", "greater_than", "greater_or_equal", "less_than", "less_or_equal",
		"in_range", "length", "min_length", "max_length", "pattern",
	}
}

// constraintRules are what constraints mean in one language, for one type of value.
type constraintRules struct {
	// compare orders two values. It is not ok if neither comes first and they are not equal.
	compare func(a, b *document.Value) (order int, ok bool)
	// matches reports whether v fits a pattern.
	matches func(pattern *regexp.Regexp, v *document.Value) bool
}

// newConstraint returns a constraint as Cloudify means it.
func newConstraint(operator string, argument *document.Value) (constraint, error) {
	if operator == "equal" && !isScalar(argument) {
		return constraint{}, fmt.Errorf("takes a single value, not %s", argument.Kind)
	}
	return constraintRules{compare: compareAlike, matches: matchesFromStart}.constraint(operator, argument)
}

func (r constraintRules) constraint(operator string, argument *document.Value) (constraint, error) {
	shown, _ := json.Marshal(argument.Plain()) // Plain values always encode.
	ordered := func(demand string, measure func(*document.Value) *document.Value, outcomes ...int) (constraint, error) {
		if operator != "equal" && !isScalar(argument) {
			return constraint{}, fmt.Errorf("takes a single value, not %s", argument.Kind)
		}
		return constraint{demand: fmt.Sprintf(demand, shown), holds: func(v *document.Value) bool {
			return r.compares(measure(v), argument, outcomes...)
		}}, nil
	}
	itself := func(v *document.Value) *document.Value { return v }
	switch operator {
	case "equal":
		return ordered("be %s", itself, 0)
	case "greater_than":
		return ordered("be greater than %s", itself, 1)
	case "greater_or_equal":
		return ordered("be at least %s", itself, 0, 1)
	case "less_than":
		return ordered("be less than %s", itself, -1)
	case "less_or_equal":
		return ordered("be at most %s", itself, -1, 0)
	case "length":
		return ordered("have a length of %s", length, 0)
	case "min_length":
		return ordered("have a length of at least %s", length, 0, 1)
	case "max_length":
		return ordered("have a length of at most %s", length, -1, 0)
	case "valid_values":
		if len(argument.Items) == 0 {
			return constraint{}, errors.New("takes a list of values")
		}
		return constraint{demand: fmt.Sprintf("be one of %s", shown), choices: argument.Items, holds: func(v *document.Value) bool {
			return slices.ContainsFunc(argument.Items, func(valid *document.Value) bool { return r.compares(v, valid, 0) })
		}}, nil
	case "in_range":
		if len(argument.Items) != 2 {
			return constraint{}, errors.New("takes a list of the lowest and the highest value")
		}
		return constraint{demand: fmt.Sprintf("be in the range %s", shown), holds: func(v *document.Value) bool {
			return r.compares(v, argument.Items[0], 0, 1) && r.compares(v, argument.Items[1], -1, 0)
		}}, nil
	case "pattern":
		return r.pattern(argument)
	}
	return constraint{}, fmt.Errorf("is unknown (use one of %s)", strings.Join(constraintNames(), ", "))
}

// compares reports whether a and b are in one of the given orders.
func (r constraintRules) compares(a, b *document.Value, outcomes ...int) bool {
	order, ok := r.compare(a, b)
	return ok && slices.Contains(outcomes, order)
}

func (r constraintRules) pattern(argument *document.Value) (constraint, error) {
	if argument.Kind != document.String || len(argument.Text) > maxPatternBytes {
		return constraint{}, fmt.Errorf("takes a regular expression of at most %d bytes", maxPatternBytes)
	}
	pattern, err := regexp.Compile(argument.Text)
	if err != nil {
		return constraint{}, fmt.Errorf("takes a regular expression in RE2 syntax: %w", err)
	}
	pattern.Longest()
	parsed, _ := syntax.Parse(argument.Text, syntax.Perl) // Compile has just done both.
	program, _ := syntax.Compile(parsed.Simplify())
	return constraint{demand: "match " + argument.Text, steps: len(program.Inst), holds: func(v *document.Value) bool {
		return r.matches(pattern, v)
	}}, nil
}

// matchesFromStart is Python's re.match.
func matchesFromStart(pattern *regexp.Regexp, v *document.Value) bool {
	match := pattern.FindStringIndex(v.Text)
	return v.Kind == document.String && match != nil && match[0] == 0
}

// compareAlike orders scalars of one sort.
func compareAlike(a, b *document.Value) (int, bool) {
	x, aIsNumber := number(a)
	y, bIsNumber := number(b)
	if aIsNumber && bIsNumber {
		return cmp.Compare(x, y), true
	}
	return cmp.Compare(a.Text, b.Text), isScalar(a) && a.Kind == b.Kind
}

func isScalar(v *document.Value) bool { return v.Kind != document.List && v.Kind != document.Map }

func number(v *document.Value) (float64, bool) {
	if v.Kind != document.Integer && v.Kind != document.Float || len(v.Text) > maxComparedDigits {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.Text, 64)
	return f, err == nil
}

// length measures text, a list or a map. Anything else has the length null.
func length(v *document.Value) *document.Value {
	var n int
	switch v.Kind {
	case document.String:
		n = utf8.RuneCountInString(v.Text)
	case document.List, document.Map:
		n = len(v.Items) + v.Fields.Len()
	default:
		return document.FromPlain(nil)
	}
	return &document.Value{Kind: document.Integer, Text: strconv.Itoa(n)}
}
