package consul_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

// atEveryCallOfAnUpdate is atEveryCall for a published component and its next revision.
func atEveryCallOfAnUpdate(t *testing.T, try func(o operator, old, revised kv.Component, n int) bool) {
	t.Parallel()
	address := consultest.Start(t)
	for name, shape := range map[string]struct{ before, after, size int }{
		"one transaction": {2, 3, 0},
		"many changed":    {130, 130, 0},
		"many added":      {1, 130, 0},
		"large values":    {1, 2, overATransaction},
	} {
		t.Run(name, func(t *testing.T) {
			o := operate(t, address)
			old := conformance.KVComponent("tca", "a", 0, 0)
			old = conformance.KVRevised(old, 1, shape.before, shape.size)
			for n, more := 1, true; more; n++ {
				o.clear()
				require.NoError(t, o.store.Publish(t.Context(), old))
				more = try(o, old, conformance.KVRevised(old, 2, shape.after, shape.size), n)
				assert.True(t, more || n > 2, "at least a read and a write were interrupted")
			}
		})
	}
}

func (o operator) update(s *consul.Store, c kv.Component) error {
	return s.UpdatePolicies(o.t.Context(), conformance.KVUpdate(c))
}

// requireExactly allows an older event only if no update has changed anything.
func (o operator) requireExactly(c kv.Component, untouched *kv.Component) {
	o.t.Helper()
	seen := o.read()
	require.True(o.t, conformance.KVHolds(seen, c) || untouched != nil && conformance.KVHolds(seen, *untouched), "%s", seen.Event)
	require.Len(o.t, o.keys(), 2+len(c.Policies))
}

func later(c kv.Component) kv.Component {
	c.UpdateID, c.Time = "later", c.Time.AddDate(0, 0, 7)
	return c
}

func TestAnUpdateIsFinishedOrTakenBackAfterACrashAtAnyCall(t *testing.T) {
	atEveryCallOfAnUpdate(t, func(o operator, old, revised kv.Component, n int) bool {
		crash := func() bool {
			crashed := o.interrupted(n, func(s *consul.Store) { _ = o.update(s, revised) }, func() bool { return false })
			seen := o.read()
			assert.Equal(o.t, old.Config, seen.Config)
			assert.GreaterOrEqual(o.t, len(seen.Policies), len(old.Policies), "no policy is ever missing")
			return crashed
		}
		crashed := crash()
		require.NoError(o.t, o.update(o.store, revised))
		o.requireExactly(revised, nil)

		require.NoError(o.t, o.store.Publish(o.t.Context(), old))
		crash()
		require.NoError(o.t, o.update(o.store, later(old)))
		o.requireExactly(later(old), &old)
		return crashed
	})
}

func TestNothingOfAnUpdateLandsAfterALaterOne(t *testing.T) {
	atEveryCallOfAnUpdate(t, func(o operator, old, revised kv.Component, n int) bool {
		if n == 1 {
			return true // before any write, going back to the old content writes nothing either
		}
		raced := o.interrupted(n, func(s *consul.Store) {
			err := o.update(s, revised)
			assert.True(o.t, err == nil || errors.Is(err, kv.ErrSuperseded), "%v", err)
		}, func() bool { return assert.NoError(o.t, o.update(o.store, later(old))) })
		if raced {
			o.requireExactly(later(old), nil)
		}
		return raced
	})
}

func TestRemovalAndAnUpdateLeaveNoKeyInAnyOrder(t *testing.T) {
	for name, confirmed := range map[string]bool{"confirmed": true, "unconfirmed": false} {
		t.Run(name, func(t *testing.T) {
			atEveryCallOfAnUpdate(t, func(o operator, old, revised kv.Component, n int) bool {
				old.Confirmed, revised.Confirmed = confirmed, confirmed
				update := func(s *consul.Store) {
					err := o.update(s, revised)
					assert.True(o.t, err == nil || errors.Is(err, kv.ErrNotPublished), "%v", err)
				}
				remove := func(s *consul.Store) { assert.NoError(o.t, s.Remove(o.t.Context(), old.Claim)) }
				race := func(first, second func(*consul.Store)) bool {
					require.NoError(o.t, o.store.Publish(o.t.Context(), old))
					raced := o.interrupted(n, first, func() bool { second(o.store); return true })
					if raced {
						assert.Empty(o.t, o.keys())
					}
					return raced
				}
				updateHeld, removalHeld := race(update, remove), race(remove, update)
				return updateHeld || removalHeld
			})
		})
	}
}

func TestASmallChangeAmongManyPoliciesIsOneReadAndOneWrite(t *testing.T) {
	o := operate(t, consultest.Start(t))
	c := conformance.KVComponent("tca", "a", 150, 8<<10)
	require.NoError(t, o.store.Publish(t.Context(), c))
	c = later(c)
	c.Policies["a.007"] = []byte("{}")
	update := func(s *consul.Store) { assert.NoError(t, o.update(s, c)) }
	assert.False(t, o.interrupted(3, update, func() bool { return true }))
	o.requireExactly(c, nil)
	assert.False(t, o.interrupted(2, update, func() bool { return true }), "a repeat only reads")
}

func TestAnUpdateWithAValueOverTheLimitChangesNothing(t *testing.T) {
	o := operate(t, consultest.Start(t))
	c := conformance.KVComponent("tca", "a", 2, 0)
	require.NoError(t, o.store.Publish(t.Context(), c))
	before := o.dump()
	for _, id := range []string{"a.001", "new one"} {
		revised := conformance.KVRevised(c, 1, 3, overATransaction)
		revised.Policies[id] = numberOfSize(valueLimit + 1)
		err := o.update(o.store, revised)
		refusal, _ := errors.AsType[*kv.TooLargeError](err)
		assert.Equal(t, &kv.TooLargeError{PolicyID: id, Bytes: valueLimit + 1}, refusal, "%v", err)
		assert.True(t, fault.IsPermanent(err))
		assert.Equal(t, before, o.dump())
	}
}

func TestARefusedUpdateMakesTheEventTrueToAnInterruptedOne(t *testing.T) {
	const afterItsFirstWrite = 2
	o := operate(t, consultest.Start(t))
	c := conformance.KVComponent("tca", "a", 1, 0)
	require.NoError(t, o.store.Publish(t.Context(), c))
	revised := conformance.KVRevised(c, 1, 130, 0)
	o.interrupted(afterItsFirstWrite, func(s *consul.Store) { _ = o.update(s, revised) }, func() bool { return false })
	require.Contains(t, o.keys(), "tca:policies/updating")

	revised.Policies["z"] = numberOfSize(valueLimit + 1)
	assert.ErrorAs(t, o.update(o.store, revised), new(*kv.TooLargeError))
	seen := o.read()
	assert.Contains(t, string(seen.Event), fmt.Sprintf(`"policies_count":%d}`, len(seen.Policies)))
	assert.Len(t, o.keys(), 2+len(seen.Policies))
}
