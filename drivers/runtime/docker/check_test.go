package docker_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
)

// offline has no engine behind it.
func offline(t *testing.T, discovery runtime.Discovery) *docker.Runtime {
	return newDriver(t, docker.Options{Address: "unix://" + t.TempDir() + "/absent.sock", Discovery: discovery, CACertificate: []byte("ca")})
}

func TestCheck(t *testing.T) {
	driver := offline(t, discovery)
	require.Empty(t, driver.Check(newComponent()))
	type component = runtime.Component
	volume := func(host, mount string) runtime.Volume { return runtime.Volume{HostPath: host, MountPath: mount} }
	for problem, spoil := range map[string]func(*component){
		"is not an image name":   func(c *component) { c.Image = "Upper Case" },
		"takes 0 to 100":         func(c *component) { c.Replicas = 101 },
		"cannot share port 80":   func(c *component) { c.Replicas, c.Ports[0].Host = 2, 80 },
		"is not a pair of ports": func(c *component) { c.Ports[0].Container = 65536 },
		"two container ports":    func(c *component) { c.Ports = []runtime.Port{{Container: 1, Host: 9}, {Container: 2, Host: 9}} },
		"no TCP port":            func(c *component) { c.Ports[0].UDP = true },
		"cannot be the name":     func(c *component) { c.Env = map[string]string{"A=B": ""} },
		"NUL":                    func(c *component) { c.Env = map[string]string{"A": "\x00"} },
		"128 KiB":                func(c *component) { c.Env = map[string]string{"A": strings.Repeat("x", 128<<10)} },
		"cannot mount ConfigMap": func(c *component) { c.Volumes = []runtime.Volume{{ConfigMap: "settings", MountPath: "/a"}} },
		"with no colon":          func(c *component) { c.Volumes = []runtime.Volume{volume("/a", "/b:shared")} },
		"must be absolute":       func(c *component) { c.Volumes = []runtime.Volume{volume("named", "/b")} },
		"already mounted":        func(c *component) { c.Volumes = []runtime.Volume{volume("/a", "/c"), volume("/b", "/c/")} },
		"written to the host":    func(c *component) { c.Volumes = []runtime.Volume{volume("/a", "/opt")} },
		"certificate directory":  func(c *component) { c.CertDirectory = "certs" },
		"external certificate":   func(c *component) { c.AddOns.ExternalCertificate = &runtime.ExternalCertificate{} },
		`"2GB" is not a usable`:  func(c *component) { c.Limits = map[string]string{"memory": "2GB"} },
		`"1e-999999999" is not`:  func(c *component) { c.Requests = map[string]string{"cpu": "1e-999999999"} },
		"under Docker's least":   func(c *component) { c.Limits = map[string]string{"memory": "512m"} },
		"request 2 exceeds the limit": func(c *component) {
			c.Requests, c.Limits = map[string]string{"cpu": "2"}, map[string]string{"cpu": "1"}
		},
	} {
		c := newComponent()
		spoil(&c)
		problems := driver.Check(c)
		require.Len(t, problems, 1, problem)
		require.ErrorContains(t, problems[0], problem)
	}
}

func TestWarnings(t *testing.T) {
	c := newComponent()
	assert.Empty(t, offline(t, discovery).Warnings(c))
	assert.Empty(t, offline(t, runtime.Discovery{}).Warnings(c))

	c.Liveness, c.DNSName, c.Limits = c.Readiness, "web", map[string]string{"cpu": "1", "ephemeral-storage": "1Gi"}
	c.AddOns = runtime.AddOns{LogDirectory: "/logs", ServerCertificate: true, MSB: &runtime.MSBRegistration{}}
	warnings := offline(t, runtime.Discovery{Host: "127.0.0.1", ConsulHost: "localhost"}).Warnings(c)
	subjects := []string{"--cbs-listen", "consul.component_host", "livehealthcheck", "dns_name", "log_info", "use_tls", "msb_registration", "ephemeral-storage"}
	require.Len(t, warnings, len(subjects))
	for i, subject := range subjects {
		assert.Contains(t, warnings[i], subject)
	}
}

func TestRenderMasksSecrets(t *testing.T) {
	c := newComponent()
	c.Replicas, c.Env, c.SecretEnv = 2, map[string]string{"PASSWORD": "s3cret", "USER": "dcae"}, []string{"PASSWORD"}
	encoded, err := json.Marshal(offline(t, discovery).Render(c))
	require.NoError(t, err)
	var requests []struct {
		Name, Image string
		Env         []string
	}
	require.NoError(t, json.Unmarshal(encoded, &requests))

	require.Len(t, requests, 2)
	assert.Equal(t, []string{c.Name + "-2", webImage}, []string{requests[1].Name, requests[1].Image})
	assert.Subset(t, requests[0].Env, []string{"PASSWORD=********", "USER=dcae"})
	assert.NotContains(t, string(encoded), "s3cret")
	assert.Equal(t, "s3cret", c.Env["PASSWORD"])
}
