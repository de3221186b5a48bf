package deploy_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

// policyOnly needs no runtime, of which the Compose file has none.
const policyOnly = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml", "plugin:dcaepolicyplugin?version=2.4.0"]
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: sample.Config_MS_cpu}}
`

func TestOnPostgreSQLAndTemporal(t *testing.T) {
	t.Parallel()
	host := testbed.Docker(t).HostIP.String()
	p := newProject(t)
	require.NoError(t, p.init())
	postgres := p.startServers(host)

	t.Run("compose", func(t *testing.T) {
		t.Parallel()
		own := p
		own.t = t
		testComposeUp(t, own, postgres)
	})
	t.Run("chart", func(t *testing.T) {
		t.Parallel()
		testScaledChart(t, postgres)
	})
}

func testComposeUp(t *testing.T, p project, postgres *postgrestest.Server) {
	engine := engineWithImage(t)
	p.env = append(slices.Clip(p.env), "DOCKER_HOST="+engine.Socket)
	write(t, filepath.Join(p.dir, "docker-compose.override.yml"), fmt.Sprintf(`
services:
  api: &outside
    extra_hosts: {postgres: %[1]s, temporal: %[1]s, consul: %[1]s}
    # Nothing answers the queries that the hosts file leaves open.
    dns: [127.0.0.1]
    dns_opt: ["timeout:1", "attempts:1"]
    healthcheck: {interval: 1s}
  worker: *outside
`, engine.HostIP))
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(p.try(p.program, "logs", "--tail=30"))
		}
		p.run(p.program, "down", "--timeout=0")
	})
	p.run(p.program, "up", "--detach", "--wait", "--wait-timeout=180", "--no-deps", "--no-build", "--scale=worker=2", "api", "worker")

	containers := engine.Containers(t, "com.docker.compose.project=loopwright")
	require.Len(t, containers, 3)
	for _, c := range containers {
		inspected := engine.Inspect(t, c.ID)
		assert.Equal(t, "65532:65532", inspected.Config.User)
		assert.True(t, inspected.HostConfig.ReadonlyRootfs)
		assert.Zero(t, inspected.RestartCount)
	}

	const url = "http://127.0.0.1:8080"
	assert.Equal(t, http.StatusUnauthorized, harness.Do(t, http.MethodGet, url+"/api/v1/deployments", "").Status)
	api{t, url, "Basic " + base64.StdEncoding.EncodeToString([]byte("admin:"+p.secret("admin-password")))}.install("loop", policyOnly, nil)
	api{t, url, "Bearer " + p.secret("admin-token")}.uninstall("loop")
	assert.Equal(t, http.StatusOK, harness.Do(t, http.MethodGet, "http://127.0.0.1:10000/healthcheck", "").Status)
	assert.Len(t, harness.Get[[]any](t, "http://127.0.0.1:8500/v1/catalog/service/config_binding_service"), 1)

	password := p.services()["temporal"].Environment["POSTGRES_PWD"]
	require.ErrorContains(t, postgres.Try(t, "loopwright", "temporal", password), "permission denied")
}
