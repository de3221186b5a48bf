package delivery

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/store"
)

var usual = Settings{Grace: 30 * time.Second, LateWrite: 20 * time.Second, ScriptAttempts: 3}

// books is a ledger whose clock stands still, with an engine in memory.
type books struct {
	*Ledger
	t      testing.TB
	time   time.Time
	engine map[string]policy.Policy
}

func openBooks(t testing.TB) *books {
	b := &books{Ledger: New(databasetest.Open(t), usual), t: t, time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), engine: map[string]policy.Policy{}}
	b.now = func() time.Time { return b.time }
	if !databasetest.OnPostgres() {
		b.exec(`PRAGMA synchronous = off`)
	}
	return b
}

func (b *books) pass(d time.Duration) { b.time = b.time.Add(d) }

func (b *books) exec(statement string, args ...any) {
	_, err := b.db.Exec(b.t.Context(), statement, args...)
	require.NoError(b.t, err)
}

func (b *books) column(query string, args ...any) []string {
	found, err := database.All(b.t.Context(), b.db.Reader(), database.Column[string], query, args...)
	require.NoError(b.t, err)
	return found
}

// edition is a policy that inGroup(group) matches. The lowest priority wins.
func edition(id string, version int, group string, priority int, text string) policy.Policy {
	return policy.Policy{ID: id, Body: fmt.Appendf(nil,
		`{"policyVersion":"%d","matchingConditions":{"ConfigName":%q},"config":{"priority":%d,"text":%q}}`, version, group, priority, text)}
}

func inGroup(group string, unique bool) policy.Filter {
	return policy.Filter{ConfigName: group, Unique: unique}
}

func holdingOf(policies ...policy.Policy) Holding {
	holding := Holding{}
	for _, p := range policies {
		holding[p.ID] = p.Digest()
	}
	return holding
}

// load puts a policy in the engine, and announces it.
func (b *books) load(p policy.Policy) {
	b.engine[p.ID] = p
	require.NoError(b.t, b.Hear(b.t.Context(), policy.Notice{ID: p.ID, Version: p.Version()}))
}

func (b *books) matching(filter policy.Filter) (ids []string) {
	selected, err := filter.Select(slices.Collect(maps.Values(b.engine)))
	require.NoError(b.t, err)
	for _, p := range selected {
		ids = append(ids, p.ID)
	}
	return ids
}

func (b *books) sight(id string) Sighting {
	if p, exists := b.engine[id]; exists {
		return Sighting{ID: id, Policy: p}
	}
	return Sighting{ID: id, Err: policy.ErrNotFound}
}

// fetch does what an install does before it subscribes.
func (b *books) fetch(name string, named []string, filters ...policy.Filter) Subscription {
	s := Subscription{Claim: kv.Claim{Name: name, Owner: "owner of " + name}, Named: named, Published: map[string]json.RawMessage{}, PublishedAt: b.time}
	ids := slices.Clone(named)
	for _, filter := range filters {
		selected := b.matching(filter)
		s.Filters, ids = append(s.Filters, Selection{filter, selected}), append(ids, selected...)
	}
	for _, id := range ids {
		if p, exists := b.engine[id]; exists {
			s.Published[id] = p.Body
		}
	}
	return s
}

// subscribe gives the component a deployment of its own, of the same name.
func (b *books) subscribe(s Subscription) {
	b.exec(`INSERT INTO deployments (id, incarnation, service_type_id, state, created_at) VALUES ($1, $1, '', $2, 0)`, s.Name, store.Installing)
	b.exec(`INSERT INTO component_names (name, incarnation, node, instance) VALUES ($1, $1, 'app', 0)`, s.Name)
	require.NoError(b.t, b.Subscribe(b.t.Context(), s.Name, s))
}

func (b *books) start(name string) {
	b.exec(`INSERT INTO attributes SELECT incarnation, 'app', 0, $2, '[]' FROM deployments WHERE id = $1`, name, store.AddressesAttribute)
}

func (b *books) uninstall(name string) { b.exec(`DELETE FROM deployments WHERE id = $1`, name) }

func (b *books) take(running ...int64) []Batch {
	round, err := b.Claim(b.t.Context(), running)
	require.NoError(b.t, err)
	return round.Batches
}

// takeOne requires that exactly one batch is due.
func (b *books) takeOne(kind Kind) Batch {
	b.t.Helper()
	batches := b.take()
	require.Len(b.t, batches, 1)
	require.Equal(b.t, kind, batches[0].Kind)
	return batches[0]
}

// work does all that is due without a fault. It stops at a batch of the given kind, and returns it.
func (b *books) work(until Kind) Batch {
	for batches := b.take(); len(batches) > 0; batches = b.take() {
		var kept Batch
		for _, batch := range batches {
			if batch.Kind == until {
				kept = batch
			} else {
				b.do(batch)
			}
		}
		if kept.ID != 0 {
			return kept
		}
	}
	require.Empty(b.t, until, "no such work came up")
	return Batch{}
}

// rest works and lets time pass until nothing is queued.
func (b *books) rest() {
	for i := 0; len(b.column(`SELECT subject FROM policy_work`)) > 0; i++ {
		require.Less(b.t, i, 100, "the work never ends")
		b.work("")
		b.pass(passingWait)
	}
}

func (b *books) do(batch Batch) {
	ctx := b.t.Context()
	switch batch.Kind {
	case Look:
		var sightings []Sighting
		for _, id := range batch.Subjects {
			sightings = append(sightings, b.sight(id))
		}
		_, err := b.Looked(ctx, batch.ID, sightings)
		require.NoError(b.t, err)
	case Search:
		queries, err := b.Queries(ctx, batch.ID)
		require.NoError(b.t, err)
		for _, query := range queries {
			require.NoError(b.t, b.Searched(ctx, batch.ID, []Finding{{ID: query.ID, PolicyIDs: b.matching(query.Filter)}}))
		}
	case Write:
		b.write(batch, b.parcels(batch), nil)
	case Script:
		b.script(batch, map[string]error{"only": nil})
	}
}

func (b *books) parcels(batch Batch) []Parcel {
	parcels, err := b.Parcels(b.t.Context(), batch.ID)
	require.NoError(b.t, err)
	return parcels
}

func (b *books) write(batch Batch, parcels []Parcel, outcome error) {
	var receipts []Receipt
	for _, parcel := range parcels {
		receipts = append(receipts, Receipt{Claim: parcel.Claim, Written: parcel.Wanted, Err: outcome})
	}
	require.NoError(b.t, b.Written(b.t.Context(), batch.ID, receipts))
}

func (b *books) script(batch Batch, outcomes map[string]error) []Call {
	calls, err := b.Calls(b.t.Context(), batch.ID)
	require.NoError(b.t, err)
	for _, call := range calls {
		require.NoError(b.t, b.Called(b.t.Context(), batch.ID, []Report{{Call: call, Replicas: outcomes}}))
	}
	return calls
}

func (b *books) heldBy(name string) (holding Holding) {
	require.NoError(b.t, b.view(b.t.Context(), func(t *tx) { holding = t.holding(name) }))
	return holding
}
