package docker_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

// It has no HTTP health check, because the engine publishes its ports on its own address and not on the host's.
const containerOnMachine = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
node_templates:
  host: {type: cloudify.nodes.Compute, properties: {cloud: lab, template: small}}
  policy: {type: dcae.nodes.policy, properties: {policy_id: a}}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships:
      - {type: cloudify.relationships.contained_in, target: host}
      - {type: cloudify.relationships.depends_on, target: policy}
    properties:
      service_component_type: app
      image: localhost/machine-probe:1
      docker_config:
        ports: ["8080:0"]
        policy: {trigger_type: docker, script_path: /app}
`

func TestContainerOnAMachine(t *testing.T) {
	engine, hosts := testbed.Docker(t), sshdtest.Start(t)
	engine.LoadImage(t, "localhost/machine-probe:1", testbed.Image{Program: "./tests/testbed/probeapp", Env: []string{"POD_IP=0.0.0.0"}})
	s := newSite(t, fmt.Sprintf(`
machines: {sweep_interval: 1s}
clouds:
  lab:
    driver: byon
    templates:
      small: {hosts: [{addresses: [%s]}], ssh: {user: %s, port: %d, key_file: %q}, docker_socket: %q}
`, hosts.Addresses[0], hosts.User, hosts.Port, hosts.KeyFile, hosts.Relay(0, strings.TrimPrefix(engine.Socket, "unix://"))))
	typeID := s.RegisterType(containerOnMachine)
	s.PutPolicy("a", harness.Limit(1))
	s.Succeeds(s.Install("loop", typeID, nil))
	require.Len(t, engine.Containers(t), 1)

	component := s.Deployment("loop").Components[0]
	host, port, err := net.SplitHostPort(component.Addresses[0])
	require.NoError(t, err)
	assert.Equal(t, hosts.Addresses[0], host)
	app := harness.Follower{T: t, Name: component.Name, Consul: s.consul, Replicas: []string{net.JoinHostPort(engine.HostIP.String(), port)}}
	harness.Until(t, "the app listens", func() bool {
		_, err := harness.Try(t, http.MethodGet, "http://"+app.Replicas[0]+"/calls", "")
		return err == nil
	})
	s.PutPolicy("a", harness.Limit(2))
	app.Await(harness.Limits{"a": 2})
	assert.Empty(t, s.Succeeds(s.Uninstall("loop")).Warnings)
	s.requireEmpty()

	// The engine outlives its host's sshd, as it does when only the network is down.
	s.Succeeds(s.Install("loop", typeID, nil))
	hosts.Stop(0)
	assert.Contains(t, strings.Join(s.Succeeds(s.Uninstall("loop")).Warnings, "\n"), "left to go with its machine")
	require.Len(t, engine.Containers(t), 1)
	hosts.Restart(0)
	harness.Until(t, "the host is clean", func() bool {
		return strings.Contains(harness.Do(t, http.MethodGet, s.URL("/api/v1/clouds"), "").Body, `"state":"free"`)
	})
	s.requireEmpty()
}
