package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// KVSubject is an empty store, and an operator's own way to its keys.
type KVSubject struct {
	Store kv.Store
	// Put writes a key with no flags, as "consul kv put" does.
	Put    func(key, value string)
	Delete func(key string)
	Dump   func() map[string]string
}

// KV checks a key-value store. It calls open once for each case.
func KV(t *testing.T, open func(*testing.T) KVSubject) {
	for name, run := range map[string]func(kvCase){
		"keys have the DCAE layout":                     kvCase.layout,
		"extra keys come and go with the rest":          kvCase.extraKeys,
		"each owner has its own catalog entries":        kvCase.catalog,
		"no policies, no event":                         kvCase.noPolicies,
		"a repeated publish leaves its own content":     kvCase.repeatedPublish,
		"a name in use is refused":                      kvCase.nameInUse,
		"unusable components are refused":               kvCase.unusable,
		"an earlier user's policies do not show":        kvCase.stalePolicies,
		"names do not see each other":                   kvCase.isolation,
		"a read can be limited to some keys":            kvCase.limitedRead,
		"an unconfirmed claim removes only its keys":    kvCase.unconfirmedRemoval,
		"a confirmed claim removes edits too":           kvCase.confirmedRemoval,
		"a late removal spares the next owner":          kvCase.lateRemoval,
		"one of several racing owners wins, with all":   kvCase.race,
		"readers see all of a large component, or none": kvCase.atomicVisibility,
		"updates of any size replace the policies":      kvCase.updates,
		"an update that changes nothing writes nothing": kvCase.idleUpdate,
		"an update repairs edits":                       kvCase.repair,
		"a refused update writes nothing":               kvCase.refusedUpdates,
		"the latest of racing updates stays":            kvCase.racingUpdates,
		"an update during removal leaves no key":        kvCase.updateDuringRemoval,
		"a reconfiguration leaves the policies":         kvCase.reconfiguration,
		"edits are found and corrected":                 kvCase.corrections,
		"a reconfiguration respects other owners":       kvCase.foreignSettings,
		"reconfigurations and updates may race":         kvCase.racingReconfigurations,
		"drifted policies are found":                    kvCase.driftedPolicies,
		"marks are listed and removed":                  kvCase.marks,
		"keys are adopted and disowned as they are":     kvCase.adoption,
		"a catalog entry is replaced whole":             kvCase.changedEntry,
		"watchers hear of every change":                 kvCase.watching,
	} {
		t.Run(name, func(t *testing.T) { run(kvCase{t, open(t)}) })
	}
}

// KVComponent returns a component whose every value names its owner and is padded by size bytes.
func KVComponent(name, owner string, policies, size int) kv.Component {
	value := func(id string) []byte {
		return fmt.Appendf(nil, `{"id":%q,"owner":%q,"padding":%q}`, id, owner, strings.Repeat("x", size))
	}
	c := kv.Component{
		Claim:    kv.Claim{Name: name, Owner: fmt.Sprintf("%032x", owner)},
		Config:   value("config"),
		Policies: map[string]json.RawMessage{},
		UpdateID: "update-" + owner,
		Time:     time.Date(2021, 1, 2, 4, 4, 5, 670_000_000, time.FixedZone("CET", 3600)),
	}
	for i := range policies {
		id := fmt.Sprintf("%s.%03d", owner, i)
		c.Policies[id] = value(id)
	}
	return c
}

// KVHolds reports whether a snapshot has the whole of a KVComponent, and no other policy.
func KVHolds(snapshot kv.Snapshot, c kv.Component) bool {
	return slices.Equal(snapshot.Config, c.Config) &&
		strings.Contains(string(snapshot.Event), c.UpdateID) == (len(c.Policies) > 0) &&
		slices.EqualFunc(snapshot.Policies, slices.Sorted(maps.Keys(c.Policies)), func(e kv.Entry, id string) bool {
			return e.Key == "policies/items/"+id && slices.Equal(e.Value, c.Policies[id])
		})
}

type kvCase struct {
	t *testing.T
	KVSubject
}

