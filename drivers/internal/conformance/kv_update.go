package conformance

import (
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// KVRevised returns a KVComponent as it is some seconds later, with every policy changed.
func KVRevised(c kv.Component, seconds, policies, size int) kv.Component {
	ids := KVComponent(c.Name, "a", policies, 0).Policies
	c.Policies = map[string]json.RawMessage{}
	for id := range ids {
		c.Policies[id] = fmt.Appendf(nil, `{"id":%q,"revision":%d,"padding":"%*s"}`, id, seconds, size, "")
	}
	c.UpdateID, c.Time = fmt.Sprintf("revision-%d.", seconds), c.Time.Add(time.Duration(seconds)*time.Second)
	return c
}

// KVUpdate returns the update that gives a component its policies.
func KVUpdate(c kv.Component) kv.PolicyUpdate {
	return kv.PolicyUpdate{Claim: c.Claim, Policies: c.Policies, UpdateID: c.UpdateID, Time: c.Time}
}

func (k kvCase) update(c kv.Component) error {
	return k.Store.UpdatePolicies(k.t.Context(), KVUpdate(c))
}

func (k kvCase) updates() {
	c := KVComponent("tca", "a", 0, 0)
	k.publish(c)
	k.Put("tca:dti", "1")
	for i, shape := range []struct{ policies, size int }{
		{2, 0}, {59, 0}, {60, 0}, {150, 0}, {1, 0}, {2, 400 << 10}, {3, 511 << 10}, {3, 200 << 10}, {1, 383 << 10},
	} {
		revised := KVRevised(c, i+1, shape.policies, shape.size)
		require.NoError(k.t, k.update(revised), "%+v", shape)
		assert.True(k.t, KVHolds(k.read("tca"), revised), "%+v", shape)
		assert.Len(k.t, k.keys(), 3+shape.policies)
	}
	require.NoError(k.t, k.update(KVRevised(c, 10, 0, 0)))
	assert.Equal(k.t, map[string]string{
		"tca": string(c.Config), "tca:dti": "1",
		"tca:policies/event": `{"action":"updated","timestamp":"2021-01-02T03:04:15.670Z","update_id":"revision-10.","policies_count":0}`,
	}, k.Dump())
}

func (k kvCase) idleUpdate() {
	for _, policies := range []int{0, 2} {
		c := KVComponent("tca", "a", policies, 0)
		k.publish(c)
		before := k.Dump()
		for _, shift := range []time.Duration{time.Hour, -time.Hour} {
			same := c
			same.UpdateID, same.Time = "another", c.Time.Add(shift)
			require.NoError(k.t, k.update(same))
			assert.Equal(k.t, before, k.Dump())
		}
	}
}

func (k kvCase) repair() {
	c := KVRevised(KVComponent("tca", "a", 0, 0), 1, 2, 0)
	k.publish(c)
	for i, meddle := range []func(){
		func() { k.Delete("tca:policies/items/a.000") },
		func() { k.Put("tca:policies/items/a.001", "{") },
		func() { k.Put("tca:policies/items/by-hand", "{}") },
		func() { k.Delete("tca:policies/event") },
		func() { k.Put("tca:policies/event", "nonsense") },
		func() { k.Put("tca:policies/event", `{"timestamp":"2020-01-01T00:00:00Z","policies_count":7}`) },
		func() { k.Put("tca:policies/event", `{"timestamp":"2999-01-01T00:00:00Z","policies_count":7}`) },
		func() { k.Put("tca:policies/updating", "nonsense") },
	} {
		meddle()
		c.UpdateID = fmt.Sprint("repair-", i)
		require.NoError(k.t, k.update(c), i)
		assert.True(k.t, KVHolds(k.read("tca"), c), i)
		assert.Len(k.t, k.keys(), 4, i)
	}
}

func (k kvCase) refusedUpdates() {
	c := KVComponent("tca", "a", 1, 0)
	revised := KVRevised(c, 2, 2, 0)
	refused := func(c kv.Component, want error) {
		k.t.Helper()
		before, err := k.Dump(), k.update(c)
		assert.True(k.t, fault.IsPermanent(err), "%v", err)
		if want != nil {
			assert.ErrorIs(k.t, err, want)
		}
		assert.Equal(k.t, before, k.Dump())
	}
	refused(revised, kv.ErrNotPublished)
	k.publish(c)
	stranger := KVComponent("tca", "b", 1, 0)
	stranger.Confirmed = true
	refused(stranger, kv.ErrNotPublished)
	refused(kv.Component{Claim: c.Claim, Time: revised.Time, Policies: map[string]json.RawMessage{"p": []byte("{")}}, nil)
	refused(KVComponent("tca:dti", "a", 1, 0), nil)

	k.Put("tca", string(c.Config))
	refused(revised, kv.ErrNotPublished)
	c.Confirmed, revised.Confirmed = true, true
	require.NoError(k.t, k.update(revised))
	refused(KVRevised(c, 1, 2, 0), kv.ErrSuperseded)
}

func (k kvCase) racingUpdates() {
	c := KVComponent("tca", "a", 1, 0)
	k.publish(c)
	var racers sync.WaitGroup
	for seconds := 1; seconds <= 3; seconds++ {
		racers.Go(func() {
			if err := k.update(KVRevised(c, seconds, 150-seconds, 0)); err != nil {
				assert.ErrorIs(k.t, err, kv.ErrSuperseded)
			}
		})
	}
	racers.Wait()
	assert.True(k.t, KVHolds(k.read("tca"), KVRevised(c, 3, 147, 0)))
}

func (k kvCase) updateDuringRemoval() {
	for round := range 12 {
		c := KVComponent("tca", "a", 1, 0)
		k.publish(c)
		var updating sync.WaitGroup
		updating.Go(func() {
			if err := k.update(KVRevised(c, 1, []int{3, 150, 300}[round%3], 0)); err != nil {
				assert.ErrorIs(k.t, err, kv.ErrNotPublished)
			}
		})
		k.remove(c, round%2 == 0)
		updating.Wait()
		require.Empty(k.t, k.keys())
	}
}
