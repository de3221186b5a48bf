package lastknown

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/loopwright/loopwright/internal/fault"
)

const (
	// patience is how long the store may leave every call unanswered before it counts as hanging.
	patience = 2 * time.Second
	// While it hangs, one call in each probeEvery is let through, and awaited for probePatience.
	probeEvery    = time.Second
	probePatience = 250 * time.Millisecond
)

var errHanging = errors.New("the key-value store does not answer")

type question func(context.Context) (fact, error)

// breaker spares callers the wait for a store that hangs. One that fails at once
// is always asked, so that its return is noticed at once too.
type breaker struct {
	log *slog.Logger

	mu       sync.Mutex
	down     bool
	hanging  bool
	probed   time.Time
	answered time.Time
}

// call gives up sooner on a question that the caller can do without. The question
// runs on, to the store's own timeout, so that a late answer is still remembered.
func (b *breaker) call(ctx context.Context, optional bool, ask question) (fact, error) {
	limit, hanging := b.admit(optional)
	if limit == 0 {
		return fact{}, errHanging
	}
	var found fact
	done := make(chan error, 1)
	go func() {
		began := time.Now()
		var err error
		found, err = ask(context.WithoutCancel(ctx))
		b.observe(err, err != nil && time.Since(began) >= patience)
		done <- err
	}()
	for overdue := time.After(limit); ; {
		select {
		case err := <-done:
			return found, err
		case <-ctx.Done():
			return fact{}, ctx.Err()
		case <-overdue:
			if b.busy() {
				overdue = time.After(probePatience)
				continue
			}
			if !hanging {
				b.observe(errHanging, true)
			}
			if optional || hanging {
				return fact{}, errHanging
			}
		}
	}
}

// briefly asks a question for the sake of the memory alone.
func (b *breaker) briefly(ctx context.Context, ask question) {
	b.observe(nil, false) // it follows a write, which the store has just taken
	_, _ = b.call(ctx, true, ask)
}

func (b *breaker) isDown() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.down
}

// busy tells a store that is working through a crowd of calls from one that hangs.
func (b *breaker) busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Since(b.answered) < patience
}

// admit returns how long to wait for a call, or 0 if it is not to be made.
func (b *breaker) admit(optional bool) (limit time.Duration, hanging bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.hanging || !optional:
		return patience, b.hanging
	case time.Since(b.probed) < probeEvery:
		return 0, true
	}
	b.probed = time.Now()
	return probePatience, true
}

func (b *breaker) observe(err error, hanging bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	down := err != nil && !fault.IsPermanent(err)
	if down && !b.down {
		b.log.Warn("the key-value store cannot be read; config binding serves what it last knew", "error", err)
	} else if b.down && !down {
		b.log.Info("the key-value store answers again")
	}
	if b.down, b.hanging = down, hanging; !down {
		b.answered = time.Now()
	}
}
