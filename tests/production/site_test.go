// Package production_test runs the topology of docker-compose.yml as real processes,
// from the same configuration file: API servers, workers, PostgreSQL, Temporal and Consul.
package production_test

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"golang.org/x/crypto/bcrypt"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/temporaltest"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	defer programs.Remove()
	m.Run()
}

type site struct {
	*harness.Cluster
	t                         *testing.T
	token, consul, processDir string
	temporal                  client.Client
}

func newSite(t *testing.T) *site {
	postgres := postgrestest.Start(t, "max_connections=300", "log_statement=none")
	s := &site{t: t, token: rand.Text(), consul: consultest.Start(t), processDir: t.TempDir()}
	temporal := temporaltest.Start(t, &programs, postgres, temporaltest.Options{})
	s.temporal = temporal.Client("loopwright")
	t.Cleanup(func() {
		for _, p := range harness.ProcessesUnder(s.processDir) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	})
	s.Cluster = harness.NewCluster(t, programs.Path(t, "./cmd/loopwright"), harness.ClusterOptions{Postgres: postgres})

	keyFile := filepath.Join(t.TempDir(), "secret.key")
	require.NoError(t, os.WriteFile(keyFile, fmt.Appendf(nil, "%x", sha256.Sum256([]byte(rand.Text()))), 0o400))
	hash, err := bcrypt.GenerateFromPassword([]byte(rand.Text()), bcrypt.DefaultCost)
	require.NoError(t, err)
	for name, value := range map[string]string{
		"DATABASE_URL": fmt.Sprintf("postgres://postgres@%s/%s?sslmode=disable", postgres.Address, s.Database), "DATABASE_PASSWORD": postgres.Password,
		"TEMPORAL_ADDRESS": temporal.Address, "TEMPORAL_UI_URL": "http://127.0.0.1:8233", "CONSUL_ADDRESS": s.consul,
		"KEY_FILE": keyFile, "ADVERTISE": "127.0.0.1",
		"ADMIN_PASSWORD_HASH": string(hash), "ADMIN_TOKEN_SHA256": fmt.Sprintf("%x", sha256.Sum256([]byte(s.token))),
	} {
		t.Setenv("LOOPWRIGHT_"+name, value)
	}
	compose, err := os.ReadFile(filepath.Join(harness.Root(), "deploy", "compose", "loopwright.yaml"))
	require.NoError(t, err)
	s.Config = fmt.Sprintf("%sprocess: {dir: %q, images: {\"loopwright.example/probe:*\": {command: [%q]}}}\n",
		compose, s.processDir, programs.Path(t, "./tests/testbed/probeapp"))
	return s
}

// call is a request by the admin.
func (s *site) call(method, url, body string) harness.Reply {
	s.t.Helper()
	return harness.Do(s.t, method, url, body, "Authorization", "Bearer "+s.token)
}

func get[T any](s *site, url string) T {
	s.t.Helper()
	return harness.Decode[T](s.t, s.call(http.MethodGet, url, ""), http.StatusOK)
}

// running asks the operating system for the names of the components, one for each process.
func (s *site) running() []string {
	var names []string
	for _, p := range harness.ProcessesUnder(s.processDir) {
		names = append(names, p.Env["HOSTNAME"])
	}
	slices.Sort(names)
	return names
}

// consulKeys asks Consul itself.
func (s *site) consulKeys() []string {
	reply := harness.Do(s.t, http.MethodGet, "http://"+s.consul+"/v1/kv/?keys", "")
	if reply.Status == http.StatusNotFound {
		return nil
	}
	return harness.Decode[[]string](s.t, reply, http.StatusOK)
}
