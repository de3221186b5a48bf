package docker_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed"
)

// lossy leads to the engine, but loses the reply to the first request whose path has a suffix.
func lossy(t *testing.T, suffix string) func(*docker.Options) {
	socket := strings.TrimPrefix(testbed.Docker(t).Socket, "unix://")
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "engine" },
		Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}},
	}
	var lost atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, suffix) && lost.CompareAndSwap(false, true) {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return func(o *docker.Options) { o.Address = "tcp://" + server.Listener.Addr().String() }
}

func TestStartGoesOnAfterALostReply(t *testing.T) {
	t.Parallel()
	for _, call := range []string{"create", "archive", "start"} {
		t.Run(call, func(t *testing.T) {
			t.Parallel()
			h := newHost(t, lossy(t, "/"+call), func(o *docker.Options) { o.CACertificate = []byte("the certificate") })
			c := h.component()
			err := h.Start(h.ctx, c)
			require.Error(t, err)
			assert.False(t, fault.OutcomeKnown(err), err)
			first := h.engine.Inspect(t, c.Name).ID

			h.run(c)
			assert.Equal(t, 1, h.count(c))
			assert.Equal(t, "the certificate", h.engine.Exec(t, first, "cat $DCAE_CA_CERTPATH"))
		})
	}
}

func TestAStoppedContainerIsStartedAgain(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	h.run(c)
	_, err := h.engine.Client.ContainerStop(h.ctx, c.Name, client.ContainerStopOptions{})
	require.NoError(t, err)

	_, err = h.Await(h.ctx, c, func(runtime.Status) {})
	require.ErrorContains(t, err, "is exited")
	assert.False(t, fault.IsPermanent(err))
	h.run(c)
}

func TestATakenPortIsRefusedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	holder := h.component()
	holder.Ports[0].Host = 7010
	h.run(holder)
	listener, err := new(net.ListenConfig).Listen(h.ctx, "tcp", ":7011")
	require.NoError(t, err)
	defer listener.Close()

	for _, port := range []int{7010, 7011} {
		c := h.component()
		c.Ports[0].Host = port
		err := h.Start(h.ctx, c)
		require.ErrorContains(t, err, fmt.Sprint(port))
		assert.True(t, fault.IsPermanent(err), err)
		assert.Zero(t, h.count(c))
	}
}

func TestAStrangersNameIsRefusedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Replicas = 2
	stranger, err := h.engine.Client.ContainerCreate(h.ctx, client.ContainerCreateOptions{Name: c.Name + "-2", Config: &container.Config{Image: webImage}})
	require.NoError(t, err)

	err = h.Start(h.ctx, c)
	require.ErrorContains(t, err, "that Loopwright did not create")
	assert.True(t, fault.IsPermanent(err), err)
	assert.Zero(t, h.count(c))
	require.NoError(t, h.Remove(h.ctx, c.Owner))
	assert.Equal(t, stranger.ID, h.engine.Inspect(t, c.Name+"-2").ID)
}

func TestAnImageThatVanishedAfterThePullIsAPassingError(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Image = "localhost/vanished:1"
	err := h.Start(h.ctx, c)
	require.ErrorContains(t, err, c.Image)
	assert.False(t, fault.IsPermanent(err))
}
