package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
)

const callWithSecretInput = `
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    controller: {type: string}
    password: {type: string}
  node_templates:
    tunnel:
      type: tosca.nodes.Root
      interfaces:
        Standard:
          create:
            implementation: http
            inputs:
              method: PUT
              url: {get_input: controller}
              path: tunnels/a
              headers: {X-Key: {get_input: password}}
              body: {login: {concat: ["me:", {get_input: password}]}}
          delete:
            implementation: http
            inputs: {url: {get_input: controller}, path: tunnels/a, headers: {X-Key: {get_input: password}}}
`

const scriptWithSecretInput = plantedMachine + `
  app:
    type: cloudify.nodes.SoftwareComponent
    relationships: [{type: cloudify.relationships.contained_in, target: host}]
    interfaces:
      cloudify.interfaces.lifecycle:
        start:
          implementation: script.script_runner.tasks.run
          inputs: {script: 'printf %s "$GIVEN" >"$OUT"; echo "given $GIVEN"', GIVEN: {get_input: password}, OUT: {get_input: out}}
inputs:
  password: {type: string}
  out: {type: string}
`

func TestSecretInputsReachCallsAndScriptsAndNothingElse(t *testing.T) {
	t.Parallel()
	controller, out := controllertest.Start(t), filepath.Join(t.TempDir(), "given")
	s := serve(t, fmt.Sprintf("telemetry: {log_level: debug}\ncontrollers: [{url: %q}]\nclouds: {lab: {driver: local, templates: {small: {}}}}", controller.URL))

	// The first answer is a failure that quotes the request.
	controller.Inject(controllertest.Fault{Method: http.MethodPut, Status: http.StatusServiceUnavailable})
	call := s.Install("call", s.RegisterType(callWithSecretInput), harness.Inputs{"controller": controller.URL, "password": plantedInput})
	script := s.Install("script", s.RegisterType(scriptWithSecretInput), harness.Inputs{"out": out, "password": plantedInput})
	s.Succeeds(call)
	s.Succeeds(script)
	given, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Equal(t, plantedInput, string(given))
	assert.Contains(t, s.Events(script), "app #0 start: given ********")

	places := everyReply(t, s, map[string][]string{"id": {"call", "script", call.ID(), script.ID()}})
	s.Succeeds(s.Uninstall("call"))
	s.Succeeds(s.Uninstall("script"))
	puts, deletes := controller.Requests(http.MethodPut), controller.Requests(http.MethodDelete)
	require.Len(t, puts, 2)
	require.Len(t, deletes, 1)
	assert.Equal(t, map[string]any{"login": "me:" + plantedInput}, puts[1].Body)
	assert.Equal(t, []string{plantedInput, plantedInput}, []string{puts[1].Header.Get("X-Key"), deletes[0].Header.Get("X-Key")})

	places["histories"], places["log"] = everyHistory(t, s), s.Output()
	assert.Contains(t, placesWith(places, "me:********"), "log", "the controller's echo is quoted")
	assert.Empty(t, placesWith(places, plantedInput))
	assert.Empty(t, placesWith(databaseFiles(t, s), plantedInput))
}
