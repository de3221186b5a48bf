package delivery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (b *books) pruneAfter(d time.Duration) {
	b.pass(d + time.Millisecond)
	require.NoError(b.t, b.update(b.t.Context(), (*tx).prune))
}

func TestPruneKeepsABodyUntilEveryReplicaIsPastIt(t *testing.T) {
	t.Parallel()
	const bodies = `SELECT version FROM policy_bodies ORDER BY version`
	b, _ := following(t, "/reload")
	b.load(edition("p", 2, "", 0, ""))
	b.script(b.work(Script), map[string]error{"only": errNoReply})
	b.pruneAfter(0)
	b.pruneAfter(keepBodies)
	assert.Equal(t, []string{"1", "2"}, b.column(bodies))

	b.rest()
	b.pruneAfter(0)
	assert.Equal(t, []string{"1", "2"}, b.column(bodies), "a batch may still be reading it")
	b.pruneAfter(keepBodies)
	assert.Equal(t, []string{"2"}, b.column(bodies))
}

func TestPruneLeavesNothingOfAnUninstalledComponent(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	b.load(edition("p", 1, "red", 0, ""))
	b.subscribe(b.fetch("app", []string{"absent"}, inGroup("red", false)))
	b.rest()
	b.uninstall("app")
	b.pruneAfter(keepBodies)
	assert.Equal(t, []string{"p"}, b.column(`SELECT policy_id FROM policy_mirror`), "an install under way may need the notice")

	b.pruneAfter(keepNotices)
	b.pruneAfter(keepBodies)
	for _, table := range []string{"policy_bodies", "policy_mirror", "policy_filters", "policy_matches", "followers", "wanted_policies", "held_policies", "policy_work"} {
		assert.Empty(t, b.column(`SELECT 'row' FROM `+table), table)
	}
}
