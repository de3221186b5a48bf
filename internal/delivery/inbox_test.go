package delivery

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
)

// handOver is a source that gives each connection to the test, which ends it with an error.
type handOver struct {
	listeners chan policy.Listener
	breaks    chan error
}

func (handOver) Name() string { return "the engine" }

func (h handOver) Listen(ctx context.Context, listener policy.Listener) error {
	h.listeners <- listener
	select {
	case err := <-h.breaks:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestFollowReconnectsWithBackoffAndCatchesUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { // its clock is simulated
		b, _ := following(t, "")
		inbox, source := NewInbox(b.Ledger, slog.New(slog.DiscardHandler)), handOver{make(chan policy.Listener), make(chan error)}
		assert.Nil(t, inbox.Connection())
		go inbox.Follow(t.Context(), source)
		listener := <-source.listeners
		reconnect := func() time.Duration {
			source.breaks <- errNoReply
			began := time.Now()
			listener = <-source.listeners
			return time.Since(began)
		}

		for wait := firstReconnect; wait < 10*passingWait; wait *= 2 {
			longest := min(wait, passingWait)
			assert.InDelta(t, longest*3/4, reconnect(), float64(longest/4))
		}
		assert.False(t, inbox.Connection().Connected)
		assert.Equal(t, "no reply", inbox.Connection().Problem)

		b.engine["p"] = edition("p", 2, "", 0, "changed during the outage")
		require.NoError(t, listener.Connected(t.Context()))
		assert.Equal(t, &Connection{Source: "the engine", Connected: true, Since: time.Now().UTC()}, inbox.Connection())
		<-inbox.Queued()
		b.work("")
		assert.Equal(t, holdingOf(b.engine["p"]), b.heldBy("app"))
		assert.GreaterOrEqual(t, reconnect(), passingWait/2, "a connection that broke at once")

		require.NoError(t, listener.Connected(t.Context()))
		time.Sleep(2 * stableConnection)
		assert.LessOrEqual(t, reconnect(), firstReconnect, "a connection that lasted")
	})
}
