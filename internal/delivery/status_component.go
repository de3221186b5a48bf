package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/policy"
)

// Held is a policy in a component's keys.
type Held struct {
	ID, Version string
	// Current is false if the component is due another revision of it, or none.
	Current bool
}

// Holdings lists what a component holds, by id.
func (l *Ledger) Holdings(ctx context.Context, componentName string) (holdings []Held, err error) {
	err = l.view(ctx, func(t *tx) {
		f, _ := t.follower(componentName)
		for _, s := range t.standings(componentName) {
			if s.held != "" {
				current := s.wanted(f.tenure) == s.held && !policy.Older(s.heldVersion, s.awaited)
				holdings = append(holdings, Held{ID: s.id, Version: s.heldVersion, Current: current})
			}
		}
	})
	slices.SortFunc(holdings, func(a, b Held) int { return strings.Compare(a.ID, b.ID) })
	return holdings, err
}

// Account is how far the delivery of one component's policies has got.
type Account struct {
	// Held is nil if the component is not in the index.
	Held Holding
	// Lacking and Surplus are the policies that a write has yet to add, and to take away.
	Lacking, Surplus []string
	// Queued is set while a write is queued or under way, and Urgent if a change has asked for that and it has not failed since.
	Queued, Urgent bool
	// Stamp changes before every write.
	Stamp int64
	// Problem is why the last write failed, or left a policy out.
	Problem string
	// Unconfirmed says which of the expected policies waits for the engine, if any does.
	Unconfirmed string
}

// Account returns that of a component. The caller has seen the expected policies in the engine, perhaps long ago.
func (l *Ledger) Account(ctx context.Context, name string, expected ...string) (a Account, err error) {
	err = l.view(ctx, func(t *tx) {
		f, follows := t.follower(name)
		if !follows {
			return
		}
		var wanted Holding
		a.Held, wanted = t.compare(f)
		a.Lacking, a.Surplus = onlyIn(wanted, a.Held), onlyIn(a.Held, wanted)
		due := values[int64](t, `SELECT due_at FROM policy_work WHERE kind = $1 AND subject = $2`, Write, name)
		a.Queued, a.Urgent = len(due) > 0, slices.Contains(due, urgent)
		a.Stamp, a.Problem = f.stamp, value[string](t, `SELECT problem FROM followers WHERE name = $1`, name)
		for _, id := range expected {
			if a.Unconfirmed == "" && wanted[id] == "" {
				a.Unconfirmed = t.unconfirmed(f, id)
			}
		}
	})
	return a, err
}

func onlyIn(a, b Holding) (ids []string) {
	for id := range a {
		if b[id] == "" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// unconfirmed returns "" unless a look that is still to come may give the component the policy.
func (t *tx) unconfirmed(f follower, id string) string {
	m := t.mirror(id)
	attempts := values[int](t, `SELECT attempts FROM policy_work WHERE kind = $1 AND subject = $2`, Look, id)
	if len(attempts) == 0 || m.settled >= max(f.joined, f.revised) || attempts[0] > 0 && (m.doubt == Missing || m.doubt == Unusable) {
		return ""
	}
	return fmt.Sprintf("policy %s is not confirmed: %s", id, cmp.Or(m.problem, "the engine has yet to answer beyond doubt"))
}
