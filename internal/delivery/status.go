package delivery

import (
	"context"
	"slices"
	"time"
)

// State is what the ledger makes of the engine's answers about a policy. Each Doubt is a State too.
type State string

const (
	// Current means that the engine serves it.
	Current State = "current"
	// Absent means that the engine has none, and nothing doubts that.
	Absent State = "absent"
	// Removing means that it is Missing, as was announced, and goes after the grace period.
	Removing State = "removing"
	// Unchecked means that the engine has not answered since an install fetched it.
	Unchecked State = "unchecked"
)

// Summary is how far one policy has got.
type Summary struct {
	ID             string    `json:"id"`
	State          State     `json:"state"`
	Version        string    `json:"version,omitempty"`
	Revision       string    `json:"revision,omitempty"`
	Problem        string    `json:"problem,omitempty"`
	CheckedAt      time.Time `json:"checked_at,omitzero"`
	AwaitedVersion string    `json:"awaited_version,omitempty"`
	AppliesAt      time.Time `json:"applies_at,omitzero"`
	ComponentCount int       `json:"component_count"`
	BehindCount    int       `json:"behind_count"`
}

// Page asks for at most Limit items, which must be positive, whose keys come after After.
type Page struct {
	After string
	Limit int
}

// cut returns a page of sorted items, and the After of the next page if there is one.
func cut[T any](items []T, key func(T) string, page Page) (_ []T, next string) {
	items = slices.DeleteFunc(items, func(item T) bool { return key(item) <= page.After })
	if len(items) <= page.Limit {
		return items, ""
	}
	return items[:page.Limit], key(items[page.Limit-1])
}

// ShortDigest is the name by which operators know a revision.
func ShortDigest(digest string) string { return digest[:min(len(digest), 12)] }

func moment(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

// policiesInUse differs from followedPolicies in leaving out the filters that only wait to be pruned.
const policiesInUse = `SELECT policy_id FROM named_policies UNION SELECT policy_id FROM held_policies
	UNION SELECT policy_id FROM policy_matches WHERE filter_id IN (SELECT filter_id FROM used_filters)`

// Summaries lists, by id, the policies that components follow and any others that are given.
func (l *Ledger) Summaries(ctx context.Context, others []string, page Page) (summaries []Summary, next string, err error) {
	err = l.view(ctx, func(t *tx) {
		untold := t.untold()
		ids := slices.Concat(others, values[string](t, policiesInUse))
		for id := range untold {
			ids = append(ids, id)
		}
		slices.Sort(ids)
		ids, next = cut(slices.Compact(ids), func(id string) string { return id }, page)
		summaries = make([]Summary, len(ids))
		for i, id := range ids {
			m := t.mirror(id)
			summaries[i] = t.summarize(m, t.stakes(m, untold[id]))
		}
	})
	return summaries, next, err
}

func (t *tx) summarize(m mirror, stakes []stake) Summary {
	s := Summary{
		ID: m.id, State: m.state(), Version: m.version, Revision: ShortDigest(m.digest), Problem: m.problem,
		CheckedAt: moment(m.lookedAt), AwaitedVersion: m.awaited, ComponentCount: len(stakes),
	}
	if at, comes := m.appliesAt(t.Settings); comes {
		s.AppliesAt = moment(max(at, m.lookedAt)) // a confirmed removal is dated long ago
	}
	for _, stake := range stakes {
		s.BehindCount += bit(stake.lag != inStep)
	}
	return s
}

func (m *mirror) state() State {
	switch {
	case m.doubt == Missing && m.removalAnnounced():
		return Removing
	case m.doubt != "":
		return State(m.doubt)
	case m.settled == 0:
		return Unchecked
	case m.digest == "":
		return Absent
	}
	return Current
}

// Detail is a policy with a page of its components.
type Detail struct {
	Summary
	LastCatchUp time.Time `json:"last_catch_up,omitzero"`
	Components  []Holder  `json:"components"`
	Next        string    `json:"next_after,omitempty"`
}

// Detail describes any id. One that the ledger does not know has no components and was never checked.
func (l *Ledger) Detail(ctx context.Context, id string, page Page, onlyBehind bool) (d Detail, err error) {
	err = l.view(ctx, func(t *tx) {
		m := t.mirror(id)
		stakes := t.stakes(m, t.untold()[id])
		d.Summary = t.summarize(m, stakes)
		d.LastCatchUp = moment(value[int64](t, `SELECT catch_up_succeeded FROM policy_state`))
		stakes = slices.DeleteFunc(stakes, func(s stake) bool { return onlyBehind && s.lag == inStep })
		stakes, d.Next = cut(stakes, func(s stake) string { return s.name }, page)
		d.Components = make([]Holder, len(stakes))
		for i, s := range stakes {
			d.Components[i] = t.holder(m, s)
		}
	})
	return d, err
}
