package crash_test

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// relay stands before a server, whatever it speaks, and can make it seem down or hung.
type relay struct {
	address string
	// flowing is held for writing during a hang.
	flowing sync.RWMutex

	mutex sync.Mutex
	// life ends with an outage, and takes every connection along.
	life context.Context //nolint:containedctx // it is the state
	cut  context.CancelFunc
}

func newRelay(t *testing.T, target string) *relay {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &relay{address: listener.Addr().String()}
	r.life, r.cut = context.WithCancel(context.Background())
	t.Cleanup(func() { _ = listener.Close(); r.outage() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(near, target)
		}
	}()
	return r
}

func (r *relay) pass(near net.Conn, target string) {
	defer near.Close()
	r.mutex.Lock()
	ctx, done := context.WithCancel(r.life)
	r.mutex.Unlock()
	defer done()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	for to, from := range map[net.Conn]net.Conn{near: far, far: near} {
		go func() {
			_, _ = io.Copy(held{to, r}, from) // either side may hang up
			done()
		}()
	}
	<-ctx.Done()
}

// held delivers late what was sent during a hang, even if its sender has given up by then.
type held struct {
	io.Writer
	relay *relay
}

func (h held) Write(data []byte) (int, error) {
	h.relay.flowing.RLock()
	h.relay.flowing.RUnlock() //nolint:staticcheck // it only waits for the hang to end
	return h.Writer.Write(data)
}

func (r *relay) hang() (end func()) {
	r.flowing.Lock()
	return r.flowing.Unlock
}

func (r *relay) outage() (end func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cut()
	return func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.life, r.cut = context.WithCancel(context.Background())
	}
}
