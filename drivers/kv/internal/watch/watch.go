// Package watch shares one source of changes among any number of watchers.
package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Hub wakes the watchers of names.
type Hub struct {
	follow func(context.Context, *Hub)

	mu       sync.Mutex
	watchers map[string]map[chan struct{}]bool
	stop     context.CancelFunc
}

// NewHub returns a hub that runs follow for as long as it has watchers.
func NewHub(follow func(context.Context, *Hub)) *Hub {
	return &Hub{follow: follow, watchers: map[string]map[chan struct{}]bool{}}
}

// Watch returns a channel that is signalled when name is woken, until ctx ends.
// Signals that come before the last was received collapse into it.
func (h *Hub) Watch(ctx context.Context, name string) <-chan struct{} {
	signal := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.watchers) == 0 {
		following, stop := context.WithCancel(context.WithoutCancel(ctx))
		h.stop = stop
		go h.follow(following, h)
	}
	if h.watchers[name] == nil {
		h.watchers[name] = map[chan struct{}]bool{}
	}
	h.watchers[name][signal] = true
	context.AfterFunc(ctx, func() { h.leave(name, signal) })
	return signal
}

func (h *Hub) leave(name string, signal chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.watchers[name], signal); len(h.watchers[name]) == 0 {
		delete(h.watchers, name)
	}
	if len(h.watchers) == 0 {
		h.stop()
	}
}

// Names returns the names that are watched, in order.
func (h *Hub) Names() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.watchers))
}

// Wake signals the watchers of names, and never blocks.
func (h *Hub) Wake(names ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range names {
		for signal := range h.watchers[name] {
			select {
			case signal <- struct{}{}:
			default:
			}
		}
	}
}
