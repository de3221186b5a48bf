package delivery

import (
	"context"
	"errors"

	"github.com/loopwright/loopwright/drivers/policy"
)

// followedPolicies selects every id that matters to some component.
const followedPolicies = `SELECT policy_id FROM named_policies UNION SELECT policy_id FROM policy_matches UNION SELECT policy_id FROM held_policies`

// Hear records notices, and queues a look at each policy that could matter to a component.
func (l *Ledger) Hear(ctx context.Context, notices ...policy.Notice) error {
	return l.update(ctx, func(t *tx) {
		filtered := t.exists(`SELECT 1 FROM used_filters`)
		for _, n := range notices {
			// It is kept even if nobody follows the policy, since an install may have fetched it already.
			m := t.mirror(n.ID)
			m.hear(n, t.Settings, t.now, t.clock)
			t.save(m)
			if filtered || t.exists(`SELECT 1 FROM named_policies WHERE policy_id = $1`, n.ID) {
				t.queue(Look, urgent, n.ID)
			}
		}
	})
}

// CatchUp queues everything: a look at each policy, a search for each filter,
// a check of each component's keys, and each script that has failed.
func (l *Ledger) CatchUp(ctx context.Context) error {
	return l.update(ctx, func(t *tx) {
		t.prune()
		t.queueAll(Look, t.now, followedPolicies)
		t.queueAll(Search, t.now, `SELECT id FROM policy_filters`)
		t.exec(`UPDATE policy_work SET catch_up = 1 WHERE kind IN ($1, $2) AND queued_at = $3`, Look, Search, t.now)
		t.queueAll(Write, t.now, `SELECT name FROM followers`)
		t.queueAll(Script, t.now, `SELECT name FROM script_runs WHERE problem <> ''`)
		t.exec(`UPDATE policy_state SET catch_up_began = $1, catching_up = 1`, t.now)
		t.noteCatchUp()
	})
}

// noteCatchUp counts a catch-up as a success once the engine has answered all of its questions.
func (t *tx) noteCatchUp() {
	t.exec(`UPDATE policy_state SET catch_up_succeeded = $1, catching_up = 0
		WHERE catching_up = 1 AND NOT EXISTS (SELECT 1 FROM policy_work WHERE catch_up = 1)`, t.now)
}

// ErrNotMissing refuses to confirm the removal of a policy that has not gone missing.
var ErrNotMissing = errors.New("the policy is not missing from the engine, so there is no removal to confirm")

// ConfirmRemoval is an operator's word that a Missing policy is gone for good.
// It is taken from components at once, if the engine still does not have it.
func (l *Ledger) ConfirmRemoval(ctx context.Context, id string) error {
	return l.update(ctx, func(t *tx) {
		m := t.mirror(id)
		if m.doubt != Missing {
			t.fail(ErrNotMissing)
		}
		m.confirmRemoval()
		t.save(m)
		t.queue(Look, urgent, id)
	})
}
