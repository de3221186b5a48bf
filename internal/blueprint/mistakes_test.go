package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
)

func TestMisspeltComponentSettingsGetAHint(t *testing.T) {
	_, warnings, err := blueprint.Parse("app.yaml", []byte(`
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2"]
node_templates:
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      image: app
      service_component_type: app
      resource_config: {limit: {cpu: 1}}
      docker_config: {healthcheck: {type: http, intervall: 5}}
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {env: {}, prots: [], ports: [], anything_else: 1}}
`))
	require.NoError(t, err)
	require.Len(t, warnings, 4)
	for i, meant := range []string{"limits", "interval", "envs", "ports"} {
		assert.Contains(t, warnings[i].Message, `(did you mean "`+meant+`"?)`)
	}
}
