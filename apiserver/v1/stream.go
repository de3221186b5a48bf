package v1

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	eventStream = "text/event-stream"
	// A stream reads the store, and so sees the work of every process. Each costs two small queries per pollInterval.
	pollInterval = 200 * time.Millisecond
	maxStreams   = 200
	// longestSilence keeps proxies from closing a stream as idle.
	longestSilence = 15 * time.Second
	// writeTimeout frees the place of a client that has stopped reading.
	writeTimeout = time.Minute
)

// streams counts those that are open, and ends them when their server shuts down, which would otherwise wait for them.
type streams struct {
	mu      sync.Mutex
	open    int
	serving map[*http.Server]context.Context
}

// admit returns the context of a new stream, and the function that gives its place back.
func (s *streams) admit(ctx context.Context) (context.Context, func(), error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open >= maxStreams {
		refusal := web.Errorf(http.StatusTooManyRequests, "this server has %d event streams open, which is its limit: try again soon, or read the events as a list", maxStreams)
		refusal.RetryAfter = retryAfter
		return nil, nil, refusal
	}
	s.open++
	ctx, end := context.WithCancel(ctx)
	detach := context.AfterFunc(s.lifetimeOfServer(ctx), end)
	return ctx, func() {
		detach()
		end()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open--
	}, nil
}

// lifetimeOfServer asks each server only once to tell of its shutdown, since that cannot be taken back.
func (s *streams) lifetimeOfServer(ctx context.Context) context.Context {
	server, served := ctx.Value(http.ServerContextKey).(*http.Server)
	if !served {
		return ctx
	}
	if s.serving[server] == nil {
		lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
		server.RegisterOnShutdown(stop)
		s.serving[server] = lifetime
	}
	return s.serving[server]
}

// streamEvents follows an operation to its end. A stream that stops without saying "end" is for its client to resume.
func (a *api) streamEvents(c *gin.Context, wanted func(store.Event) bool) error {
	ctx, leave, err := a.streams.admit(c.Request.Context())
	if err != nil {
		return err
	}
	defer leave()
	progress, events, err := a.store.Follow(c.Request.Context(), c.Param("id"))
	if err != nil {
		return explainOperation(c, err)
	}
	c.Header("Content-Type", eventStream)
	c.Header("X-Accel-Buffering", "no") // nginx would hold the events back
	out := sender{to: c.Writer}
	for shown := (wire.Progress{}); ; {
		for _, e := range events {
			if wanted(e) {
				out.add(fmt.Sprintf("event: event\nid: %d", e.Position), showEvent(e))
			}
		}
		if now := a.showProgress(progress); !reflect.DeepEqual(now, shown) {
			shown = now
			out.add("event: progress", shown)
		}
		over := progress.Operation.Status != store.Processing
		if over {
			out.add("event: end", shown)
		}
		if goOn := out.flush() && !over && clock.Sleep(ctx, pollInterval) == nil; !goOn {
			return nil
		}
		if events, err = progress.Refresh(ctx); err != nil {
			if ctx.Err() == nil {
				_ = c.Error(err) // the status has been sent, so only the log can have it
			}
			return nil
		}
	}
}

// sender writes server-sent events.
type sender struct {
	to       http.ResponseWriter
	pending  bytes.Buffer
	lastSent time.Time
}

func (s *sender) add(fields string, data any) {
	line, _ := json.Marshal(data) // the types of package wire always encode, and on one line
	fmt.Fprintf(&s.pending, "%s\ndata: %s\n\n", fields, line)
}

// flush reports whether the client is still there.
func (s *sender) flush() bool {
	if s.pending.Len() == 0 {
		if time.Since(s.lastSent) < longestSilence {
			return true
		}
		s.pending.WriteString(": still running\n\n")
	}
	s.lastSent = time.Now()
	control := http.NewResponseController(s.to)
	_ = control.SetWriteDeadline(s.lastSent.Add(writeTimeout)) // in place of the listener's; a writer without deadlines has none to lift
	_, err := s.pending.WriteTo(s.to)
	return err == nil && control.Flush() == nil
}
