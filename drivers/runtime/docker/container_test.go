package docker_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moby/moby/api/types/network"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
)

func TestAContainerFindsConfigBindingAndConsul(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	h.run(c)

	env := strings.Split(h.engine.Exec(t, c.Name, "env"), "\n")
	assert.Subset(t, env, []string{
		"HOSTNAME=" + c.Name, "SERVICE_NAME=" + c.Name, "CONSUL_HOST=10.99.0.2", "CONFIG_BINDING_SERVICE=config_binding_service",
		"CBS_CONFIG_URL=http://10.99.0.1:10000/service_component_all/" + c.Name,
	})
	assert.NotContains(t, strings.Join(env, "\n"), "DCAE_CA_CERTPATH")
	assert.Subset(t, strings.Split(h.engine.Exec(t, c.Name, "cat /etc/hosts"), "\n"),
		[]string{"10.99.0.1\tconfig-binding-service", "10.99.0.1\tconfig_binding_service", "10.99.0.2\tconsul"})
	assert.Subset(t, h.engine.Inspect(t, c.Name).Config.Labels, map[string]string{"cfydeployment": "loop", "cfynode": "web", "cfynodeinstance": "web_1"})
}

func TestTheCACertificateIsCopiedIn(t *testing.T) {
	t.Parallel()
	h := newHost(t, func(o *docker.Options) { o.CACertificate = []byte("the certificate") })
	for directory, modes := range map[string]string{"": "755 644", "/tmp/": "1777 644"} {
		c := h.component()
		c.CertDirectory = directory
		h.run(c)
		assert.Equal(t, "the certificate", h.engine.Exec(t, c.Name, "cat $DCAE_CA_CERTPATH"))
		assert.Equal(t, modes, h.engine.Exec(t, c.Name, "echo $(stat -c %a $(dirname $DCAE_CA_CERTPATH) $DCAE_CA_CERTPATH)"))
		assert.Contains(t, h.engine.Exec(t, c.Name, "echo $CBS_CONFIG_URL"), "https://10.99.0.1:10443/")
	}
}

func TestListedPortsArePublished(t *testing.T) {
	t.Parallel()
	h := newHost(t, func(o *docker.Options) { o.Advertise = "10.99.0.1" })
	c := h.component()
	c.Ports = []runtime.Port{{Container: 162, Host: 7001, UDP: true}, {Container: 8080, Host: 7002}, {Container: 8080, Host: 7002, IPv6: true}, {Container: 81}}
	assert.Equal(t, []string{"10.99.0.1:7001"}, h.run(c))

	published := h.engine.Inspect(t, c.Name).NetworkSettings.Ports
	assert.Equal(t, "7002", published[network.MustParsePort("8080/tcp")][0].HostPort)
	assert.NotEmpty(t, published[network.MustParsePort("81/tcp")])
	assert.Empty(t, published[network.MustParsePort("9090/tcp")], "the image exposes it, but the blueprint does not list it")
}

func TestWithoutPortsAllThatTheImageExposesArePublished(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Ports = nil
	addresses := h.run(c)

	published := h.engine.Inspect(t, c.Name).NetworkSettings.Ports
	assert.Equal(t, []string{net.JoinHostPort("127.0.0.1", published[network.MustParsePort("8080/tcp")][0].HostPort)}, addresses)
	assert.NotEmpty(t, published[network.MustParsePort("9090/tcp")])
	assert.NotEmpty(t, published[network.MustParsePort("53/udp")])
}

func TestHostPathsAreMounted(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c, dir := h.component(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a, b.conf"), []byte("settings"), 0o644))
	c.Volumes = []runtime.Volume{
		{HostPath: filepath.Join(dir, "a, b.conf"), MountPath: "/app.conf", ReadOnly: true},
		{HostPath: filepath.Join(dir, "not yet there"), MountPath: "/logs/"},
	}
	h.run(c)

	assert.Equal(t, "settings", h.engine.Exec(t, c.Name, "touch /logs/new; cat /app.conf"))
	assert.Contains(t, h.engine.Exec(t, c.Name, "echo > /app.conf"), "Read-only")
	assert.FileExists(t, filepath.Join(dir, "not yet there", "new"))
}

func TestLimitsReachTheKernel(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Limits, c.Requests = map[string]string{"cpu": "500m", "memory": "0.0625Gi"}, map[string]string{"cpu": "0.25", "memory": "32Mi"}
	h.run(c)
	assert.Equal(t, []string{"50000", "256", "67108864"}, strings.Fields(h.engine.Exec(t, c.Name,
		"cd /sys/fs/cgroup; cat cpu/cpu.cfs_quota_us cpu/cpu.shares memory/memory.limit_in_bytes")))
	assert.EqualValues(t, 32<<20, h.engine.Inspect(t, c.Name).HostConfig.MemoryReservation)
}

func TestReplicasAreNumbered(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c, short := h.component(), h.component()
	c.Replicas, short.Name = 2, "x"
	addresses := h.run(c)
	require.Len(t, addresses, 2)
	assert.NotEqual(t, addresses[0], addresses[1])
	h.run(short)
	for container, hostname := range map[string]string{c.Name: c.Name, c.Name + "-2": c.Name, "x-1": "x"} {
		assert.Equal(t, hostname, h.engine.Inspect(t, container).Config.Hostname)
	}
}

func TestContainersSurviveARestartOfTheEngine(t *testing.T) {
	h := newHost(t)
	c := h.component()
	c.Ports[0].Host = 7003
	before := h.run(c)
	started := h.engine.Inspect(t, c.Name).State.StartedAt

	h.engine.Restart(t)
	after, err := h.Await(h.ctx, c, func(runtime.Status) {})
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.NotEqual(t, started, h.engine.Inspect(t, c.Name).State.StartedAt)
}
