package lastknown

import (
	"context"
	"sync"
	"time"
)

const (
	// versionPatience is how long a read waits to learn that it need not be made.
	versionPatience = 100 * time.Millisecond
	// versionTimeout ends a question on a dead connection, behind which all others would queue.
	versionTimeout = time.Second
)

// versioned is a store that can tell cheaply whether any of its keys has changed.
type versioned interface {
	// Version is another after each write, by anyone. It is 0 if it cannot be told.
	Version(ctx context.Context) uint64
}

// versions lets all the reads that are waiting share one question. None gets the
// answer to a question that was asked before it came, so none misses an earlier write.
type versions struct {
	store versioned

	mu     sync.Mutex
	asking bool
	next   *answer
}

type answer struct {
	given   chan struct{}
	version uint64
}

// current returns 0 if the store has no versions, or is slow to tell.
func (v *versions) current(ctx context.Context) uint64 {
	if v.store == nil {
		return 0
	}
	v.mu.Lock()
	if v.next == nil {
		v.next = &answer{given: make(chan struct{})}
	}
	awaited := v.next
	if !v.asking {
		v.asking = true
		go v.ask(context.WithoutCancel(ctx))
	}
	v.mu.Unlock()
	select {
	case <-awaited.given:
		return awaited.version
	case <-time.After(versionPatience):
		return 0
	}
}

func (v *versions) ask(ctx context.Context) {
	for {
		v.mu.Lock()
		awaited := v.next
		v.next, v.asking = nil, awaited != nil
		v.mu.Unlock()
		if awaited == nil {
			return
		}
		limited, cancel := context.WithTimeout(ctx, versionTimeout)
		awaited.version = v.store.Version(limited)
		cancel()
		close(awaited.given)
	}
}
