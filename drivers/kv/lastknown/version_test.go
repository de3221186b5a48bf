package lastknown

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

// counter holds its version as its one configuration, and takes a millisecond to tell it.
type counter struct {
	kv.Store
	version, questions, reads atomic.Uint64
}

func (c *counter) Version(context.Context) uint64 {
	c.questions.Add(1)
	defer time.Sleep(time.Millisecond)
	return c.version.Load()
}

func (c *counter) Read(context.Context, string, ...string) (kv.Snapshot, error) {
	c.reads.Add(1)
	return kv.Snapshot{Config: []byte{byte(c.version.Load())}}, nil
}

func TestReadsShareAQuestionAndMissNoWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &counter{}
		store.version.Store(1)
		_, reader := New(store, slog.New(slog.DiscardHandler))
		read := func() byte {
			snapshot, err := reader.Read(t.Context(), "tca")
			assert.NoError(t, err)
			return snapshot.Config[0]
		}
		read()
		var reading sync.WaitGroup
		for range 100 {
			reading.Go(func() { read() })
		}
		reading.Wait()
		assert.EqualValues(t, 1, store.reads.Load())
		assert.LessOrEqual(t, store.questions.Load(), uint64(3))

		reading.Go(func() { read() })
		synctest.Wait()
		store.version.Store(2)
		assert.EqualValues(t, 2, read(), "the answer that was on its way is older than the write")
		reading.Wait()
	})
}

func TestNarrowReadsAreSparedAgainAfterAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &counter{}
		_, reader := New(store, slog.New(slog.DiscardHandler))
		for _, version := range []uint64{1, 257, 257, 257} { // the configuration stays the same
			store.version.Store(version)
			_, err := reader.Read(t.Context(), "tca", "dmaap")
			require.NoError(t, err)
		}
		assert.EqualValues(t, 2, store.reads.Load())
	})
}

func TestASlowReadDoesNotUndoAPolicyUpdate(t *testing.T) {
	m, about, now := newMemory(maxBytes), subject{keysOf, "tca"}, time.Now()
	old := kv.Snapshot{Config: []byte(`{}`)}
	m.put(fact{subject: about, snapshot: old, asOf: now.Add(-time.Hour)})
	require.True(t, m.amend(kv.PolicyUpdate{Claim: kv.Claim{Name: "tca"}, Policies: map[string]json.RawMessage{"a": []byte(`1`)}, Time: now}))
	m.put(fact{subject: about, snapshot: old, asOf: now.Add(-time.Second)})
	held, _ := m.get(about)
	assert.Len(t, held.snapshot.Policies, 1)
}

func TestMemoryFollowsConsul(t *testing.T) {
	ctx := t.Context()
	store, err := consul.New(consul.Options{Address: consultest.Start(t)})
	require.NoError(t, err)
	writer, served := New(store, slog.New(slog.DiscardHandler))
	claim := kv.Claim{Name: "tca", Owner: "0123456789abcdef0123456789abcdef"}
	truth := func() kv.Snapshot {
		snapshot, err := store.Read(ctx, claim.Name)
		require.NoError(t, err)
		return snapshot
	}
	update := func(policies map[string]json.RawMessage) kv.PolicyUpdate {
		return kv.PolicyUpdate{Claim: claim, Policies: policies, UpdateID: "next", Time: time.Now()}
	}
	require.NoError(t, writer.Publish(ctx, kv.Component{Claim: claim, Config: []byte(`{}`), UpdateID: "first", Time: time.Now().Add(-time.Hour)}))
	require.NoError(t, writer.UpdatePolicies(ctx, update(map[string]json.RawMessage{"b/c": []byte(`1`), "a": []byte(`2`)})))
	remembered, _ := served.(*reader).memory.get(subject{keysOf, claim.Name})
	assert.Equal(t, truth(), remembered.snapshot, "an update is remembered without a read")

	for _, byAnother := range []func() error{
		func() error { return nil },
		func() error { return store.UpdatePolicies(ctx, update(map[string]json.RawMessage{"a": []byte(`3`)})) },
		func() error { return store.Remove(ctx, claim) },
	} {
		require.NoError(t, byAnother())
		require.NotZero(t, store.Version(ctx))
		snapshot, err := served.Read(ctx, claim.Name)
		require.NoError(t, err)
		assert.Equal(t, truth(), snapshot)
	}
}
