package delivery

import "time"

const (
	// A notice about a policy that nobody follows is kept for any install that is under way.
	keepNotices = 24 * time.Hour
	// A body that nothing refers to is kept for any batch that is under way.
	keepBodies = time.Hour
)

// prune forgets what no component needs any more.
func (t *tx) prune() {
	t.exec(`DELETE FROM policy_filters WHERE id NOT IN (SELECT filter_id FROM used_filters)`)
	t.exec(`DELETE FROM policy_mirror WHERE heard_at < $1 AND looked_at < $2 AND policy_id NOT IN (`+followedPolicies+`)`,
		t.now-keepNotices.Milliseconds(), t.now-keepBodies.Milliseconds())

	used := map[string]bool{}
	for _, digest := range values[string](t, `SELECT digest FROM policy_mirror UNION SELECT digest FROM held_policies`) {
		used[digest] = true
	}
	for _, told := range values[string](t, `SELECT told FROM followers WHERE script <> '' UNION SELECT told FROM script_runs`) {
		for _, digest := range decode[Holding](t, told) {
			used[digest] = true
		}
	}
	type body struct {
		digest      string
		unusedSince int64
	}
	for _, b := range rows(t, func(b *body) []any { return []any{&b.digest, &b.unusedSince} }, `SELECT digest, unused_since FROM policy_bodies`) {
		switch {
		case used[b.digest]:
		case b.unusedSince == 0:
			t.exec(`UPDATE policy_bodies SET unused_since = $1 WHERE digest = $2`, t.now, b.digest)
		case b.unusedSince < t.now-keepBodies.Milliseconds():
			t.exec(`DELETE FROM policy_bodies WHERE digest = $1`, b.digest)
		}
	}
}
