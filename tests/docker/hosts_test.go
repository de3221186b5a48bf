package docker_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

const onSelectedHost = `
tosca_definitions_version: cloudify_dsl_1_3
imports: [https://example.org/type_files/dockerplugin/3/dockerplugin_types.yaml, https://example.org/relationshipplugin_types.yaml]
inputs:
  search: {default: dockerhost}
  location: {default: east}
  override: {default: ""}
  endpoint: {default: /health}
  max_wait: {default: 120}
node_templates:
  host:
    type: dcae.nodes.SelectedDockerHost
    properties: {name_search: {get_input: search}, location_id: {get_input: location}, docker_host_override: {get_input: override}}
  web:
    type: dcae.nodes.DockerContainerForComponents
    properties:
      service_component_type: web
      image: ` + webImage + `
      docker_config: {healthcheck: {type: http, endpoint: {get_input: endpoint}}}
    relationships: [{type: dcae.relationships.component_contained_in, target: host}]
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {max_wait: {get_input: max_wait}}}
`

const containerized = `
tosca_definitions_version: cloudify_dsl_1_3
imports: [plugin:k8splugin]
inputs:
  location: {default: ""}
node_templates:
  web:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: web
      image: ` + webImage + `
      replicas: 2
      location_id: {get_input: location}
      docker_config: {ports: ["8080:0"], healthcheck: {type: script, script: "test -e /www/health", interval: 300s}}
`

// The hosts are one engine, told apart by the address that each advertises.
func TestHostSelection(t *testing.T) {
	engine := testbed.Docker(t)
	s := newSite(t, fmt.Sprintf(`
docker:
  hosts:
    component-dockerhost-1: {address: %[1]q, advertise: 127.0.0.11, locations: [east]}
    component-dockerhost-2: {address: %[1]q, advertise: 127.0.0.12, locations: [north, west]}
    platform-dockerhost:    {address: %[1]q, advertise: 127.0.0.13, locations: [east]}
  run_containerized_on: platform-dockerhost
  discover: {%[2]s}
`, engine.Socket, mutualTLS(engine)))
	listed := fmt.Sprintf(`{"Name": "edge-dockerhost", "Address": "%s", "Port": 2376, "Tags": ["south"]}`, engine.HostIP)
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPut, "http://"+s.consul+"/v1/agent/service/register", listed).Status)

	selecting, anywhere := s.RegisterType(onSelectedHost), s.RegisterType(containerized)
	cases := map[string]struct {
		typeID   string
		inputs   harness.Inputs
		host     string
		replicas int
	}{
		"override":               {selecting, harness.Inputs{"override": "component-dockerhost-2"}, "127.0.0.12", 1},
		"name":                   {selecting, harness.Inputs{"search": "platform"}, "127.0.0.13", 1},
		"location":               {selecting, harness.Inputs{"location": "west"}, "127.0.0.12", 1},
		"catalog":                {selecting, harness.Inputs{"location": "south"}, engine.HostIP.String(), 1},
		"catalog-override":       {selecting, harness.Inputs{"override": "edge-dockerhost"}, engine.HostIP.String(), 1},
		"containerized":          {anywhere, harness.Inputs{}, "127.0.0.13", 2},
		"containerized-location": {anywhere, harness.Inputs{"location": "north"}, "127.0.0.12", 2},
	}
	operations := map[string]harness.Operation{}
	for id, test := range cases {
		operations[id] = s.Install(id, test.typeID, test.inputs)
	}
	for id, test := range cases {
		s.Succeeds(operations[id])
		addresses := s.Deployment(id).Components[0].Addresses
		assert.Len(t, addresses, test.replicas, id)
		for _, address := range addresses {
			assert.Contains(t, address, test.host+":", id)
			assert.Equal(t, http.StatusOK, harness.Do(t, http.MethodGet, "http://"+address+"/health", "").Status)
		}
	}
	assert.Contains(t, s.Fails(s.Install("nowhere", selecting, harness.Inputs{"location": "moon"})), `at location "moon"`)

	// A host that has left the catalog is still cleaned up.
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPut, "http://"+s.consul+"/v1/agent/service/deregister/edge-dockerhost", "").Status)
	for id := range cases {
		operations[id] = s.Uninstall(id)
	}
	for _, operation := range operations {
		s.Succeeds(operation)
	}
	s.requireEmpty()
}
