package delivery

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
)

func TestAFilterFollowsWhatStartsAndStopsMatching(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	b.subscribe(b.fetch("app", nil, inGroup("red", false)))
	b.subscribe(b.fetch("naming", []string{"one"}, inGroup("red", false)))
	one, two := edition("one", 1, "red", 0, ""), edition("two", 1, "red", 0, "")
	b.load(one)
	b.load(edition("other", 1, "blue", 0, ""))
	b.rest()
	assert.Equal(t, holdingOf(one), b.heldBy("app"))

	b.engine["two"] = two
	require.NoError(t, b.CatchUp(t.Context()))
	b.rest()
	assert.Equal(t, holdingOf(one, two), b.heldBy("app"), "a catch-up finds what no notice named")

	one = edition("one", 2, "blue", 0, "")
	b.load(one)
	b.work("")
	assert.Equal(t, holdingOf(two), b.heldBy("app"))
	assert.Equal(t, holdingOf(one, two), b.heldBy("naming"))
}

func TestAUniqueFilterKeepsItsChoiceInATie(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	fifth, twin, third := edition("fifth", 1, "red", 5, ""), edition("a_twin", 1, "red", 5, ""), edition("third", 1, "red", 3, "")
	b.load(fifth)
	b.subscribe(b.fetch("app", nil, inGroup("red", true)))
	expect := func(want policy.Policy, tied bool) {
		t.Helper()
		b.rest()
		assert.Equal(t, holdingOf(want), b.heldBy("app"))
		assert.Len(t, b.column(`SELECT tie FROM policy_filters WHERE tie <> ''`), bit(tied))
	}
	withdraw := func(p policy.Policy) {
		delete(b.engine, p.ID)
		require.NoError(t, b.Hear(t.Context(), policy.Notice{ID: p.ID, Removed: true}))
	}
	b.load(twin)
	expect(fifth, true)
	b.load(third)
	expect(third, false)

	withdraw(twin)
	withdraw(third)
	b.work("")
	assert.Equal(t, holdingOf(third), b.heldBy("app"), "the choice stands during the grace")
	expect(fifth, false)
}

func TestAComponentThatJoinsDuringTheLookAtANewMatchGetsIt(t *testing.T) {
	t.Parallel()
	b := openBooks(t)
	b.subscribe(b.fetch("first", nil, inGroup("red", false)))
	b.rest()
	second := b.fetch("second", nil, inGroup("red", false))
	added := edition("added", 1, "red", 0, "")
	b.load(added)
	look := b.takeOne(Look)
	b.subscribe(second)
	b.do(look)
	b.rest()
	assert.Equal(t, holdingOf(added), b.heldBy("second"))
}
