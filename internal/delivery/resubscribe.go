package delivery

import (
	"context"
	"slices"
)

// Resubscribe changes what a running component follows, and reports whether there was
// anything to change. Here Published is only what was fetched: it may be out of date,
// and is never written as it is. What is new arrives as any change does, after a look.
//
// A component that follows nothing any more stays in the index, so that its policies
// are taken away and its script is told.
func (l *Ledger) Resubscribe(ctx context.Context, incarnation string, s Subscription) (changed bool, err error) {
	contents := s.contents()
	err = l.update(ctx, func(t *tx) {
		if len(s.Named)+len(s.Filters) > 0 {
			t.join(incarnation, s, Holding{})
		}
		f, follows := t.follower(s.Name)
		if !follows || f.Owner != s.Owner {
			return
		}
		if changed = f.script != s.Script; changed {
			t.changeScript(f.Name, s.Script)
		}
		newlyNamed, renamed := t.changeNamed(s)
		newlySelected, refiltered := t.changeFilters(s)
		if !renamed && !refiltered {
			return
		}
		changed = true
		t.exec(`UPDATE followers SET revised = $1 WHERE name = $2`, t.clock, f.Name)
		held := t.holding(f.Name)
		for _, id := range slices.Concat(newlyNamed, newlySelected) {
			if c, fetched := contents[id]; fetched && held[id] == "" {
				t.seed(c)
			}
			t.queue(Look, urgent, id)
		}
		t.queueAll(Look, urgent, `SELECT policy_id FROM wanted_policies WHERE name = $4`, f.Name)
		t.queue(Write, urgent, f.Name)
	})
	return changed, err
}

// changeScript starts the books on the replicas afresh where there was no script to keep them, or is none now.
func (t *tx) changeScript(name, script string) {
	t.exec(`UPDATE followers SET told = $1 WHERE name = $2 AND script = ''`, t.encode(t.holding(name)), name)
	t.exec(`UPDATE followers SET script = $1, script_problem = '' WHERE name = $2`, script, name)
	if script == "" {
		t.exec(`DELETE FROM script_runs WHERE name = $1`, name)
	}
}

func (t *tx) changeNamed(s Subscription) (added []string, changed bool) {
	for _, id := range values[string](t, `SELECT policy_id FROM named_policies WHERE name = $1`, s.Name) {
		if !slices.Contains(s.Named, id) {
			changed = t.exec(`DELETE FROM named_policies WHERE name = $1 AND policy_id = $2`, s.Name, id)
		}
	}
	for _, id := range s.Named {
		if t.exec(`INSERT INTO named_policies (name, policy_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, s.Name, id) {
			added, changed = append(added, id), true
		}
	}
	return added, changed
}

// changeFilters returns what the new ones selected.
func (t *tx) changeFilters(s Subscription) (selected []string, changed bool) {
	used := values[string](t, `SELECT filter_id FROM used_filters WHERE name = $1`, s.Name)
	wanted := map[string]bool{}
	for _, selection := range s.Filters {
		id := t.filterID(selection.Filter)
		if wanted[id] = true; !slices.Contains(used, id) {
			t.useFilter(s.Name, selection)
			selected, changed = append(selected, selection.Selected...), true
		}
	}
	for _, id := range used {
		if !wanted[id] {
			changed = t.exec(`DELETE FROM used_filters WHERE name = $1 AND filter_id = $2`, s.Name, id)
		}
	}
	return selected, changed
}

// Redeliver has a component's policies written again, as the books have them.
func (l *Ledger) Redeliver(ctx context.Context, name string) error {
	return l.update(ctx, func(t *tx) { t.queue(Write, urgent, name) })
}
