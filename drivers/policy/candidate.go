package policy

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/fault"
)

// candidate is a policy with the parts of its body that filters look at.
type candidate struct {
	Policy
	fullName   string
	conditions map[string]string
	config     json.RawMessage
}

func describe(p Policy) candidate {
	members := body.Members(p.Body)
	c := candidate{
		Policy:     p,
		fullName:   cmp.Or(members.Text("policyName"), p.ID),
		conditions: map[string]string{},
		config:     members.Get("config"),
	}
	for _, condition := range body.Members(members.Get("matchingConditions")) {
		c.conditions[condition.Name] = body.Text(condition.Value)
	}
	return c
}

// priority is lower for the policy that should win. One that states none comes last.
func (c candidate) priority() int {
	priority, err := strconv.Atoi(cmp.Or(c.conditions["Priority"], body.Members(c.config).Text("priority")))
	if err != nil {
		return math.MaxInt
	}
	return priority
}

// best keeps one of two or more matches: by priority, and then the most specific.
func best(matches []candidate) ([]candidate, error) {
	priorities := make(map[string]int, len(matches))
	for _, c := range matches {
		priorities[c.ID] = c.priority()
	}
	rank := func(a, b candidate) int {
		return cmp.Or(cmp.Compare(priorities[a.ID], priorities[b.ID]), cmp.Compare(len(b.conditions), len(a.conditions)))
	}
	slices.SortStableFunc(matches, rank)
	if rank(matches[0], matches[1]) == 0 {
		return nil, fault.Permanentf("the policy filter is unique, but %q and %q match it equally well; narrow it or give them different priorities",
			matches[0].ID, matches[1].ID)
	}
	return matches[:1], nil
}
