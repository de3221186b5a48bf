package cluster_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

func TestHeartbeatWritesToItsDatabase(t *testing.T) {
	t.Parallel()
	const image = "localhost/clientapp:1"
	cluster := testbed.Kubernetes(t)
	cluster.LoadImage(t, image, "./tests/testbed/postgrestest/clientapp")

	// Loopwright reaches the server on loopback, and pods at the node's address.
	rules := filepath.Join(t.TempDir(), "pg_hba.conf")
	require.NoError(t, os.WriteFile(rules, []byte("host all all all scram-sha-256\n"), 0o600))
	postgres := postgrestest.Start(t, "listen_addresses=127.0.0.1,"+cluster.NodeIP.String(), "hba_file="+rules)
	_, port, err := net.SplitHostPort(postgres.Address)
	require.NoError(t, err)
	writer := net.JoinHostPort(cluster.NodeIP.String(), port)
	s := newSite(t, "legacy", fmt.Sprintf("postgres: {servers: {%q: {address: %q, password: %s}}}", writer, postgres.Address, postgres.Password))

	typeID := s.RegisterType(corpusBlueprint(t, "onap-k8s-heartbeat.yaml"))
	s.Succeeds(s.Install("heartbeat", typeID, harness.Inputs{"tag_version": image, "pgaas_cluster_name": writer}))
	assert.Len(t, postgres.Objects(t, "heartbeat"), 6)

	name := s.Deployment("heartbeat").Components[0].Name
	config := harness.Get[struct {
		User     string `json:"pg_userName"`
		Password string `json:"pg_passwd"`
	}](t, "http://"+s.CBS+"/service_component/"+name)
	assert.NoError(t, postgres.Try(t, "heartbeat", config.User, config.Password, `TABLE beats`), "the pod has made its table")
	stored := harness.Do(t, http.MethodGet, "http://"+s.consul+"/v1/kv/"+name+"?raw", "").Body
	assert.Contains(t, stored, config.User)
	assert.NotContains(t, stored, config.Password)

	s.Succeeds(s.Uninstall("heartbeat"))
	s.requireEmpty()
	assert.Empty(t, postgres.Objects(t, ""))
}
