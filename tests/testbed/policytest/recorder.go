package policytest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/loopwright/loopwright/drivers/policy"
)

// Recording is what one connection of a policy.Source has told its listener.
type Recording struct {
	t      testing.TB
	events chan string
	ended  chan struct{}
	err    error
}

// Record listens to a source until the connection or the test ends. The listener
// is busy with each call until Next has taken it.
func Record(t testing.TB, source policy.Source) *Recording {
	r := &Recording{t: t, events: make(chan string), ended: make(chan struct{})}
	go func() {
		defer close(r.ended)
		r.err = source.Listen(t.Context(), recorder(r.events))
	}()
	t.Cleanup(func() { <-r.ended })
	return r
}

// Next waits for the next call: "connected", or notices such as "[-a@3 +a@4]", of which the first is a removal.
func (r *Recording) Next() string {
	r.t.Helper()
	select {
	case event := <-r.events:
		return event
	case <-r.ended:
		r.t.Fatalf("the connection ended: %v", r.err)
	case <-time.After(time.Minute):
		r.t.Fatal("the listener heard nothing")
	}
	return ""
}

// End waits for the error that ends the connection, with no more calls before it.
func (r *Recording) End() error {
	r.t.Helper()
	select {
	case event := <-r.events:
		r.t.Fatalf("the connection went on with %s", event)
	case <-time.After(time.Minute):
		r.t.Fatal("the connection did not end")
	case <-r.ended:
	}
	return r.err
}

type recorder chan<- string

func (r recorder) Connected(ctx context.Context) error { return r.record(ctx, "connected") }

func (r recorder) Heard(ctx context.Context, notices ...policy.Notice) error {
	words := make([]string, len(notices))
	for i, n := range notices {
		sign := "+"
		if n.Removed {
			sign = "-"
		}
		words[i] = sign + n.ID + "@" + n.Version
	}
	return r.record(ctx, fmt.Sprint(words))
}

func (r recorder) record(ctx context.Context, event string) error {
	select {
	case r <- event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
