package policytest

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
)

// Listeners counts the open websockets, or the long polls that are waiting.
func (e *Engine) Listeners() int {
	e.feed.mu.Lock()
	defer e.feed.mu.Unlock()
	return len(e.feed.listeners)
}

// AwaitListeners waits until there are at least n Listeners. What is sent from then on arrives.
func (e *Engine) AwaitListeners(t testing.TB, n int) {
	t.Helper()
	require.Eventually(t, func() bool { return e.Listeners() >= n }, time.Minute, 5*time.Millisecond,
		"fewer than %d listen at %s", n, e.NotificationsURL)
}

// feed is a log of messages. A cursor is the number of them that a websocket or a consumer group is past.
type feed struct {
	mu        sync.Mutex
	messages  []string
	grown     chan struct{} // closed by the next message
	groups    map[string]*int
	listeners map[*http.Request]context.CancelFunc
	down      bool
}

func newFeed() *feed {
	return &feed{grown: make(chan struct{}), groups: map[string]*int{}, listeners: map[*http.Request]context.CancelFunc{}}
}

func (f *feed) publish(message string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.messages = append(f.messages, message)
	close(f.grown)
	f.grown = make(chan struct{})
}

func (f *feed) setDown(down bool) {
	f.mu.Lock()
	f.down = down
	f.mu.Unlock()
	if down {
		f.drop()
	}
}

func (f *feed) drop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, cancel := range f.listeners {
		cancel()
	}
	clear(f.listeners)
}

// join returns the cursor of a group, or with no group one of the caller's own, or
// nil while the feed is down. A new one starts at the end. If there is a way to drop
// the request, it counts as a listener until it leaves.
func (f *feed) join(r *http.Request, group string, drop context.CancelFunc) (cursor *int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.down {
		return nil
	}
	if drop != nil {
		f.listeners[r] = drop
	}
	if group == "" || f.groups[group] == nil {
		f.groups[group] = new(len(f.messages))
	}
	return f.groups[group]
}

func (f *feed) leave(r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.listeners, r)
}

// take moves a cursor past the messages that it returns. It waits for some until ctx or patience ends.
func (f *feed) take(ctx context.Context, cursor *int, patience <-chan time.Time) []string {
	for ctx.Err() == nil {
		f.mu.Lock()
		messages, grown := f.messages[*cursor:], f.grown
		*cursor = len(f.messages)
		f.mu.Unlock()
		if len(messages) > 0 {
			return messages
		}
		select {
		case <-grown:
		case <-ctx.Done():
		case <-patience:
			return []string{}
		}
	}
	return nil
}

func (f *feed) serveWebsocket(w http.ResponseWriter, r *http.Request) {
	ctx, drop := context.WithCancel(r.Context())
	defer drop()
	cursor := f.join(r, "", drop) // before the handshake, so that nothing after it is missed
	if cursor == nil {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	defer f.leave(r)
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	for open := conn.CloseRead(ctx); open.Err() == nil; {
		for _, message := range f.take(open, cursor, nil) {
			if conn.Write(open, websocket.MessageText, []byte(message)) != nil {
				return
			}
		}
	}
}

// servePoll answers at once unless the poll has a timeout, in milliseconds.
func (f *feed) servePoll(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	var drop context.CancelFunc
	timeout, _ := strconv.Atoi(r.URL.Query().Get("timeout"))
	if timeout > 0 {
		drop = cancel
	}
	cursor := f.join(r, r.PathValue("group"), drop)
	if cursor == nil {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	messages := f.take(ctx, cursor, time.After(time.Duration(timeout)*time.Millisecond))
	f.leave(r)
	w.Header().Set("Content-Type", "application/json")
	if messages == nil {
		// Break off within the reply: a client would quietly repeat a request that got none.
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_ = json.NewEncoder(w).Encode(messages) // a consumer that has gone loses them
}
