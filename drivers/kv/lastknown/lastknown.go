// Package lastknown remembers what a key-value store held, so that components
// still get their configuration while the store is down, and sooner while it does not change.
package lastknown

import (
	"context"
	"log/slog"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
)

const maxBytes = 256 << 20

// New returns store with its writes remembered, and a reader that falls back on
// that memory. The reads of the returned store are never stale.
func New(store kv.Store, log *slog.Logger) (kv.Store, kv.Reader) {
	r := &reader{Reader: store, memory: newMemory(maxBytes), breaker: &breaker{log: log}}
	r.versions.store, _ = store.(versioned)
	return writer{store, r}, r
}

// writer reads back what it writes, since only the store knows the whole of a
// component. A read that fails leaves what was known, and does not fail the write.
type writer struct {
	kv.Store
	reader *reader
}

func (w writer) Publish(ctx context.Context, c kv.Component) error {
	return w.thenRead(ctx, c.Name, w.Store.Publish(ctx, c))
}

// UpdatePolicies is called for thousands of components at a time, so it reads back only those that are not known.
func (w writer) UpdatePolicies(ctx context.Context, update kv.PolicyUpdate) error {
	err := w.Store.UpdatePolicies(ctx, update)
	if err == nil && w.reader.memory.amend(update) {
		return nil
	}
	return w.thenRead(ctx, update.Name, err)
}

func (w writer) Reconfigure(ctx context.Context, s kv.Settings) error {
	return w.thenRead(ctx, s.Name, w.Store.Reconfigure(ctx, s))
}

func (w writer) Adopt(ctx context.Context, claim kv.Claim) error {
	return w.thenRead(ctx, claim.Name, w.Store.Adopt(ctx, claim))
}

func (w writer) Disown(ctx context.Context, claim kv.Claim) error {
	return w.thenRead(ctx, claim.Name, w.Store.Disown(ctx, claim))
}

func (w writer) RemoveMarked(ctx context.Context, m kv.Marked) error {
	return w.thenRead(ctx, m.Name, w.Store.RemoveMarked(ctx, m))
}

func (w writer) Remove(ctx context.Context, claim kv.Claim) error {
	err := w.Store.Remove(ctx, claim)
	if err == nil {
		w.reader.memory.put(fact{subject: subject{keysOf, claim.Name}, asOf: time.Now()})
	}
	return w.thenRead(ctx, claim.Name, err) // the name may have another owner
}

func (w writer) thenRead(ctx context.Context, name string, err error) error {
	if err == nil {
		w.reader.breaker.briefly(ctx, func(ctx context.Context) (fact, error) { return w.reader.readAll(ctx, name, 0) })
	}
	return err
}

func (w writer) Register(ctx context.Context, s kv.Service) error {
	err := w.Store.Register(ctx, s)
	if err == nil {
		w.reader.memory.put(fact{subject: subject{serviceOf, s.Owner}, text: s.Name, asOf: time.Now()})
		w.relocate(ctx, s.Name)
	}
	return err
}

func (w writer) Deregister(ctx context.Context, owner string) error {
	err := w.Store.Deregister(ctx, owner)
	if service, known := w.reader.memory.get(subject{serviceOf, owner}); known && err == nil {
		w.relocate(ctx, service.text)
	}
	return err
}

func (w writer) relocate(ctx context.Context, service string) {
	w.reader.breaker.briefly(ctx, func(ctx context.Context) (fact, error) { return w.reader.locate(ctx, service) })
}
