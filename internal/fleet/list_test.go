package fleet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/fleet"
)

func TestPagesHoldEachMachineOnceOldestFirst(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	for id, createdAt := range map[string]int{"e": 1, "b": 2, "c": 2, "d": 2, "a": 3} {
		r.add(id, fleet.Starting)
		must(r.db.Exec(ctx, `UPDATE machines SET created_at = $1 WHERE id = $2`, createdAt, id))
	}
	page := func(after string) []string { return ids(must(r.List(ctx, fleet.Query{After: after, Limit: 2}))) }
	assert.Equal(t, []string{"e", "b"}, page(""))
	r.add("b", fleet.Released)
	assert.Equal(t, []string{"c", "d"}, page("b"), "the last of a page may have left the list")
	assert.Equal(t, []string{"a"}, page("d"))
	assert.Empty(t, page("a"))
}

func TestListSelects(t *testing.T) {
	r := newRig(t)
	r.add("ready", fleet.Ready)
	r.add("released", fleet.Released)
	other := r.request("other", "other")
	other.Cloud, other.DeploymentID = "there", "another"
	require.NoError(t, r.Record(t.Context(), other))
	for query, wanted := range map[fleet.Query][]string{
		{}:                      {"ready", "other"},
		{WithReleased: true}:    {"ready", "released", "other"},
		{State: fleet.Released}: {"released"},
		{Cloud: "there"}:        {"other"},
		{DeploymentID: "loop"}:  {"ready"},
	} {
		query.Limit = 10
		assert.ElementsMatch(t, wanted, ids(must(r.List(t.Context(), query))), "%+v", query)
	}
}
