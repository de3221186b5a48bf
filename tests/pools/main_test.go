// Package pools_test runs API servers and workers as separate processes, on PostgreSQL and a Temporal server.
package pools_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/temporaltest"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	defer programs.Remove()
	m.Run()
}

// ground is what the scenarios share. Each has a database and a namespace of its own.
type ground struct {
	postgres *postgrestest.Server
	temporal *temporaltest.Server
}

func TestPools(t *testing.T) {
	g := ground{postgres: postgrestest.Start(t, "log_statement=none", "max_connections=200")}
	g.temporal = temporaltest.Start(t, &programs, g.postgres, temporaltest.Options{})
	// They mostly wait, so they do not count against the limit on parallel tests.
	var running sync.WaitGroup
	for name, scenario := range map[string]func(*testing.T){
		"waiting": g.waitingAndOverload, "handover": g.handOver, "sites": g.sitesKeepTheirCredentials, "limits": g.limitsHold,
	} {
		running.Go(func() { t.Run(name, scenario) })
	}
	running.Wait()
}

func namespaceOf(t *testing.T) string { return strings.ReplaceAll(t.Name(), "/", "-") }

func (g ground) cluster(t *testing.T, config string) *harness.Cluster {
	return harness.NewCluster(t, programs.Path(t, "./cmd/loopwright"), harness.ClusterOptions{
		Postgres: g.postgres, Temporal: g.temporal.Settings(namespaceOf(t)), Config: config,
	})
}

const blueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2"]
inputs:
  health: {type: string, default: /healthz}
  location: {type: string, default: central}
node_templates:
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: app
      image: "test/probe:1"
      location_id: {get_input: location}
      docker_config: {healthcheck: {type: http, endpoint: {get_input: health}}}
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {ports: ["8080:0"]}}
`

// processes returns a folder for workers to share, and the configuration that runs the blueprint there.
func processes(t *testing.T) (dir, config string) {
	dir = t.TempDir()
	t.Cleanup(func() {
		for _, p := range harness.ProcessesUnder(dir) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	})
	return dir, fmt.Sprintf("process: {dir: %q, images: {'test/probe:*': {command: [%q]}}}\n", dir, programs.Path(t, "./tests/testbed/probeapp"))
}

func awaitWaiting(t *testing.T, api *harness.Node, o harness.Operation, pool string) {
	t.Helper()
	harness.Until(t, "the operation waits for "+pool, func() bool {
		status := api.Poll(o)
		require.Equal(t, "processing", status.Status, status.Error)
		return slices.ContainsFunc(status.Warnings, func(line string) bool {
			return strings.HasPrefix(line, "waiting for pool "+pool+", which has no worker")
		})
	})
}

func refused(t *testing.T, n *harness.Node, code int, cause string) {
	t.Helper()
	n.Launch()
	require.Equal(t, code, n.Wait())
	require.Regexp(t, cause, n.Output())
}
