package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

type problems = map[string]drift.Problem

func settingsOf(c kv.Component) kv.Settings {
	c.Confirmed = true
	return kv.Settings{Claim: c.Claim, Config: c.Config, Extras: c.Extras}
}

func (k kvCase) reconfigure(s kv.Settings) {
	k.t.Helper()
	require.NoError(k.t, k.Store.Reconfigure(k.t.Context(), s))
	assert.Empty(k.t, k.drifted(s, nil))
}

func (k kvCase) drifted(s kv.Settings, policies map[string]json.RawMessage) problems {
	k.t.Helper()
	findings, err := k.Store.Inspect(k.t.Context(), s, policies)
	require.NoError(k.t, err)
	found := problems{}
	for _, f := range findings {
		found[strings.TrimPrefix(f.Object, "Key ")] = f.Problem
	}
	return found
}

func (k kvCase) marked() []kv.Marked {
	k.t.Helper()
	marked, err := k.Store.Marked(k.t.Context())
	require.NoError(k.t, err)
	return marked
}

func (k kvCase) reconfiguration() {
	c := KVComponent("tca", "a", 2, 0)
	c.Extras = map[string]json.RawMessage{"dmaap": []byte(`{}`)}
	k.publish(c)
	k.Put("tca:dti", "1")
	want := k.Dump()
	delete(want, "tca:dmaap")
	for _, size := range []int{0, 450 << 10} { // the larger fits in no transaction of Consul's
		s := settingsOf(KVComponent("tca", "a", 0, size+1))
		s.Extras = map[string]json.RawMessage{"rels": s.Config}
		k.reconfigure(s)
		want["tca"], want["tca:rels"] = string(s.Config), string(s.Config)
		assert.Equal(k.t, want, k.Dump())
		assert.Equal(k.t, kv.MarkOf(c.Owner), k.read("tca").Mark)

		k.Delete("tca")
		k.reconfigure(s)
		assert.Equal(k.t, want, k.Dump())
	}
}

func (k kvCase) corrections() {
	c := KVComponent("tca", "a", 1, 0)
	c.Config, c.Extras = []byte(`{"a":1,"b":["é"]}`), map[string]json.RawMessage{"dmaap": []byte(`{}`), "rels": []byte(`[]`)}
	k.publish(c)
	s, published := settingsOf(c), k.Dump()
	k.Put("tca", "not JSON")
	k.Delete("tca:dmaap")
	assert.Equal(k.t, problems{"tca": drift.Edited, "tca:dmaap": drift.Missing}, k.drifted(s, c.Policies))
	k.reconfigure(s)
	assert.Equal(k.t, published, k.Dump())

	k.Put("tca", `{"b": ["\u00e9"], "a": 1.0}`)
	k.Put("tca:rels", `["by hand"]`)
	respelled := k.Dump()
	delete(s.Extras, "rels")
	k.reconfigure(s)
	assert.Equal(k.t, respelled, k.Dump(), "neither the same value nor an operator's key is touched")
}

func (k kvCase) foreignSettings() {
	k.publish(KVComponent("ours", "a", 2, 0))
	k.Put("theirs", "{}")
	before := k.Dump()
	taken, unconfirmed := settingsOf(KVComponent("ours", "b", 0, 0)), settingsOf(KVComponent("theirs", "b", 0, 0))
	unconfirmed.Confirmed = false
	for _, s := range []kv.Settings{taken, unconfirmed, settingsOf(KVComponent("ours:policies/event", "a", 0, 0))} {
		assert.True(k.t, fault.IsPermanent(k.Store.Reconfigure(k.t.Context(), s)), s.Name)
	}
	assert.True(k.t, fault.IsPermanent(k.Store.Adopt(k.t.Context(), taken.Claim)))
	assert.NoError(k.t, k.Store.Disown(k.t.Context(), taken.Claim))
	assert.Equal(k.t, problems{"ours": drift.Edited}, k.drifted(taken, nil))
	assert.Equal(k.t, before, k.Dump())
	assert.Len(k.t, k.marked(), 1)
}

