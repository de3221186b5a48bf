// Package nodes reads the loosely typed properties of plan nodes into structs,
// by the rules of the DCAE plugins that defined those node types.
//
// A node is read twice. At admission, values that are only known at run time
// count as absent. When a step runs, they have been resolved.
package nodes

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/plan"
)

// Findings is what is wrong with a node. Problems stop an install; Warnings do not.
type Findings struct {
	Problems []string
	Warnings []string
}

// Problemf adds a problem.
func (f *Findings) Problemf(format string, args ...any) {
	f.Problems = append(f.Problems, fmt.Sprintf(format, args...))
}

// Warningf adds a warning.
func (f *Findings) Warningf(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// Add takes on the findings of another.
func (f *Findings) Add(other Findings) {
	f.Problems = append(f.Problems, other.Problems...)
	f.Warnings = append(f.Warnings, other.Warnings...)
}

// Err is nil if there are no problems, and otherwise names them all.
func (f *Findings) Err() error {
	if len(f.Problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(f.Problems, "; "))
}

// field is one value of a node, with the path that messages call it by. Reading
// it as the wrong type notes a problem and gives the fallback, so that one pass
// finds every problem.
type field struct {
	path     string
	value    any
	findings *Findings
}

func (f field) absent() bool { return f.value == nil || f.deferred() }

func (f field) deferred() bool {
	call, ok := f.value.(map[string]any)
	if !ok || len(call) != 1 {
		return false
	}
	return call[plan.GetAttribute] != nil || call[plan.GetSecret] != nil || call[plan.Concat] != nil
}

func (f field) mustBe(what string) {
	f.findings.Problemf("%s must be %s", f.path, what)
}

func (f field) child(name string, value any) field {
	if f.path != "" {
		name = f.path + "." + name
	}
	return field{path: name, value: value, findings: f.findings}
}

// get returns a member of a map, and an absent field for any other value.
func (f field) get(name string) field {
	members, _ := f.value.(map[string]any)
	return f.child(name, members[name])
}

// section is get for a member that must be a map.
func (f field) section(name string) field {
	member := f.get(name)
	if _, ok := member.value.(map[string]any); !ok && !member.absent() && member.value != "" {
		member.mustBe("a map")
	}
	return member
}

func (f field) items() []field {
	if f.absent() || f.value == "" {
		return nil
	}
	values, ok := f.value.([]any)
	if !ok {
		f.mustBe("a list")
	}
	items := make([]field, len(values))
	for i, value := range values {
		items[i] = field{path: fmt.Sprintf("%s[%d]", f.path, i), value: value, findings: f.findings}
	}
	return items
}

// texts returns a map's members as text. Lists and maps among them become JSON.
func (f field) texts() map[string]string {
	members, _ := f.value.(map[string]any)
	if f.absent() || len(members) == 0 {
		return nil
	}
	texts := make(map[string]string, len(members))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch member := f.get(name); {
		case member.deferred():
		case member.value == nil:
			texts[name] = ""
		default:
			texts[name] = string(member.document())
		}
	}
	return texts
}

// document returns text as it is, and anything else as JSON.
func (f field) document() []byte {
	if text, ok := f.value.(string); ok {
		return []byte(text)
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // <<topic>> templates stay readable
	if err := encoder.Encode(f.value); err != nil {
		f.mustBe("something that JSON can hold")
	}
	return bytes.TrimSpace(encoded.Bytes())
}

func (f field) text() string {
	switch f.value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(f.value)
	}
	if !f.absent() {
		f.mustBe("text")
	}
	return ""
}

func (f field) requiredText() string {
	if f.value == nil || f.value == "" {
		f.findings.Problemf("%s must not be empty", f.path)
	}
	return f.text()
}

func (f field) integer(fallback, limit int) int {
	if f.absent() || f.value == "" {
		return fallback
	}
	number, err := strconv.Atoi(strings.TrimSpace(fmt.Sprint(f.value)))
	if err != nil || number < 0 || number > limit {
		f.mustBe(fmt.Sprintf("a whole number from 0 to %d", limit))
		return fallback
	}
	return number
}

func (f field) flag() bool {
	if f.absent() || f.value == "" {
		return false
	}
	set, err := strconv.ParseBool(strings.ToLower(fmt.Sprint(f.value)))
	if err != nil {
		f.mustBe("true or false")
	}
	return set
}

// seconds reads a whole number of seconds, or one followed by s, m or h.
func (f field) seconds(fallback time.Duration) time.Duration {
	if f.absent() {
		return fallback
	}
	written := strings.TrimSpace(fmt.Sprint(f.value))
	if _, err := strconv.Atoi(written); err == nil {
		written += "s"
	}
	duration, err := time.ParseDuration(written)
	if err != nil || duration < time.Second || duration%time.Second != 0 || duration.Seconds() > math.MaxInt32 {
		f.mustBe("a positive, whole number of seconds, or a time such as 30s, 5m or 1h")
		return fallback
	}
	return duration
}

// merge lays over on base: maps member by member, anything else as a whole.
func merge(base, over map[string]any) map[string]any {
	merged := maps.Clone(base)
	if merged == nil {
		merged = map[string]any{}
	}
	for name, value := range over {
		below, belowIsMap := merged[name].(map[string]any)
		above, aboveIsMap := value.(map[string]any)
		if belowIsMap && aboveIsMap && !(field{value: below}).deferred() && !(field{value: above}).deferred() {
			value = merge(below, above)
		}
		merged[name] = value
	}
	return merged
}
