package pgaas_test

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
)

// cutAt returns a driver that loses its connection as it sends its nth request.
// The request still arrives, so the server may be at work on it during the next call.
func (s site) cutAt(t *testing.T, n int32) pgaas.Server {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var sent atomic.Int32
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Address)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(client, server) }()
		for request := make([]byte, 64<<10); ; {
			size, err := client.Read(request)
			if err != nil {
				return
			}
			if sent.Add(1) == n {
				_ = client.Close()
			}
			_, _ = server.Write(request[:size])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	driver := s.driver
	driver.Address, driver.SSLMode = address(t, listener.Addr().String()), pgaas.SSLDisable
	return driver
}

func (s site) testInterruptedCreate(t *testing.T) {
	const db pgaas.Name = "halting"
	n := int32(1)
	for ; ; n++ {
		err := s.cutAt(t, n).Create(t.Context(), db, "me", password)
		if err == nil {
			break
		}
		require.False(t, fault.OutcomeKnown(err), "request %d: %v", n, err)
		if origin, err := s.driver.Inspect(t.Context(), db, "them"); err != nil {
			require.False(t, fault.IsPermanent(err), "request %d: %v", n, err)
		} else if origin != pgaas.Absent {
			s.requireWorks(t, db) // others see all of it, or none
		}
		s.requireDropped(t, db, "me")

		require.Error(t, s.cutAt(t, n).Create(t.Context(), db, "me", password))
		require.NoError(t, s.driver.Create(t.Context(), db, "me", password), "request %d", n)
		s.requireWorks(t, db)
		s.requireDropped(t, db, "me")
	}
	assert.Greater(t, n, int32(12), "two logins and six statements")
	s.requireDropped(t, db, "me")
}

func (s site) testInterruptedDrop(t *testing.T) {
	const db pgaas.Name = "lingering"
	for n := int32(1); ; n++ {
		require.NoError(t, s.driver.Create(t.Context(), db, "me", password))
		err := s.cutAt(t, n).Drop(t.Context(), db, "me", noVeto)
		s.requireDropped(t, db, "me")
		if err == nil {
			assert.Greater(t, n, int32(11), "a login and eight statements")
			return
		}
		require.False(t, fault.IsPermanent(err), "request %d: %v", n, err)
	}
}

func (s site) testOverlap(t *testing.T) {
	const db pgaas.Name = "contested"
	var attempts sync.WaitGroup
	owners, results := []string{"a", "b", "a", "b"}, make([]error, 4)
	for i, owner := range owners {
		attempts.Go(func() { results[i] = s.driver.Create(t.Context(), db, owner, password) })
	}
	attempts.Wait()
	for i, owner := range owners {
		assert.Equal(t, s.origin(t, db, owner) == pgaas.Own, results[i] == nil, results[i])
	}
	s.requireWorks(t, db)

	for _, owner := range owners {
		attempts.Go(func() { assert.NoError(t, s.driver.Drop(t.Context(), db, owner, noVeto)) })
	}
	attempts.Wait()
	assert.Empty(t, s.Objects(t, string(db)))
}
