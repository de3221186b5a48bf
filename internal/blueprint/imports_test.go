package blueprint_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func importing(location, nodes string) string {
	return fmt.Sprintf("tosca_definitions_version: cloudify_dsl_1_3\nimports: [%q]\nnode_templates: {%s}", location, nodes)
}

func TestImportsSelectALibrary(t *testing.T) {
	for location, template := range map[string]string{
		"https://example.org/spec/cloudify/4.5.5/types.yaml":      "type: cloudify.nodes.WebServer",
		"cloudify/types/types.yaml":                               "type: cloudify.nodes.Root",
		"plugin:pgaas?version=>=1.3.0,<2":                         "type: dcaegen2.nodes.ssh.keypair",
		"plugin:clamppolicyplugin":                                "type: dcae.nodes.policies",
		"/k8splugin/1.4.22/node-type.yaml":                        "type: dcae.nodes.ContainerizedApplication, properties: {name: n, image: i}",
		"http://docker.example.org/files/dmaap/1.2+t/types.yaml":  "type: ccsdk.nodes.Feed",
		"http://dmaap.example.org/releases/docker-node-type.yaml": "type: dcae.nodes.SelectedDockerHost, properties: {location_id: l}",
		"https://example.org/sshkeyshare/sshkey_types.yaml":       "type: ccsdk.nodes.ssh.keypair",
	} {
		_, warnings, err := compile(t, importing(location, "app: {"+template+"}"), "")
		assert.NoError(t, err, location)
		assert.Empty(t, warnings, location)
	}
}

func TestBadImports(t *testing.T) {
	for location, want := range map[string]string{
		"https://k8splugin.example.org/types.yaml": `b.yaml:2:11: unknown import "https://k8splugin.example.org/types.yaml"`,
		"blueprint:dmaap":                          `unknown import "blueprint:dmaap"`,
		"plugin:k8plugin?version=1":                `(did you mean "plugin:k8splugin"?)`,
		"plugin:k8splugin":                         `node type "dcae.nodes.Topic" is not imported (add plugin:dmaap to imports)`,
	} {
		_, _, err := compile(t, importing(location, "app: {type: dcae.nodes.Topic}"), "")
		assert.ErrorContains(t, err, want)
	}
}

func TestALocalFileIsNotRead(t *testing.T) {
	_, warnings, err := compile(t, importing("types/dmaap.yaml", "app: {type: dcae.nodes.Topic}"), "")
	require.NoError(t, err)
	assert.Equal(t, []string{`b.yaml:2:11: "types/dmaap.yaml" is not read: the built-in dmaap types stand in for it`}, lines(warnings))
}

func TestOneNameCoversEveryDMaaPPrefix(t *testing.T) {
	for _, prefix := range []string{"dcae", "ccsdk", "dcaegen2"} {
		p, _, err := compile(t, importing("plugin:dmaap", fmt.Sprintf(
			"topic: {type: %s.nodes.Topic}, app: {type: cloudify.nodes.Root, relationships: [{type: %[1]s.relationships.publish_events, target: topic}]}", prefix)), "")
		require.NoError(t, err)
		assert.True(t, p.Nodes[0].Is("dcae.nodes.Topic"))
		assert.True(t, p.Nodes[1].Relationships[0].Is("dcae.relationships.publish_events"))
	}
}

func TestBuiltInDefaults(t *testing.T) {
	p := planned(t, `
node_templates:
  app: {type: dcae.nodes.ContainerizedServiceComponent, properties: {image: i, service_component_type: s}}
  policy: {type: clamp.nodes.policy, properties: {policy_model_id: m}}`, "")

	assert.True(t, p.Nodes[0].Is("dcae.nodes.ContainerizedComponent"))
	assert.JSONEq(t, `{
		"image": "i", "service_component_type": "s", "replicas": 1, "always_pull_image": false,
		"service_component_name_override": null, "service_id": null, "location_id": null,
		"application_config": {}, "docker_config": {}, "resource_config": {}, "log_info": {}, "tls_info": {},
		"external_cert": {
			"use_external_tls": false, "external_cert_directory": "/opt/app/dcae-certificate/external", "ca_name": "RA",
			"cert_type": "P12", "external_certificate_parameters": {"common_name": "", "sans": ""}
		}
	}`, asJSON(t, p.Nodes[0].Properties))
	assert.True(t, p.Nodes[1].Is("dcae.nodes.policy"))
	assert.JSONEq(t, `{"policy_id": "DCAE.Config_unknown-policy", "policy_required": false, "policy_model_id": "m"}`, asJSON(t, p.Nodes[1].Properties))
}
