package delivery

import (
	"context"
	"slices"

	"github.com/loopwright/loopwright/drivers/policy"
)

// A filter's matches change in one way only: a look settles a policy, and the
// filter is applied to it. A search just finds the ids that no notice named.

// Query is a filter to search the engine with. It is never unique: the ledger chooses.
type Query struct {
	ID     string
	Filter policy.Filter
}

// Finding is the result of a Search.
type Finding struct {
	ID        string
	PolicyIDs []string
	Err       error
}

type filter struct {
	id, definition string
	added          int64
}

const selectFilters = `SELECT id, definition, added FROM policy_filters `

func (f *filter) columns() []any { return []any{&f.id, &f.definition, &f.added} }

// Queries returns the searches of a batch.
func (l *Ledger) Queries(ctx context.Context, batch int64) (queries []Query, err error) {
	err = l.update(ctx, func(t *tx) {
		t.exec(`DELETE FROM policy_work WHERE batch = $1 AND subject NOT IN (SELECT filter_id FROM used_filters)`, batch)
		t.noteCatchUp()
		for _, f := range rows(t, (*filter).columns, selectFilters+`JOIN policy_work ON subject = id WHERE batch = $1`, batch) {
			query := Query{ID: f.id, Filter: decode[policy.Filter](t, f.definition)}
			query.Filter.Unique = false
			queries = append(queries, query)
		}
	})
	return queries, err
}

// Searched records some of a batch's searches, and queues a look at each match that is new.
func (l *Ledger) Searched(ctx context.Context, batch int64, findings []Finding) error {
	return l.update(ctx, func(t *tx) {
		for _, found := range findings {
			j, current := t.job(batch, Search, found.ID)
			if !current {
				continue
			}
			t.exec(`UPDATE policy_filters SET problem = $1 WHERE id = $2`, problem(found.Err), found.ID)
			if found.Err != nil {
				t.repeat(j, t.backoff(j, passingWait))
				continue
			}
			for _, id := range found.PolicyIDs {
				if !t.exists(`SELECT 1 FROM policy_matches WHERE filter_id = $1 AND policy_id = $2`, found.ID, id) {
					t.queue(Look, urgent, id)
					t.exec(`UPDATE policy_work SET catch_up = catch_up | $1 WHERE kind = $2 AND subject = $3`, bit(j.catchUp), Look, id)
				}
			}
			t.finish(j)
		}
		t.noteCatchUp()
	})
}

// rematch applies each filter to the revisions that it has not seen.
func (t *tx) rematch(revisions []revision) {
	oldest := t.clock
	for _, r := range revisions {
		oldest = min(oldest, r.since)
	}
	for _, f := range rows(t, (*filter).columns, selectFilters+`WHERE added > $1`, oldest) {
		unseen := slices.DeleteFunc(slices.Clone(revisions), func(r revision) bool { return f.added <= r.since })
		rule := decode[policy.Filter](t, f.definition)
		if t.match(f.id, rule, unseen) && rule.Unique {
			t.choose(f.id, rule)
		}
	}
}

// match reports whether any of the revisions matches the filter, or did.
func (t *tx) match(filterID string, rule policy.Filter, revisions []revision) (concerned bool) {
	var outlines []policy.Policy
	for _, r := range revisions {
		if r.outline.Body != nil {
			outlines = append(outlines, r.outline)
		}
	}
	chosen := bit(!rule.Unique)
	rule.Unique = false
	selected, err := rule.Select(outlines)
	t.fail(err)
	for _, r := range revisions {
		if hasID(selected, r.outline.ID) {
			concerned = true
			t.exec(`INSERT INTO policy_matches (filter_id, policy_id, chosen) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, filterID, r.outline.ID, chosen)
		} else if t.exec(`DELETE FROM policy_matches WHERE filter_id = $1 AND policy_id = $2`, filterID, r.outline.ID) {
			concerned = true
		}
	}
	return concerned
}

// choose picks a unique filter's best match. In a tie, the former choice stands.
func (t *tx) choose(filterID string, rule policy.Filter) {
	best, tie := rule.Select(rows(t, func(p *policy.Policy) []any { return []any{&p.ID, (*[]byte)(&p.Body)} },
		`SELECT m.policy_id, outline FROM policy_matches JOIN policy_mirror m USING (policy_id) JOIN policy_bodies USING (digest) WHERE filter_id = $1`, filterID))
	t.exec(`UPDATE policy_filters SET tie = $1 WHERE id = $2`, problem(tie), filterID)
	if len(best) > 0 && t.exec(`UPDATE policy_matches SET chosen = 1 - chosen WHERE filter_id = $1 AND (chosen = 1) <> (policy_id = $2)`, filterID, best[0].ID) {
		t.queueAll(Write, urgent, `SELECT name FROM used_filters WHERE filter_id = $4`, filterID)
		// It may have been settled before some of those components joined.
		t.queue(Look, urgent, best[0].ID)
	}
}

func hasID(policies []policy.Policy, id string) bool {
	return slices.ContainsFunc(policies, func(p policy.Policy) bool { return p.ID == id })
}
