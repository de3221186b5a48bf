package consul

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/loopwright/loopwright/drivers/kv/internal/watch"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	// blockFor is how long Consul holds a query. It adds up to a sixteenth.
	blockFor = 30 * time.Second
	// gatherFor lets a burst of writes count as one.
	gatherFor      = 50 * time.Millisecond
	reconnectAfter = time.Second
	// pollEvery is the pace where Consul refuses to be watched.
	pollEvery = 5 * time.Second
	// fewNames are cheaper to read again than to tell apart.
	fewNames = 4
)

// Watch implements kv.Reader. All names share one blocking query, because Consul
// allows a client only some 200 connections.
func (s *Store) Watch(ctx context.Context, name string) <-chan struct{} {
	return s.keyWatchers.Watch(ctx, name)
}

// WatchCatalog implements kv.Reader.
func (s *Store) WatchCatalog(ctx context.Context) <-chan struct{} {
	return s.catalogWatchers.Watch(ctx, "")
}

func (c *client) followKeys(ctx context.Context, hub *watch.Hub) {
	c.follow(ctx, hub, listing("")+"&", func(since uint64) { c.wakeChanged(ctx, hub, hub.Names(), since) })
}

func (c *client) followCatalog(ctx context.Context, hub *watch.Hub) {
	c.follow(ctx, hub, "/v1/catalog/services?", func(uint64) { hub.Wake("") })
}

// follow calls changed whenever the index of a query moves on. It wakes everyone
// when it cannot know what was missed: at first, after a failure, and after a restore.
func (c *client) follow(ctx context.Context, hub *watch.Hub, query string, changed func(since uint64)) {
	blocking := c.forBlocking()
	defer blocking.http.CloseIdleConnections()
	for since := uint64(0); ; {
		index, err := blocking.index(ctx, fmt.Sprintf("%sindex=%d&wait=%s", query, since, blockFor))
		pause := gatherFor
		switch {
		case fault.IsPermanent(err):
			hub.Wake(hub.Names()...)
			pause = pollEvery
		case err != nil:
			pause = reconnectAfter
		case since == 0 || index < since:
			hub.Wake(hub.Names()...)
		case index > since:
			changed(since)
		}
		if since = index; clock.Sleep(ctx, pause) != nil {
			return
		}
	}
}

// wakeChanged finds the changed ones among sorted names without reading any value.
// A prefix's index is that of the last write or deletion under it, so one query
// can rule out all the names that share it.
func (c *client) wakeChanged(ctx context.Context, hub *watch.Hub, names []string, since uint64) {
	if len(names) == 0 {
		return
	}
	prefix := commonPrefix(names[0], names[len(names)-1])
	var err error
	if prefix != "" {
		var index uint64
		if index, err = c.index(ctx, listing(prefix)); err == nil && index <= since {
			return
		}
	}
	if err != nil || len(names) <= fewNames {
		hub.Wake(names...)
		return
	}
	if names[0] == prefix {
		hub.Wake(prefix)
		names = names[1:]
	}
	for len(names) > 0 {
		next := names[0][len(prefix)]
		n := slices.IndexFunc(names, func(name string) bool { return name[len(prefix)] != next })
		if n < 0 {
			n = len(names)
		}
		c.wakeChanged(ctx, hub, names[:n], since)
		names = names[n:]
	}
}

func commonPrefix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// listing asks for the least that still has the index of a whole prefix.
func listing(prefix string) string { return "/v1/kv/" + url.PathEscape(prefix) + "?keys&separator=:" }

// index returns the index of a query's result, or 0 and an error.
func (c *client) index(ctx context.Context, query string) (uint64, error) {
	answer, err := c.call(ctx, http.MethodGet, query, nil)
	if err == nil && answer.status != http.StatusNotFound {
		err = answer.err()
	}
	if err != nil {
		return 0, err
	}
	if answer.index == 0 {
		return 0, fault.Permanentf("the answer has no X-Consul-Index")
	}
	return answer.index, nil
}

// forBlocking returns a client with a connection of its own, which ordinary calls never wait for.
func (c *client) forBlocking() *client {
	patient := *c.http
	patient.Timeout += blockFor + blockFor/16
	patient.Transport = c.transport.Clone()
	return &client{base: c.base, token: c.token, http: &patient}
}
