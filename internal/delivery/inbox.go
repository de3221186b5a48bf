package delivery

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/clock"
)

// Inbox is where notices and requests arrive. When one of its methods returns
// nil the work is in the ledger, and will be done whatever crashes.
type Inbox struct {
	Ledger *Ledger
	log    *slog.Logger
	queued chan struct{}
	// source is this process's own link, and shared the best that any process has.
	source, shared atomic.Pointer[Connection]
}

// NewInbox returns an inbox that writes to ledger.
func NewInbox(ledger *Ledger, log *slog.Logger) *Inbox {
	return &Inbox{Ledger: ledger, log: log, queued: make(chan struct{}, 1)}
}

// Queued delivers a value when there is new work, so that it need not wait to be found.
func (in *Inbox) Queued() <-chan struct{} { return in.queued }

func (in *Inbox) ring(err error) error {
	select {
	case in.queued <- struct{}{}:
	default:
	}
	return err
}

// Heard takes notices from any source.
func (in *Inbox) Heard(ctx context.Context, notices ...policy.Notice) error {
	return in.ring(in.Ledger.Hear(ctx, notices...))
}

// CatchUp has everything checked again.
func (in *Inbox) CatchUp(ctx context.Context) error { return in.ring(in.Ledger.CatchUp(ctx)) }

// ConfirmRemoval has a policy that went Missing taken from its components.
func (in *Inbox) ConfirmRemoval(ctx context.Context, id string) error {
	return in.ring(in.Ledger.ConfirmRemoval(ctx, id))
}

// Connection is the state of a link to the engine's notifications.
type Connection struct {
	Source    string    `json:"source"`
	Connected bool      `json:"connected"`
	Since     time.Time `json:"since"`
	Problem   string    `json:"problem,omitempty"`
}

// Deaf says why there is no source to follow, although the engine has one.
func (in *Inbox) Deaf(why string) {
	in.source.Store(&Connection{Source: "none", Since: time.Now().UTC(), Problem: why})
	in.log.Warn(why)
}

// Connection returns nil unless there is a source to follow. It reads only memory.
func (in *Inbox) Connection() *Connection {
	own, shared := in.source.Load(), in.shared.Load()
	if own == nil || !own.Connected && shared != nil && shared.Connected {
		return shared
	}
	return own
}

const (
	firstReconnect = 250 * time.Millisecond
	// A connection that lasted this long starts the backoff afresh.
	stableConnection = 10 * time.Second
)

// Follow listens to a source until ctx ends, and catches up after every reconnect.
func (in *Inbox) Follow(ctx context.Context, source policy.Source) {
	in.source.Store(&Connection{Source: source.Name(), Since: time.Now().UTC()})
	for wait := firstReconnect; ; wait = min(2*wait, passingWait) {
		err := source.Listen(ctx, listener{in})
		if ctx.Err() != nil {
			return
		}
		was := *in.source.Load()
		now := Connection{Source: was.Source, Since: was.Since, Problem: problem(err)}
		if was.Connected {
			if now.Since = time.Now().UTC(); now.Since.Sub(was.Since) > stableConnection {
				wait = firstReconnect
			}
		}
		if now.Problem != was.Problem {
			in.log.Warn("policy notifications are interrupted; reconnecting", "source", now.Source, "error", err)
		}
		in.source.Store(&now)
		if clock.Sleep(ctx, wait/2+rand.N(wait/2)) != nil {
			return
		}
	}
}

type listener struct{ *Inbox }

func (l listener) Connected(ctx context.Context) error {
	if was := l.source.Load(); !was.Connected {
		l.source.Store(&Connection{Source: was.Source, Connected: true, Since: time.Now().UTC()})
		l.log.Info("listening for policy notifications", "source", was.Source)
	}
	return l.CatchUp(ctx)
}
