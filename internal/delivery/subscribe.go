package delivery

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/policy"
)

// Subscription is a component that has been published, and now wants every change.
type Subscription struct {
	kv.Claim
	// Named holds the ids that it asks for, whether or not they exist yet.
	Named   []string
	Filters []Selection
	// Published is the bodies that it was given, by id, under an event of the time PublishedAt.
	Published   map[string]json.RawMessage
	PublishedAt time.Time
	// Unsure is true if an earlier attempt to publish may yet take effect.
	Unsure bool
	// Script is run in its replicas after a change, unless it is "".
	Script string
}

// Selection is a filter with the ids that it selected at install.
type Selection struct {
	Filter   policy.Filter
	Selected []string
}

// Subscribed reports whether a component has subscribed. Its policies are then no longer the install's to write.
func (l *Ledger) Subscribed(ctx context.Context, claim kv.Claim) (subscribed bool, err error) {
	err = l.view(ctx, func(t *tx) {
		subscribed = t.exists(`SELECT 1 FROM followers WHERE name = $1 AND owner = $2`, claim.Name, claim.Owner)
	})
	return subscribed, err
}

// Subscribe adds a component to the index, and queues a look at all that it
// follows: that finds whatever changed since its install fetched the policies.
// The subscription ends when the component's name is released.
func (l *Ledger) Subscribe(ctx context.Context, incarnation string, s Subscription) error {
	return l.update(ctx, subscribing(incarnation, s))
}

// subscribing does the hashing at once, so that the transaction is short.
func subscribing(incarnation string, s Subscription) func(*tx) {
	contents, holding := s.contents(), Holding{}
	for id, c := range contents {
		holding[id] = c.digest
	}
	return func(t *tx) {
		if !t.join(incarnation, s, holding) {
			return
		}
		for c := range maps.Values(contents) {
			t.seed(c)
			t.hold(s.Name, c.ID, c.digest)
		}
		for _, id := range s.Named {
			t.exec(`INSERT INTO named_policies (name, policy_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, s.Name, id)
		}
		for _, selection := range s.Filters {
			t.useFilter(s.Name, selection)
		}
		t.queueAll(Look, urgent, `SELECT policy_id FROM wanted_policies WHERE name = $4 UNION SELECT policy_id FROM held_policies WHERE name = $4`, s.Name)
		if s.Unsure {
			t.queueUnsure(Write, s.Name)
		}
	}
}

func (s Subscription) contents() map[string]content {
	contents := make(map[string]content, len(s.Published))
	for id, body := range s.Published {
		contents[id] = contentOf(policy.Policy{ID: id, Body: body})
	}
	return contents
}

// join is false if the component has joined before, or no longer has its name.
func (t *tx) join(incarnation string, s Subscription, told Holding) bool {
	return t.exec(`INSERT INTO followers (name, owner, joined, stamp, script, told)
		SELECT name, $1, $2, $3, $4, $5 FROM component_names WHERE name = $6 AND incarnation = $7 ON CONFLICT DO NOTHING`,
		s.Owner, t.clock, s.PublishedAt.UnixMilli(), s.Script, t.encode(told), s.Name, incarnation)
}

// seed tells the mirror what an install fetched, so that later answers are judged against it.
func (t *tx) seed(c content) {
	t.keep(c)
	m := t.mirror(c.ID)
	if m.digest == "" || !t.held(c.ID) {
		m.digest, m.settled, m.doubt = c.digest, 0, ""
	} else {
		m.await(c.version, t.Settings, t.now)
	}
	t.save(m)
}

func (t *tx) filterID(filter policy.Filter) string {
	sum := sha256.Sum256([]byte(t.encode(filter)))
	return hex.EncodeToString(sum[:16])
}

func (t *tx) useFilter(name string, selection Selection) {
	id, definition := t.filterID(selection.Filter), t.encode(selection.Filter)
	// One that nobody uses has missed notices.
	t.exec(`DELETE FROM policy_filters WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM used_filters WHERE filter_id = $1)`, id)
	if t.exec(`INSERT INTO policy_filters (id, definition, added) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, definition, t.clock) {
		for _, policyID := range selection.Selected {
			t.exec(`INSERT INTO policy_matches (filter_id, policy_id, chosen) VALUES ($1, $2, 1)`, id, policyID)
		}
	}
	t.exec(`INSERT INTO used_filters (name, filter_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, id)
	t.queue(Search, urgent, id)
}
