package policy

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxPatternBytes = 4096
	maxAttributes   = 100
	maxQuotedRunes  = 200
)

// Filter selects policies, as the policy_filter of a dcae.nodes.policies node does.
//
// Each text is a regular expression that must match a whole value, or else equal
// it. An empty PolicyName, ONAPName or ConfigName asks for nothing.
type Filter struct {
	PolicyName       string            `json:"policyName,omitempty"`
	ONAPName         string            `json:"onapName,omitempty"`
	ConfigName       string            `json:"configName,omitempty"`
	ConfigAttributes map[string]string `json:"configAttributes,omitempty"`
	Unique           bool              `json:"unique"`
}

// Validate names everything that is wrong with the filter, in a permanent error.
func (f Filter) Validate() error {
	_, err := f.compile()
	return err
}

// Select returns the policies that the filter matches, sorted by id. It is the
// one rule for every engine. With Unique it returns only the best match, and a
// tie for best is a permanent error.
func (f Filter) Select(policies []Policy) ([]Policy, error) {
	rule, err := f.compile()
	if err != nil {
		return nil, err
	}
	var matches []candidate
	for _, p := range policies {
		if c := describe(p); rule.matches(c) {
			matches = append(matches, c)
		}
	}
	slices.SortFunc(matches, func(a, b candidate) int { return strings.Compare(a.ID, b.ID) })
	if f.Unique && len(matches) > 1 {
		if matches, err = best(matches); err != nil {
			return nil, err
		}
	}
	selected := make([]Policy, len(matches))
	for i, c := range matches {
		selected[i] = c.Policy
	}
	return selected, nil
}

type rule struct {
	name       *regexp.Regexp
	conditions []condition
}

type condition struct {
	key     string
	pattern *regexp.Regexp
}

func (f Filter) compile() (rule, error) {
	if len(f.ConfigAttributes) > maxAttributes {
		return rule{}, fault.Permanentf("the policy filter has %d configAttributes, over the limit of %d", len(f.ConfigAttributes), maxAttributes)
	}
	var problems []string
	compile := func(field, source string) *regexp.Regexp {
		pattern, err := compilePattern(source)
		if err != nil {
			problems = append(problems, text.OneLine(field+": "+err.Error(), maxQuotedRunes))
		}
		return pattern
	}
	var r rule
	if f.PolicyName != "" {
		r.name = compile("policyName", f.PolicyName)
	}
	if f.ONAPName != "" {
		r.conditions = append(r.conditions, condition{"ONAPName", compile("onapName", f.ONAPName)})
	}
	if f.ConfigName != "" {
		r.conditions = append(r.conditions, condition{"ConfigName", compile("configName", f.ConfigName)})
	}
	for _, key := range slices.Sorted(maps.Keys(f.ConfigAttributes)) {
		r.conditions = append(r.conditions, condition{key, compile("configAttributes."+key, f.ConfigAttributes[key])})
	}
	if len(problems) > 0 {
		return rule{}, fault.Permanent(errors.New("the policy filter is not valid: " + strings.Join(problems, "; ")))
	}
	return r, nil
}

func compilePattern(source string) (*regexp.Regexp, error) {
	if len(source) > maxPatternBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes", maxPatternBytes)
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	pattern.Longest()
	return pattern, nil
}

func (r rule) matches(c candidate) bool {
	if r.name != nil && !matchesWhole(r.name, c.ID) && !matchesWhole(r.name, c.fullName) {
		return false
	}
	return !slices.ContainsFunc(r.conditions, func(wanted condition) bool { return !wanted.holdsFor(c) })
}

func (wanted condition) holdsFor(c candidate) bool {
	value, present := c.conditions[wanted.key]
	if !present && wanted.key == "ONAPName" && len(c.conditions) == 0 {
		// Every filter has an onapName by default, and no TOSCA policy has conditions.
		return true
	} else if !present {
		// The legacy engine takes these in a request, yet need not list them in its reply.
		return slices.Contains([]string{"RiskType", "RiskLevel", "guard", "TTLDate"}, wanted.key)
	}
	return matchesWhole(wanted.pattern, value) || slices.ContainsFunc(strings.Split(value, ","), func(member string) bool {
		return strings.TrimSpace(member) == wanted.pattern.String()
	})
}

// matchesWhole needs a pattern that prefers the longest match.
func matchesWhole(pattern *regexp.Regexp, value string) bool {
	return pattern.String() == value || slices.Equal(pattern.FindStringIndex(value), []int{0, len(value)})
}
