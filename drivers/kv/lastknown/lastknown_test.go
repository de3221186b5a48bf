package lastknown

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// scripted is a store whose reads take a while and may then fail.
type scripted struct {
	kv.Store
	now chan script
}

type script struct {
	config string
	delay  time.Duration
	err    error
}

func (s scripted) set(next script) {
	<-s.now
	s.now <- next
}

func (s scripted) Read(context.Context, string, ...string) (kv.Snapshot, error) {
	now := <-s.now
	s.now <- now
	time.Sleep(now.delay)
	if now.err != nil || now.config == "" {
		return kv.Snapshot{}, now.err
	}
	return kv.Snapshot{Config: []byte(now.config)}, nil
}

func (scripted) Remove(context.Context, kv.Claim) error { return nil }

// inBubble runs test on a clock of its own.
func inBubble(t *testing.T, test func(t *testing.T, store scripted, writer kv.Store, read func() (string, error))) {
	synctest.Test(t, func(t *testing.T) {
		store := scripted{now: make(chan script, 1)}
		store.now <- script{config: "1"}
		writer, reader := New(store, slog.New(slog.DiscardHandler))
		test(t, store, writer, func() (string, error) {
			snapshot, err := reader.Read(t.Context(), "tca")
			return string(snapshot.Config), err
		})
		time.Sleep(time.Minute)
	})
}

func TestOnlyTheFirstRequestsWaitForAStoreThatHangs(t *testing.T) {
	inBubble(t, func(t *testing.T, store scripted, _ kv.Store, read func() (string, error)) {
		began := time.Now()
		_, err := read()
		require.NoError(t, err)
		store.set(script{delay: 15 * time.Second, err: errors.New("timeout")})
		for range 100 {
			config, err := read()
			stale, _ := errors.AsType[*kv.StaleError](err)
			require.NotNil(t, stale)
			assert.Equal(t, began, stale.AsOf)
			assert.Equal(t, "1", config)
		}
		assert.Equal(t, patience+probePatience, time.Since(began))

		store.set(script{config: "2"})
		time.Sleep(probeEvery)
		config, err := read()
		assert.NoError(t, err)
		assert.Equal(t, "2", config)
	})
}

func TestAStoreThatAnswersOthersIsWaitedFor(t *testing.T) {
	inBubble(t, func(t *testing.T, store scripted, _ kv.Store, read func() (string, error)) {
		_, _ = read()
		store.set(script{config: "2", delay: 2 * patience})
		go func() {
			for range 4 {
				time.Sleep(patience / 2)
				store.set(script{config: "2"})
				_, _ = read()
			}
		}()
		_, err := read()
		assert.NoError(t, err)
	})
}

func TestARefusalIsNotHidden(t *testing.T) {
	inBubble(t, func(t *testing.T, store scripted, _ kv.Store, read func() (string, error)) {
		_, _ = read()
		denied := fault.Permanentf("permission denied")
		store.set(script{err: denied})
		_, err := read()
		assert.Equal(t, denied, err)
	})
}

func TestASlowReadDoesNotBringBackWhatWasRemoved(t *testing.T) {
	inBubble(t, func(t *testing.T, store scripted, writer kv.Store, read func() (string, error)) {
		store.set(script{config: "1", delay: time.Second})
		go func() { _, _ = read() }()
		time.Sleep(time.Millisecond)
		store.set(script{err: errors.New("down")})
		require.NoError(t, writer.Remove(t.Context(), kv.Claim{Name: "tca"}))
		time.Sleep(time.Second)
		config, _ := read()
		assert.Empty(t, config)
	})
}

func TestMemoryForgetsTheLeastRecentlyUsed(t *testing.T) {
	sized := func(name string, size int) fact {
		return fact{subject: subject{keysOf, name}, snapshot: kv.Snapshot{Config: make([]byte, size)}}
	}
	m := newMemory(25_000)
	m.put(sized("a", 10_000))
	m.put(sized("b", 10_000))
	m.get(subject{keysOf, "a"})
	m.put(sized("c", 10_000))
	m.put(sized("c", 30_000))
	for name, want := range map[string]bool{"a": true, "b": false, "c": false} {
		_, known := m.get(subject{keysOf, name})
		assert.Equal(t, want, known, name)
	}
	assert.Equal(t, 25_000-sized("a", 10_000).bytes(), m.room)
}
