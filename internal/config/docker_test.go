package config_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDockerHosts(t *testing.T) {
	got, err := load(t, `
docker:
  hosts:
    socket: {address: "unix:///run/engine.sock", advertise: "2001:db8::1", locations: [east]}
    loopback: {address: "tcp://[::1]:2375"}
    lab: {address: "tcp://192.0.2.1:2375", insecure: true}
    secure: {address: "tcp://engine.example.org:2376", ca_file: ca.pem, cert_file: cert.pem, key_file: key.pem}
  run_containerized_on: socket
  discover: {ca_file: ca.pem}
  registries: {"registry.example.org:10001": {username: reader, password: s3cret}}
`)
	require.NoError(t, err)
	assert.True(t, filepath.IsAbs(got.Docker.Hosts["secure"].KeyFile))
	assert.True(t, filepath.IsAbs(got.Docker.Discover.CAFile))
}

func TestDockerMistakes(t *testing.T) {
	for section, problem := range map[string]string{
		`hosts: {a: {}}`: "docker.hosts.a.address must be",
		`hosts: {a: {address: "tcp://me:s3cret@127.0.0.1:2375"}}`:                     "docker.hosts.a.address must be",
		`hosts: {a: {address: "tcp://192.0.2.1:2375"}}`:                               "docker.hosts.a would use plain TCP",
		`hosts: {a: {address: "tcp://192.0.2.1:2376", cert_file: c}}`:                 "must be given together",
		`hosts: {a: {address: "tcp://192.0.2.1:2376", ca_file: c, insecure: true}}`:   "cannot go with",
		`hosts: {a: {address: "unix:///a.sock", ca_file: c}}`:                         "is a socket",
		`hosts: {a: {address: "unix:///a.sock", advertise: "192.0.2.1:80"}}`:          "docker.hosts.a.advertise",
		`run_containerized_on: a`:                                                     "docker.run_containerized_on",
		`discover: {port: 2375}`:                                                      "docker.discover would use plain TCP",
		`discover: {port: 70000, insecure: true}`:                                     "docker.discover.port",
		`registries: {example.org: {password: s3cret}}`:                               "needs a username",
		`registries: {"https://me:s3cret@example.org": {username: me, password: me}}`: "host or host:port alone",
	} {
		_, err := load(t, "docker: {"+section+"}")
		require.ErrorContains(t, err, problem, section)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}