func (k kvCase) layout() {
	c := KVComponent("tca", "a", 0, 0)
	c.Config = []byte(`{"z": 1.0, "a": "<<t0>> é"}`)
	c.Policies = map[string]json.RawMessage{"DCAE.Config_cpu-~": []byte(`{"b": 1}`), "a/b c+é:%": []byte(`[]`)}
	k.publish(c)
	assert.Equal(k.t, map[string]string{
		"tca":                                  string(c.Config),
		"tca:policies/event":                   `{"action":"gathered","timestamp":"2021-01-02T03:04:05.670Z","update_id":"update-a","policies_count":2}`,
		"tca:policies/items/DCAE.Config_cpu-~": `{"b": 1}`,
		"tca:policies/items/a/b%20c%2B%C3%A9%3A%25": `[]`,
	}, k.Dump())
	assert.NotZero(k.t, k.read("tca").Mark)
	assert.NotEmpty(k.t, k.Store.Target())
	assert.NoError(k.t, k.Store.Ping(k.t.Context()))
	address, err := k.Store.Locate(k.t.Context(), "tca")
	assert.NoError(k.t, err)
	assert.Empty(k.t, address)
}

func (k kvCase) noPolicies() {
	k.publish(KVComponent("tca", "a", 0, 0))
	assert.Equal(k.t, []string{"tca"}, k.keys())
}

func (k kvCase) repeatedPublish() {
	for _, policies := range []int{2, 2, 150, 150, 100, 0} {
		c := KVComponent("tca", "a", policies, policies)
		k.publish(c)
		assert.True(k.t, KVHolds(k.read("tca"), c), "%d policies", policies)
	}
}

func (k kvCase) nameInUse() {
	k.publish(KVComponent("ours", "a", 2, 0))
	k.Put("theirs", "{}")
	k.Put("empty", "")
	before := k.Dump()
	for _, name := range []string{"ours", "theirs", "empty"} {
		c := KVComponent(name, "b", 100, 0)
		err := k.Store.Publish(k.t.Context(), c)
		assert.ErrorContains(k.t, err, "in use")
		assert.True(k.t, fault.IsPermanent(err))
		k.remove(c, false)
	}
	assert.Equal(k.t, before, k.Dump())
}

func (k kvCase) unusable() {
	k.Put("tca:dti", "1")
	for _, name := range []string{"", "tca:dti", "a/b", "a\nb", "\xff", strings.Repeat("n", 256)} {
		c := KVComponent(name, "a", 1, 0)
		assert.True(k.t, fault.IsPermanent(k.Store.Publish(k.t.Context(), c)), "%q", name)
		assert.Zero(k.t, k.read(name))
		k.remove(c, true)
	}
	err := k.Store.Publish(k.t.Context(), kv.Component{Claim: kv.Claim{Name: "tca"}, Policies: map[string]json.RawMessage{"": nil, "p": nil}})
	assert.Regexp(k.t, `no owner.*is empty.*no id.*"p" is not JSON`, err)
	assert.Equal(k.t, []string{"tca:dti"}, k.keys())
}

func (k kvCase) stalePolicies() {
	for _, policies := range []int{0, 1, 150} {
		k.publish(KVComponent("tca", "earlier", 3, 0))
		k.Delete("tca")
		k.Put("tca:policies/items/by-hand", "{}")
		k.Put("tca:dmaap", "{}")
		extras := []kv.Entry{{Key: "dmaap", Value: []byte("{}")}}
		assert.Equal(k.t, kv.Snapshot{Extras: extras}, k.read("tca"))

		c := KVComponent("tca", "later", policies, 0)
		k.publish(c)
		assert.True(k.t, KVHolds(k.read("tca"), c))
		assert.Equal(k.t, extras, k.read("tca").Extras)
		k.remove(c, true)
	}
}

func (k kvCase) isolation() {
	for _, name := range []string{"tca2", "tc", "TCA", "t%a", "t_a", "tcä"} {
		k.publish(KVComponent(name, name, 2, 0))
		k.Put(name+":dti", "1")
	}
	k.Put("tca/elsewhere", "1")
	others := k.Dump()
	assert.Zero(k.t, k.read("tca"))
	c := KVComponent("tca", "a", 2, 0)
	k.publish(c)
	assert.True(k.t, KVHolds(k.read("tca"), c))
	assert.Empty(k.t, k.read("tca").Extras)
	assert.Len(k.t, k.read("tcä").Policies, 2)
	k.remove(c, true)
	assert.Equal(k.t, others, k.Dump())
}

