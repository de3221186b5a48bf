package layout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// content is the writes that publish one component.
type content struct {
	// items are the policies in key order, and then the extra keys.
	items []Op
	// commit is the event, if there are policies, and then the configuration.
	commit []Op
}

type event struct {
	Action        string `json:"action"`
	Timestamp     string `json:"timestamp"`
	UpdateID      string `json:"update_id"`
	PoliciesCount int    `json:"policies_count"`
}

func encodeEvent(action, updateID string, at time.Time, count int) ([]byte, error) {
	return json.Marshal(event{Action: action, Timestamp: at.UTC().Format("2006-01-02T15:04:05.000Z"), UpdateID: updateID, PoliciesCount: count})
}

// owned sets a key, with the mark of the claim's owner.
func owned(claim kv.Claim, key string, value []byte) Op {
	return Op{Set, Record{Key: key, Value: value, Flags: kv.MarkOf(claim.Owner)}}
}

func contentOf(c kv.Component) (content, error) {
	if problems := problemsOf(c); len(problems) > 0 {
		return content{}, fault.Permanentf("%s", strings.Join(problems, "; "))
	}
	set := func(key string, value []byte) Op { return owned(c.Claim, key, value) }

	var wanted content
	for id, body := range c.Policies {
		wanted.items = append(wanted.items, set(under(c.Name, itemKey(id)), body))
	}
	slices.SortFunc(wanted.items, func(a, b Op) int { return byKey(a.Record, b.Record) })
	for _, key := range slices.Sorted(maps.Keys(c.Extras)) {
		wanted.items = append(wanted.items, set(under(c.Name, key), c.Extras[key]))
	}
	if len(c.Policies) > 0 {
		gathered, err := encodeEvent("gathered", c.UpdateID, c.Time, len(c.Policies))
		if err != nil {
			return content{}, err
		}
		wanted.commit = append(wanted.commit, set(under(c.Name, eventKey), gathered))
	}
	wanted.commit = append(wanted.commit, set(c.Name, c.Config))
	return wanted, nil
}

func problemsOf(c kv.Component) []string {
	problems := claimProblems(c.Claim)
	if len(c.Config) == 0 {
		problems = append(problems, "the configuration is empty; use {} for none")
	}
	return append(problems, policyProblems(c.Policies)...)
}

func claimProblems(c kv.Claim) []string {
	var problems []string
	if !usable(c.Name) {
		problems = append(problems, fmt.Sprintf("a name must be 1 to %d bytes of text with no colon, slash or control character", maxNameBytes))
	}
	if c.Owner == "" {
		problems = append(problems, "the claim has no owner")
	}
	return problems
}

func policyProblems(policies map[string]json.RawMessage) []string {
	var problems []string
	for _, id := range slices.Sorted(maps.Keys(policies)) {
		if id == "" {
			problems = append(problems, "a policy has no id")
		} else if !json.Valid(policies[id]) {
			problems = append(problems, fmt.Sprintf("the body of policy %q is not JSON", id))
		}
	}
	return problems
}

// storedIn reports whether held has exactly this configuration, policies folder and extra keys.
func (c content) storedIn(held holding) bool {
	wanted := slices.Concat(c.commit, c.items)
	slices.SortFunc(wanted, func(a, b Op) int { return byKey(a.Record, b.Record) })
	return slices.EqualFunc(wanted, append([]Record{held.config}, held.others...), func(op Op, r Record) bool {
		return op.Key == r.Key && op.Flags == r.Flags && bytes.Equal(op.Value, r.Value)
	})
}
