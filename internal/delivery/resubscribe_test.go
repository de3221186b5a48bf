package delivery

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
)

// running has a started component named app, with a script, follow some of the policies a and b.
func running(t *testing.T, named ...string) (b *books, first, second policy.Policy) {
	b, first, second = openBooks(t), edition("a", 1, "east", 0, ""), edition("b", 1, "west", 0, "")
	b.engine["a"], b.engine["b"] = first, second
	s := b.fetch("app", named)
	s.Script = "reload"
	b.subscribe(s)
	b.start("app")
	if len(named) == 0 {
		b.exec(`DELETE FROM followers`) // such an install does not subscribe
	}
	b.rest()
	return b, first, second
}

func (b *books) resubscribe(s Subscription) bool {
	s.Script = "reload"
	changed, err := b.Resubscribe(b.t.Context(), s.Name, s)
	require.NoError(b.t, err)
	return changed
}

func (b *books) account(expected ...string) Account {
	account, err := b.Account(b.t.Context(), "app", expected...)
	require.NoError(b.t, err)
	return account
}

func TestOnePolicyTakesThePlaceOfAnotherInOneWrite(t *testing.T) {
	b, first, second := running(t, "a")
	assert.True(t, b.resubscribe(b.fetch("app", []string{"b"})))
	assert.False(t, b.resubscribe(b.fetch("app", []string{"b"})))

	look := b.work(Look)
	assert.Equal(t, holdingOf(first), b.heldBy("app"), "the old one stays while the engine is asked")
	assert.Contains(t, b.account("b").Unconfirmed, "policy b")
	b.do(look)
	calls := b.script(b.work(Script), map[string]error{"only": nil})
	require.Len(t, calls, 1)
	assert.Equal(t, holdingOf(first), calls[0].Told("only"))
	assert.Equal(t, holdingOf(second), calls[0].Held)
	assert.Empty(t, b.account("b").Unconfirmed)

	b.load(edition("a", 2, "east", 0, ""))
	b.load(edition("b", 2, "west", 0, ""))
	holdings, err := b.Holdings(t.Context(), "app")
	require.NoError(t, err)
	assert.Equal(t, []Held{{ID: "b", Version: "1"}}, holdings)
	b.rest()
	holdings, err = b.Holdings(t.Context(), "app")
	require.NoError(t, err)
	assert.Equal(t, []Held{{ID: "b", Version: "2", Current: true}}, holdings)
}

func TestFromNoPolicyToSomeAndBack(t *testing.T) {
	b, first, second := running(t)
	assert.False(t, b.resubscribe(b.fetch("app", nil)))
	assert.Nil(t, b.account().Held)

	assert.True(t, b.resubscribe(b.fetch("app", []string{"a"}, inGroup("west", true))))
	b.rest()
	assert.Equal(t, holdingOf(first, second), b.heldBy("app"))

	assert.True(t, b.resubscribe(b.fetch("app", nil)))
	calls := b.script(b.work(Script), nil)
	require.Len(t, calls, 1)
	assert.Empty(t, calls[0].Held)
}

func TestAnOldFetchIsNeverDelivered(t *testing.T) {
	b, _, _ := running(t, "a")
	old := b.fetch("app", []string{"a", "b"})
	b.load(edition("a", 2, "east", 0, ""))
	b.rest()
	b.engine["b"] = edition("b", 2, "west", 0, "")
	b.resubscribe(old)
	b.do(b.work(Look))
	b.rest()
	assert.Equal(t, holdingOf(b.engine["a"], b.engine["b"]), b.heldBy("app"))
}

func TestAPolicyThatWentWhileNobodyFollowedItDoesNotComeBack(t *testing.T) {
	b, first, _ := running(t, "a", "b")
	b.resubscribe(b.fetch("app", []string{"a"}))
	b.rest()
	delete(b.engine, "b")
	b.resubscribe(b.fetch("app", []string{"a", "b"}))
	b.do(b.work(Look))
	b.rest()
	assert.Equal(t, holdingOf(first), b.heldBy("app"))
}

func TestTheWayBackOvertakesAWrite(t *testing.T) {
	b, first, _ := running(t, "a")
	b.resubscribe(b.fetch("app", []string{"b"}))
	b.do(b.work(Look))
	write := b.takeOne(Write)
	parcels := b.parcels(write)

	b.resubscribe(b.fetch("app", []string{"a"}))
	assert.True(t, b.account("a").Urgent, "the books are not to be trusted yet")
	b.write(write, parcels, nil)
	b.rest()
	assert.Equal(t, holdingOf(first), b.heldBy("app"))
}

func TestANewFilterFindsWhatItsFetchMissed(t *testing.T) {
	b, first, second := running(t, "a")
	b.subscribe(b.fetch("other", []string{"b"}))
	b.rest()
	s := b.fetch("app", []string{"a"})
	s.Filters = []Selection{{Filter: inGroup("west", false)}}
	b.resubscribe(s)
	b.rest()
	assert.Equal(t, holdingOf(first, second), b.heldBy("app"))
}
