// Package docker_test runs the real binary against a real Docker engine and a real Consul.
// The tests share the engine and check that it is empty, so they run one at a time.
package docker_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/moby/moby/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/corpustest"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

const webImage = "localhost/web:1"

var programs harness.Programs

func TestMain(m *testing.M) {
	code := testbed.Main(m)
	programs.Remove()
	os.Exit(code)
}

// site is a Loopwright with a Consul of its own.
type site struct {
	*harness.Server
	t      *testing.T
	engine *testbed.Engine
	consul string
}

func newSite(t *testing.T, config string) *site {
	s := &site{t: t, engine: testbed.Docker(t), consul: consultest.Start(t)}
	s.engine.LoadImage(t, webImage, testbed.Image{
		Script: testbed.WebServer("8080", "health", "healthcheck"), Ports: []string{"8080/tcp"}, Volumes: []string{"/data"},
	})
	s.Server = harness.Serve(t, programs.Path(t, "./cmd/loopwright"), harness.Options{
		CBSHost: s.engine.HostIP.String(),
		Config:  fmt.Sprintf("consul: {address: %q, component_host: %s}\n%s", s.consul, s.engine.HostIP, config),
	})
	return s
}

// mutualTLS is the keys that reach the engine over TCP.
func mutualTLS(e *testbed.Engine) string {
	return fmt.Sprintf("ca_file: %q, cert_file: %q, key_file: %q", e.CAFile, e.CertFile, e.KeyFile)
}

func (s *site) registerCorpus(name string) (typeID string) {
	source, err := os.ReadFile(filepath.Join(corpustest.Blueprints(s.t), name))
	require.NoError(s.t, err)
	return s.RegisterType(string(source))
}

// refusal requires that a PUT is refused, and returns the reply.
func (s *site) refusal(typeID string, inputs harness.Inputs) string {
	s.t.Helper()
	reply := harness.Do(s.t, http.MethodPut, s.URL("/dcae-deployments/refused"), harness.Order(s.t, typeID, inputs))
	require.Equal(s.t, http.StatusBadRequest, reply.Status, reply.Body)
	return reply.Body
}

type catalogEntry struct {
	ServiceAddress string
	ServicePort    int
	ServiceTags    []string
}

func (e catalogEntry) address() string { return fmt.Sprintf("%s:%d", e.ServiceAddress, e.ServicePort) }

func (s *site) registered(name string) catalogEntry {
	s.t.Helper()
	entries := harness.Get[[]catalogEntry](s.t, "http://"+s.consul+"/v1/catalog/service/"+name)
	require.Len(s.t, entries, 1)
	return entries[0]
}

// requireEmpty does not wait: when an operation says that it is over, all must be gone.
func (s *site) requireEmpty() {
	s.t.Helper()
	assert.Empty(s.t, s.engine.Containers(s.t))
	volumes, err := s.engine.Client.VolumeList(s.t.Context(), client.VolumeListOptions{})
	require.NoError(s.t, err)
	assert.Empty(s.t, volumes.Items)

	keys := harness.Do(s.t, http.MethodGet, "http://"+s.consul+"/v1/kv/?keys", "")
	assert.JSONEq(s.t, "[]", keys.Body)
	services := harness.Get[map[string]any](s.t, "http://"+s.consul+"/v1/catalog/services")
	assert.Subset(s.t, []string{"consul", "config_binding_service", "config-binding-service"}, slices.Collect(maps.Keys(services)))
	assert.Zero(s.t, s.Services())
}
