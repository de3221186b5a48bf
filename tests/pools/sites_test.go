package pools_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

const sites = `
kubernetes:
  kubeconfig: absent/central
  locations: {edge: {kubeconfig: %q}}
docker:
  hosts: {shed: {address: "tcp://127.0.0.1:1", locations: [farm], cert_file: absent/cert, key_file: absent/key}}
clouds:
  here: {driver: local, own_pools: true, templates: {small: {}}}
  lab:
    driver: byon
    own_pools: true
    properties_file: absent/lab.properties
    templates: {any: {hosts: [{addresses: ["127.0.0.1:1"]}], ssh: {user: "${user}", key_file: absent/id}}}
`

const machineBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: [https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml]
node_templates:
  host: {type: cloudify.nodes.Compute, properties: {cloud: here, template: small}}
  greeter:
    type: cloudify.nodes.SoftwareComponent
    relationships: [{type: cloudify.relationships.contained_in, target: host}]
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {implementation: script.script_runner.tasks.run, inputs: {script: echo hello}}
        stop: {implementation: script.script_runner.tasks.run, inputs: {script: echo goodbye}}
`

// sitesKeepTheirCredentials has no worker for the pools runtime, machines and ssh, so nothing can pass through those.
func (g ground) sitesKeepTheirCredentials(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	cluster := g.cluster(t, fmt.Sprintf(sites, kubeconfig))
	api := cluster.AddAPI()
	cluster.AddWorker("--pools", "workflows,policy,services")
	for pool, missing := range map[string]string{"runtime:edge": "kubeconfig", "runtime:farm": "absent/cert", "ssh:lab": "absent/id"} {
		refused(t, cluster.NewWorker("--pools", pool), 1, missing+".*works for pool "+pool)
	}

	onMachine := api.Install("machine", api.RegisterType(machineBlueprint), nil)
	atEdge := api.Install("edge", api.RegisterType(blueprint), harness.Inputs{"location": "edge"})
	awaitWaiting(t, api, onMachine, "machines:here")
	awaitWaiting(t, api, atEdge, "runtime:edge")

	edge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusForbidden) }))
	t.Cleanup(edge.Close)
	require.NoError(t, os.WriteFile(kubeconfig, fmt.Appendf(nil,
		"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", edge.URL), 0o600))
	cluster.AddWorker("--pools", "runtime:edge,machines:here,ssh:here")

	// The cluster refuses the create, and then its undo.
	api.Fails(atEdge)
	assert.Regexp(t, `(?s)Start app failed: .*Stop and remove app failed: `, strings.Join(api.Events(atEdge), "\n"))
	assert.NotContains(t, strings.Join(api.Events(atEdge), "\n"), "it belongs to")
	api.Succeeds(onMachine)
	assert.Contains(t, strings.Join(api.Events(api.Succeeds(api.Uninstall("machine"))), "\n"), "goodbye")
}
