// Package e2e_test runs the real binary with local processes as components.
package e2e_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are cores. -parallel still wins.
	if err := flag.Set("test.parallel", "5"); err != nil {
		panic(err)
	}
	defer programs.Remove()
	m.Run()
}

// blueprint has a component that depends on a policy. Its inputs can break it in several ways.
const blueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  image: {type: string, default: "test/tca:1"}
  name: {type: string, default: ""}
  policy_id: {type: string, default: cpu}
  required: {type: boolean, default: false}
  replicas: {type: integer, default: 1}
  health: {type: string, default: /healthcheck}
  max_wait: {type: integer, default: 600}
  envs: {default: {}}
  password: {type: string, default: none}
node_templates:
  policy:
    type: dcae.nodes.policy
    properties: {policy_id: {get_input: policy_id}, policy_required: {get_input: required}}
  tca:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: policy}]
    properties:
      service_component_type: tca
      service_component_name_override: {get_input: name}
      image: {get_input: image}
      replicas: {get_input: replicas}
      application_config:
        password: {get_input: password}
        me: {get_attribute: [SELF, service_component_name]}
      docker_config: {healthcheck: {type: http, endpoint: {get_input: health}}}
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {ports: ["9091:0"], envs: {get_input: envs}, max_wait: {get_input: max_wait}}}
outputs:
  name: {value: {get_attribute: [tca, service_component_name]}}
  password: {value: {get_input: password}}
  envs: {value: {get_attribute: [tca, envs]}}
`

func neverReady() harness.Inputs { return harness.Inputs{"health": "/missing"} }

func crashing() harness.Inputs {
	return harness.Inputs{"image": "test/probe:1", "envs": map[string]string{"CRASH": "1"}}
}

func loopwright(t *testing.T) string {
	if runtime.GOOS != "linux" {
		t.Skip("these tests look for processes in /proc, which needs Linux")
	}
	return programs.Path(t, "./cmd/loopwright")
}

// withImages adds the test images to a configuration.
func withImages(t *testing.T, config string) string {
	return fmt.Sprintf("process:\n  images:\n    test/tca:*: {command: [%q]}\n    test/probe:*: {command: [%q]}\n%s\n",
		programs.Path(t, "./cmd/sample-tca"), programs.Path(t, "./tests/testbed/probeapp"), config)
}

func serve(t *testing.T, config string) *harness.Server {
	t.Helper()
	return harness.Serve(t, loopwright(t), harness.Options{Config: withImages(t, config)})
}

// withExternalInventory returns a server whose Inventory is another server's, behind a proxy.
func withExternalInventory(t *testing.T, config string) (s, inventory *harness.Server, proxy *harness.Proxy) {
	inventory = serve(t, "")
	proxy = harness.NewProxy(t, inventory.API)
	return serve(t, "inventory: {url: 'http://"+proxy.Address+"'}\n"+config), inventory, proxy
}

func configStatus(t *testing.T, s *harness.Server, name string) int {
	return harness.Do(t, http.MethodGet, "http://"+s.CBS+"/service_component/"+name, "").Status
}

// requireNothingLeft looks at the processes, the disk, Inventory and config binding.
func requireNothingLeft(t *testing.T, s, inventory *harness.Server, componentNames ...string) {
	t.Helper()
	assert.Empty(t, s.Processes(), "processes")
	folders, err := os.ReadDir(filepath.Join(s.DataDir(), "processes"))
	require.NoError(t, err)
	assert.Empty(t, folders, "process folders")
	assert.Zero(t, inventory.Services(), "services in Inventory")
	assert.Empty(t, harness.Get[struct{ Deployments []any }](t, s.URL("/dcae-deployments")).Deployments)
	for _, name := range componentNames {
		assert.Equal(t, http.StatusNotFound, configStatus(t, s, name), "configuration of %s", name)
	}
}

func named(name string, inputs harness.Inputs) harness.Inputs {
	inputs["name"] = name
	return inputs
}

func tcaStatus(t *testing.T, s *harness.Server, id string) harness.TCAStatus {
	t.Helper()
	return harness.Get[harness.TCAStatus](t, "http://"+s.Deployment(id).Components[0].Addresses[0]+"/status")
}
