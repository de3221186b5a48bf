package docker_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

const idle = "trap exit TERM; sleep 3600 & wait"

func TestAScriptCheckDoesNotWaitForItsInterval(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Readiness = &runtime.Probe{Command: []string{"test", "-e", "/tmp/is ready"}, Interval: time.Hour, Timeout: time.Minute}
	require.NoError(t, h.Start(h.ctx, c))
	assert.Empty(t, h.awaitStatus(c, "exited with code 1").Problem)

	h.engine.Exec(t, c.Name, "touch '/tmp/is ready'")
	h.run(c)
	check := h.engine.Inspect(t, c.Name).Config.Healthcheck
	assert.Equal(t, []string{"CMD", "test", "-e", "/tmp/is ready"}, check.Test)
	assert.Equal(t, []time.Duration{time.Hour, time.Minute}, []time.Duration{check.Interval, check.Timeout})
}

func TestAnUnhealthyContainerIsAProblem(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Readiness = &runtime.Probe{Command: []string{"sh", "-c", "test ! -e /tmp/ill || exit 7"}, Interval: 200 * time.Millisecond, Timeout: time.Minute}
	require.NoError(t, h.Start(h.ctx, c))
	becomes := func(status container.HealthStatus) {
		harness.Until(t, "it is "+string(status), func() bool { return h.engine.Inspect(t, c.Name).State.Health.Status == status })
	}
	becomes(container.Healthy)
	h.engine.Exec(t, c.Name, "touch /tmp/ill")
	becomes(container.Unhealthy)
	assert.Contains(t, h.awaitStatus(c, "unhealthy").Problem, "code 7")
}

func TestAScriptThatIsMissingIsAProblem(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Readiness = &runtime.Probe{Command: []string{"/no/such/script"}, Interval: time.Hour}
	require.NoError(t, h.Start(h.ctx, c))
	assert.Contains(t, h.awaitStatus(c, "cannot be run").Problem, "check the script's path")
}

func TestRunningOutOfMemoryIsAProblem(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.scripted("exec dd if=/dev/zero of=/dev/null bs=200M")
	c.Limits = map[string]string{"memory": "32Mi"}
	require.NoError(t, h.Start(h.ctx, c))
	assert.Contains(t, h.awaitStatus(c, "ran out of memory").Problem, "code 137")
}

func TestACrashThatNobodyWatchedIsStillKnown(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.scripted("test -e /tmp/again || { touch /tmp/again; exit 9; }; " + testbed.WebServer("8080", "up"))
	require.NoError(t, h.Start(h.ctx, c))
	harness.Until(t, "it runs again", func() bool {
		seen := h.engine.Inspect(t, c.Name)
		return seen.RestartCount == 1 && !seen.State.Restarting
	})
	assert.Contains(t, h.awaitStatus(c, "exited").Problem, "code 9")

	h.engine.Exec(t, c.Name, "mkdir -p /www; touch /www/health")
	addresses, err := h.Await(h.ctx, c, func(runtime.Status) {})
	require.NoError(t, err, "an earlier crash does not keep it from being ready")
	assert.Equal(t, http.StatusOK, harness.Do(t, http.MethodGet, "http://"+addresses[0]+"/up", "").Status)
}

func TestAnHTTPCheckNeedsAPort(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.scripted(idle)
	c.Ports = nil
	require.NoError(t, h.Start(h.ctx, c))
	_, err := h.Await(h.ctx, c, func(runtime.Status) {})
	require.ErrorContains(t, err, "no TCP port")
	assert.True(t, fault.IsPermanent(err))
}

func TestAnHTTPSCheckSpeaksTLS(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	secure := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	listener, err := new(net.ListenConfig).Listen(h.ctx, "tcp", h.engine.HostIP.String()+":7020")
	require.NoError(t, err)
	require.NoError(t, secure.Listener.Close())
	secure.Listener = listener
	secure.StartTLS()
	defer secure.Close()

	// Busybox serves no TLS, so the container passes connections on.
	c := h.scripted("trap exit TERM; nc -ll -p 8080 -e nc " + h.engine.HostIP.String() + " 7020 & wait")
	c.Readiness.HTTPS = true
	assert.Len(t, h.run(c), 1)
}