func (k kvCase) racingReconfigurations() {
	const rounds = 5
	c := KVComponent("tca", "a", 2, 0)
	k.publish(c)
	s, update := settingsOf(c), kv.PolicyUpdate{Claim: c.Claim}
	var writers sync.WaitGroup
	writers.Go(func() {
		for i := range rounds {
			s.Config = fmt.Appendf(nil, `{"round":%d}`, i)
			assert.NoError(k.t, k.Store.Reconfigure(k.t.Context(), s))
		}
	})
	for i := range rounds {
		update.Policies, update.Time = KVComponent("tca", "a", 3, i).Policies, c.Time.Add(time.Duration(i+1)*time.Second)
		assert.NoError(k.t, k.Store.UpdatePolicies(k.t.Context(), update))
	}
	writers.Wait()
	assert.Empty(k.t, k.drifted(s, update.Policies))
}

func (k kvCase) driftedPolicies() {
	c := KVComponent("tca", "a", 3, 0)
	k.publish(c)
	k.Put("tca:dti", "1")
	k.Put("tca:policies/items/a.000", "{}")
	k.Delete("tca:policies/items/a.001")
	k.Put("tca:policies/items/a.002", " "+string(c.Policies["a.002"]))
	k.Put("tca:policies/items/stray", "{}")
	k.Delete("tca:policies/event")
	assert.Empty(k.t, k.drifted(settingsOf(c), nil))
	assert.Equal(k.t, problems{
		"tca:policies/items/a.000": drift.Edited, "tca:policies/items/a.001": drift.Missing,
		"tca:policies/items/stray": drift.Edited, "tca:policies/event": drift.Missing,
	}, k.drifted(settingsOf(c), c.Policies))

	for _, policies := range []map[string]json.RawMessage{c.Policies, {}} {
		require.NoError(k.t, k.Store.UpdatePolicies(k.t.Context(), kv.PolicyUpdate{Claim: c.Claim, Policies: policies, Time: c.Time}))
		assert.Empty(k.t, k.drifted(settingsOf(c), policies))
	}
}

func (k kvCase) marks() {
	assert.Empty(k.t, k.marked())
	whole, headless := KVComponent("tca", "a", 1, 0), KVComponent("ves", "b", 100, 0)
	k.publish(whole)
	k.publish(headless)
	for _, key := range []string{"ves", "other", "other/deep:er", "ves:dti"} {
		k.Put(key, "{}")
	}
	kept, leak := kv.Marked{Name: "tca", Mark: kv.MarkOf(whole.Owner)}, kv.Marked{Name: "ves", Mark: kv.MarkOf(headless.Owner)}
	assert.Equal(k.t, []kv.Marked{kept, leak}, k.marked())

	assert.True(k.t, fault.IsPermanent(k.Store.RemoveMarked(k.t.Context(), kv.Marked{Name: "other"})))
	for _, m := range []kv.Marked{leak, leak, {Name: "tca", Mark: leak.Mark}} {
		require.NoError(k.t, k.Store.RemoveMarked(k.t.Context(), m))
	}
	assert.Equal(k.t, []string{"other", "other/deep:er", "tca", "tca:policies/event", "tca:policies/items/a.000", "ves", "ves:dti"}, k.keys())
}

func (k kvCase) adoption() {
	ctx, c := k.t.Context(), KVComponent("tca", "a", 70, 0)
	assert.ErrorIs(k.t, k.Store.Adopt(ctx, c.Claim), kv.ErrNotPublished)
	k.Put("tca", `{ "a": 1 }`)
	k.Put("tca:empty", "")
	k.Put("tca:large", strings.Repeat("x", 450<<10))
	for id, body := range c.Policies {
		k.Put("tca:policies/items/"+id, string(body))
	}
	before := k.Dump()
	for range 2 {
		require.NoError(k.t, k.Store.Adopt(ctx, c.Claim))
		assert.Equal(k.t, kv.MarkOf(c.Owner), k.read("tca").Mark)
		assert.Equal(k.t, before, k.Dump())
	}
	for range 2 {
		require.NoError(k.t, k.Store.Disown(ctx, c.Claim))
		assert.Empty(k.t, k.marked())
		assert.Equal(k.t, before, k.Dump())
	}
	require.NoError(k.t, k.Store.Adopt(ctx, c.Claim))
	k.remove(c, false)
	assert.Empty(k.t, k.keys(), "every key had the mark")
}
