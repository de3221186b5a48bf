package sampletca

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// fieldPath is the part of JSONPath that TCA policies use: $ followed by .name, [3] and [*].
type fieldPath []step

// step selects values inside one value.
type step func(value any) []any

var stepSyntax = regexp.MustCompile(`^(?:\.([^.\[\]*\s]+)|\[(\d{1,9})\]|\[\*\])`)

func parseFieldPath(source string) (fieldPath, error) {
	var path fieldPath
	rest, rooted := strings.CutPrefix(strings.TrimSpace(source), "$")
	for rooted {
		match := stepSyntax.FindStringSubmatch(rest)
		if match == nil {
			break
		}
		path = append(path, stepOf(match[1], match[2]))
		if rest = rest[len(match[0]):]; rest == "" {
			return path, nil
		}
	}
	return nil, fmt.Errorf("fieldPath %q must be $ followed by steps like .name, [0] and [*]", source)
}

func stepOf(name, index string) step {
	if name != "" {
		return func(value any) []any {
			members, _ := value.(map[string]any)
			return []any{members[name]}
		}
	}
	i, _ := strconv.Atoi(index)
	return func(value any) []any {
		elements, _ := value.([]any)
		if index == "" {
			return elements
		}
		return elements[min(i, len(elements)):min(i+1, len(elements))]
	}
}

// numbers returns what the path selects. VES sends some numbers as text, so those count too.
func (p fieldPath) numbers(document any) []float64 {
	values := []any{document}
	for _, step := range p {
		var selected []any
		for _, value := range values {
			selected = append(selected, step(value)...)
		}
		values = selected
	}
	var numbers []float64
	for _, value := range values {
		switch value := value.(type) {
		case float64:
			numbers = append(numbers, value)
		case string:
			if number, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}
