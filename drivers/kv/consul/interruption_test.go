package consul_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

const overATransaction = 400 << 10

// atEveryCall runs try on an empty Consul for each shape of component and for
// n = 1, 2, ..., until try reports that there was no nth call.
func atEveryCall(t *testing.T, try func(o operator, component func(owner string) kv.Component, n int) bool) {
	address := consultest.Start(t)
	for name, shape := range map[string]struct{ policies, size int }{
		"one transaction":     {2, 0},
		"many policies":       {150, 0},
		"large values":        {2, overATransaction},
		"large configuration": {0, overATransaction},
	} {
		t.Run(name, func(t *testing.T) {
			o := operate(t, address)
			component := func(owner string) kv.Component {
				return conformance.KVComponent("tca", owner, shape.policies, shape.size)
			}
			n := 1
			for o.clear(); try(o, component, n); o.clear() {
				n++
			}
			assert.Greater(t, n, 2, "at least a read and a write were interrupted")
		})
	}
}

func (o operator) requireAllOrNothing(c kv.Component) {
	o.t.Helper()
	seen := o.read()
	nothing := seen.Config == nil && seen.Event == nil && seen.Policies == nil
	require.True(o.t, nothing || conformance.KVHolds(seen, c), "saw %d policies", len(seen.Policies))
}

func (o operator) crashWhilePublishing(c kv.Component, n int) bool {
	crashed := o.interrupted(n, func(s *consul.Store) {
		err := s.Publish(o.t.Context(), c)
		assert.True(o.t, err == nil || !fault.OutcomeKnown(err), "%v", err)
	}, func() bool { return false })
	o.requireAllOrNothing(c)
	return crashed
}

func TestPublishFinishesAfterACrashAtAnyCall(t *testing.T) {
	atEveryCall(t, func(o operator, component func(string) kv.Component, n int) bool {
		c := component("a")
		o.put("tca:policies/items/stale", "{}")
		crashed := o.crashWhilePublishing(c, n)
		require.NoError(o.t, o.store.Publish(o.t.Context(), c))
		assert.True(o.t, conformance.KVHolds(o.read(), c))
		return crashed
	})
}

func TestPublishIsUndoneAfterACrashAtAnyCall(t *testing.T) {
	atEveryCall(t, func(o operator, component func(string) kv.Component, n int) bool {
		c := component("a")
		crashed := o.crashWhilePublishing(c, n)
		require.NoError(o.t, o.store.Remove(o.t.Context(), c.Claim))
		assert.Empty(o.t, o.keys())
		return crashed
	})
}

func TestRemoveFinishesAfterACrashAtAnyCall(t *testing.T) {
	for name, confirmed := range map[string]bool{"confirmed": true, "unconfirmed": false} {
		t.Run(name, func(t *testing.T) {
			atEveryCall(t, func(o operator, component func(string) kv.Component, n int) bool {
				c := component("a")
				require.NoError(o.t, o.store.Publish(o.t.Context(), c))
				if c.Confirmed = confirmed; confirmed {
					o.put("tca", string(c.Config))
					o.put("tca:dti", "1")
				}
				crashed := o.interrupted(n, func(s *consul.Store) { _ = s.Remove(o.t.Context(), c.Claim) }, func() bool { return false })
				o.requireAllOrNothing(c)
				require.NoError(o.t, o.store.Remove(o.t.Context(), c.Claim))
				assert.Empty(o.t, o.keys())
				return crashed
			})
		})
	}
}

func TestARivalAtAnyCallLeavesOneWinner(t *testing.T) {
	atEveryCall(t, func(o operator, component func(string) kv.Component, n int) bool {
		winner, loser := component("a"), component("b")
		var first, second error
		raced := o.interrupted(n, func(s *consul.Store) { first = s.Publish(o.t.Context(), component("a")) }, func() bool {
			second = o.store.Publish(o.t.Context(), component("b"))
			return true
		})
		if raced {
			require.NotEqual(o.t, first == nil, second == nil, "%v and %v", first, second)
		}
		if first != nil {
			assert.True(o.t, fault.IsPermanent(first))
			winner, loser = loser, winner
		}
		require.NoError(o.t, o.store.Remove(o.t.Context(), loser.Claim))
		assert.True(o.t, conformance.KVHolds(o.read(), winner))
		return raced
	})
}

func TestARivalThatBeginsAndDiesAtAnyCallMixesNothingIn(t *testing.T) {
	atEveryCall(t, func(o operator, component func(string) kv.Component, n int) bool {
		const afterItsFirstWrite = 3
		c := component("a")
		raced := o.interrupted(n, func(s *consul.Store) { assert.NoError(o.t, s.Publish(o.t.Context(), c)) }, func() bool {
			rival := conformance.KVComponent("tca", "b", 150, 0)
			o.interrupted(afterItsFirstWrite, func(s *consul.Store) { _ = s.Publish(o.t.Context(), rival) }, func() bool { return false })
			return true
		})
		assert.True(o.t, conformance.KVHolds(o.read(), c))
		return raced
	})
}

func TestALateRemovalAtAnyCallSparesTheNextOwner(t *testing.T) {
	atEveryCall(t, func(o operator, component func(string) kv.Component, n int) bool {
		c, earlier := component("a"), component("earlier").Claim
		earlier.Confirmed = true
		raced := o.interrupted(n, func(s *consul.Store) { assert.NoError(o.t, s.Publish(o.t.Context(), c)) }, func() bool {
			before := o.keys()
			assert.NoError(o.t, o.store.Remove(o.t.Context(), earlier))
			assert.Equal(o.t, before, o.keys())
			return true
		})
		assert.True(o.t, conformance.KVHolds(o.read(), c))
		return raced
	})
}

func TestRepeatingAFinishedPublishWritesNothing(t *testing.T) {
	o := operate(t, consultest.Start(t))
	c := conformance.KVComponent("tca", "a", 150, 0)
	publish := func() uint64 {
		require.NoError(t, o.store.Publish(t.Context(), c))
		_, meta, err := o.KV().List("", nil)
		require.NoError(t, err)
		return meta.LastIndex
	}
	first := publish()
	assert.Equal(t, first, publish())
}
