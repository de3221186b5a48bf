package e2e_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

const connected = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:relationshipplugin?version=1.1.0"]
node_types:
  probed:
    derived_from: dcae.nodes.ContainerizedServiceComponent
    properties:
      image: {default: "test/probe:1"}
      docker_config: {default: {ports: ["8080:0"], healthcheck: {type: http, endpoint: /healthz}}}
node_templates:
  db: {type: probed, properties: {service_component_type: store}, instances: {deploy: 2}}
  cache: {type: probed, properties: {service_component_type: cache}}
  outside: {type: cloudify.nodes.Root}
  app:
    type: probed
    properties:
      service_component_type: app
      service_component_name_override: app
      application_config: {stores: "{{store}}", both: "{{cache,billing}}", none: "{{unrelated}}"}
    relationships:
      - {type: dcae.relationships.component_connected_to, target: db}
      - {type: dcae.relationships.component_connected_to, target: cache}
      - type: dcae.relationships.component_registered_to
        target: outside
        target_interfaces:
          cloudify.interfaces.relationship_lifecycle:
            preconfigure: {inputs: {name_to_register: billing, address_to_register: billing.example.org, port_to_register: "8443"}}
      - type: dcae.relationships.component_connected_to
        target: outside
        target_interfaces:
          cloudify.interfaces.relationship_lifecycle:
            preconfigure: {inputs: {target_name_override: billing}}
`

func connect(t *testing.T, s *harness.Server) {
	s.Succeeds(s.Install("loop", s.RegisterType(connected), nil))
	addresses := map[string][]string{}
	for _, component := range s.Deployment("loop").Components {
		kind := component.Name[strings.LastIndex(component.Name, "-")+1:]
		addresses[kind] = append(addresses[kind], component.Addresses...)
	}
	assert.Len(t, addresses["store"], 2)
	assert.Equal(t, map[string][]string{
		"stores": addresses["store"], "both": slices.Concat(addresses["cache"], []string{"billing.example.org:8443"}), "none": {},
	}, harness.Get[map[string][]string](t, "http://"+s.CBS+"/service_component/app"))

	s.Succeeds(s.Uninstall("loop"))
	requireNothingLeft(t, s, s, "app")
}

func TestTemplatesResolveToEveryConnectedTarget(t *testing.T) {
	t.Parallel()
	connect(t, serve(t, ""))
}

func TestTemplatesResolveThroughConsul(t *testing.T) {
	t.Parallel()
	consul := consultest.Start(t)
	connect(t, serve(t, "consul: {address: '"+consul+"'}"))
	services := harness.Get[map[string]any](t, "http://"+consul+"/v1/catalog/services")
	assert.ElementsMatch(t, []string{"consul", "config_binding_service", "config-binding-service"}, slices.Collect(maps.Keys(services)))
	assert.Len(t, harness.Get[[]any](t, "http://"+consul+"/v1/catalog/nodes"), 2, "the agent, and config binding's")
}
