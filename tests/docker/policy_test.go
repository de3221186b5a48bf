package docker_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

func TestPolicyScriptRunsInEveryContainer(t *testing.T) {
	const image = "localhost/policy-probe:1"
	engine := testbed.Docker(t)
	engine.LoadImage(t, image, testbed.Image{Program: "./tests/testbed/probeapp", Env: []string{"POD_IP=0.0.0.0"}})
	s := newSite(t, fmt.Sprintf("docker: {hosts: {host: {address: %q, advertise: %s}}, run_containerized_on: host}\npolicy: {removal_grace: 0s}",
		engine.Socket, engine.HostIP))
	s.PutPolicy("a", harness.Limit(1))
	s.PutPolicy("b", harness.Limit(1))
	s.Succeeds(s.Install("loop", s.RegisterType(harness.FollowerBlueprint),
		harness.Inputs{"name": "app", "image": image, "replicas": 2, "policy_id": "a", "other_id": "b"}))

	app := harness.Follower{T: t, Name: "app", Consul: s.consul, Replicas: s.Deployment("loop").Components[0].Addresses}
	app.CheckScripts(s.Server, "a", "b", s.PutPolicy, func(id string) {
		require.Equal(t, http.StatusNoContent, harness.Do(t, http.MethodDelete, s.URL("/api/v1/policies/"+id), "").Status)
	})

	s.Succeeds(s.Uninstall("loop"))
	s.requireEmpty()
}