func (k kvCase) limitedRead() {
	c := KVComponent("tca", "a", 2, 0)
	k.publish(c)
	for key, value := range map[string]string{"rel": "1", "rels": "2", "relay": "3", "dti": "4", "dmaap": ""} {
		k.Put("tca:"+key, value)
	}
	assert.Equal(k.t, kv.Snapshot{
		Config: c.Config, Mark: kv.MarkOf(c.Owner),
		Extras: []kv.Entry{{Key: "rel", Value: []byte("1")}, {Key: "rels", Value: []byte("2")}},
	}, k.read("tca", "rels", "rel", "dmaap", "p"))
}

func (k kvCase) unconfirmedRemoval() {
	c := KVComponent("tca", "a", 150, 0)
	k.remove(c, false)
	k.Put("tca:dti", "1")
	k.publish(c)
	k.Put("tca:policies/items/a.007", "{}")
	k.remove(c, false)
	assert.Equal(k.t, []string{"tca:dti", "tca:policies/items/a.007"}, k.keys())
}

func (k kvCase) confirmedRemoval() {
	for _, meddle := range []func(){func() {}, func() { k.Put("tca", "{}") }, func() { k.Delete("tca") }} {
		c := KVComponent("tca", "a", 150, 0)
		k.publish(c)
		k.Put("tca:dti", "1")
		k.Put("tca:policies/items/a.007", "{}")
		meddle()
		k.remove(c, true)
		assert.Empty(k.t, k.keys())
		k.remove(c, true)
	}
}

func (k kvCase) lateRemoval() {
	k.publish(KVComponent("tca", "next", 2, 0))
	k.Put("tca:dti", "1")
	for _, meddle := range []func(){func() {}, func() { k.Put("tca", "{}") }, func() { k.Delete("tca") }} {
		meddle()
		before := k.Dump()
		k.remove(KVComponent("tca", "earlier", 0, 0), true)
		assert.Equal(k.t, before, k.Dump())
	}
}

func (k kvCase) race() {
	for _, policies := range []int{2, 150, 150} {
		var racers sync.WaitGroup
		winners := make(chan kv.Component, 4)
		for i := range cap(winners) {
			racers.Go(func() {
				c := KVComponent("tca", fmt.Sprint("owner", i), policies, 0)
				if k.Store.Publish(k.t.Context(), c) == nil {
					winners <- c
				} else {
					assert.NoError(k.t, k.Store.Remove(k.t.Context(), c.Claim))
				}
			})
		}
		racers.Wait()
		require.Len(k.t, winners, 1)
		winner := <-winners
		assert.True(k.t, KVHolds(k.read("tca"), winner))
		k.remove(winner, false)
		assert.Empty(k.t, k.keys())
	}
}

func (k kvCase) atomicVisibility() {
	c := KVComponent("tca", "a", 100, 10<<10)
	done := make(chan struct{})
	go func() {
		defer close(done)
		assert.NoError(k.t, k.Store.Publish(k.t.Context(), c))
		assert.NoError(k.t, k.Store.Remove(k.t.Context(), c.Claim))
		assert.NoError(k.t, k.Store.Publish(k.t.Context(), c))
	}()
	for {
		select {
		case <-done:
			assert.True(k.t, KVHolds(k.read("tca"), c))
			return
		default:
			seen := k.read("tca")
			assert.True(k.t, KVHolds(seen, c) || assert.ObjectsAreEqual(kv.Snapshot{}, seen), "saw %d policies", len(seen.Policies))
		}
	}
}

func (k kvCase) publish(c kv.Component) {
	k.t.Helper()
	require.NoError(k.t, k.Store.Publish(k.t.Context(), c))
}

func (k kvCase) remove(c kv.Component, confirmed bool) {
	k.t.Helper()
	c.Confirmed = confirmed
	require.NoError(k.t, k.Store.Remove(k.t.Context(), c.Claim))
}

func (k kvCase) read(name string, only ...string) kv.Snapshot {
	k.t.Helper()
	snapshot, err := k.Store.Read(k.t.Context(), name, only...)
	require.NoError(k.t, err)
	return snapshot
}

func (k kvCase) keys() []string { return slices.Sorted(maps.Keys(k.Dump())) }
