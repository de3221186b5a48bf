package docker_test

import (
	"context"
	"crypto/tls"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

func TestAnEngineBehindSSH(t *testing.T) {
	t.Parallel()
	engine, hosts := testbed.Docker(t), sshdtest.Start(t)
	socket := hosts.Relay(0, strings.TrimPrefix(engine.Socket, "unix://"))
	machine, err := ssh.Dial(t.Context(), hosts.Target(0))
	require.NoError(t, err)
	defer machine.Close()
	var open atomic.Int32
	h := newHost(t, func(o *docker.Options) {
		o.Address, o.Name, o.Advertise = "unix://"+socket, "machine/web-1", engine.HostIP.String()
		o.Dial = func(ctx context.Context) (net.Conn, error) {
			conn, err := machine.DialSocket(ctx, socket)
			if err != nil {
				return nil, err
			}
			open.Add(1)
			return &countedConn{halfCloser: conn.(halfCloser), open: &open}, nil
		}
	})
	assert.Equal(t, "docker:machine/web-1", h.Target())

	c := h.component()
	assert.True(t, strings.HasPrefix(h.run(c)[0], engine.HostIP.String()+":"))
	exit, err := h.Execute(h.ctx, c.Owner, c.Name, runtime.Command{Arguments: []string{"cat"}, Input: []byte("to its end")})
	require.NoError(t, err)
	assert.Equal(t, runtime.Exit{Output: "to its end"}, exit)

	require.Positive(t, open.Load())
	require.NoError(t, h.Close())
	// Sooner than idle connections end by themselves.
	require.Eventually(t, func() bool { return open.Load() == 0 }, 20*time.Second, 10*time.Millisecond)

	hosts.Stop(0)
	require.ErrorContains(t, h.Remove(h.ctx, c.Owner), "machine/web-1")
}

func TestADialerLeavesNothingToDefaults(t *testing.T) {
	for name, change := range map[string]func(*docker.Options){
		"TCP":     func(o *docker.Options) { o.Address = "tcp://127.0.0.1:1" },
		"TLS":     func(o *docker.Options) { o.TLS = new(tls.Config) },
		"no name": func(o *docker.Options) { o.Name = "" },
		"no host": func(o *docker.Options) { o.Advertise = "" },
	} {
		o := docker.Options{Address: "unix:///a.sock", Name: "a", Advertise: "127.0.0.2", Dial: func(context.Context) (net.Conn, error) { return nil, net.ErrClosed }}
		change(&o)
		_, err := docker.New(o)
		require.ErrorContains(t, err, "behind a dialer", name)
	}
}

type halfCloser interface {
	net.Conn
	CloseWrite() error
}

type countedConn struct {
	halfCloser
	open   *atomic.Int32
	closed atomic.Bool
}

func (c *countedConn) Close() error {
	if !c.closed.Swap(true) {
		c.open.Add(-1)
	}
	return c.halfCloser.Close()
}
