package cluster_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

const blueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2"]
inputs:
  image: {type: string, default: "` + probeImage + `"}
  name: {type: string, default: ""}
  envs: {default: {}}
  cpu: {type: string, default: 10m}
  health: {type: string, default: /healthz}
node_templates:
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: {get_input: image}
      resource_config: {requests: {cpu: {get_input: cpu}}}
      docker_config:
        ports: ["8080:0"]
        envs: {get_input: envs}
        healthcheck: {type: http, endpoint: {get_input: health}}
`

func TestPodThatCannotStartShowsWhyAndIsUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "operations: {start_grace: 5s}")
	typeID := s.RegisterType(blueprint)
	installs := map[string]harness.Operation{
		"localhost/missing:1": s.Install("bad-image", typeID, harness.Inputs{"image": "localhost/missing:1"}),
		"code 3":              s.Install("crash-loop", typeID, harness.Inputs{"envs": `{"CRASH": "1"}`}),
		"Insufficient cpu":    s.Install("unschedulable", typeID, harness.Inputs{"cpu": "4000"}),
	}
	for reason, install := range installs {
		assert.Regexp(t, "^Start app: it could not start for 5s: .*"+reason, s.Fails(install))
		assert.Regexp(t, "app: 0 of 1 replicas ready; .*"+reason, strings.Join(s.Events(install), "\n"), "the reason showed before the failure")
	}
	s.requireEmpty()
}

func TestDeleteDuringInstallLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	install := s.Install("loop", s.RegisterType(blueprint), harness.Inputs{"health": "/missing"})
	s.AwaitEvent(install, "health check")
	s.Succeeds(s.Uninstall("loop"))
	assert.Equal(t, "cancelled by an uninstall", s.Fails(install))
	s.requireEmpty()
}

func TestKilledServerMakesNoSecondCopy(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	typeID := s.RegisterType(blueprint)
	first := s.KillAt(s.Install("first", typeID, nil), "Publish")
	second := s.KillAt(s.Install("second", typeID, nil), "Start app")
	s.Succeeds(first)
	s.Succeeds(second)
	assert.Len(t, s.objects("deployments"), 2)
	assert.Len(t, s.objects("pods"), 2)
	assert.Len(t, s.consulKeys(), 2)

	first, second = s.Uninstall("first"), s.KillAt(s.Uninstall("second"), "Stop and remove")
	s.Succeeds(first)
	s.Succeeds(second)
	s.requireEmpty()
}

func TestUndoSparesWhatItDidNotCreate(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	typeID := s.RegisterType(blueprint)
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPut, "http://"+s.consul+"/v1/kv/their-key", "{}").Status)
	s.cluster.Kubectl(t, "--namespace", s.namespace, "create", "service", "clusterip", "their-service", "--tcp=80")

	for _, name := range []string{"their-key", "their-service"} {
		assert.Contains(t, s.Fails(s.Install(name, typeID, harness.Inputs{"name": name})), name)
	}
	assert.Equal(t, []string{"their-key"}, s.consulKeys())
	assert.Equal(t, []string{"service/config-binding-service", "service/their-service"}, s.objects("deployments,pods,services"))
}
