// Package allotments_test runs the real binary against a provider's controller,
// and judges it by what that holds and by what /api/v1/providers says.
package allotments_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are cores. -parallel still wins.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	defer programs.Remove()
	m.Run()
}

// token is a secret of the provider, which its consumers send to the controller.
const token = "planted-secret"

// site is a server that may call one controller.
type site struct {
	*harness.Server
	t                          *testing.T
	controller                 *controllertest.Controller
	providerType, consumerType string
}

func newSite(t *testing.T, moreConfig ...string) *site {
	t.Parallel()
	s := &site{t: t, controller: controllertest.Start(t)}
	s.Server = harness.Serve(t, programs.Path(t, "./cmd/loopwright"), harness.Options{
		Config: fmt.Sprintf("operations: {call_timeout: 5s, visibility_lag: 0s}\ncontrollers: [{url: %q}]\n%s",
			s.controller.URL, strings.Join(moreConfig, "\n")),
	})
	s.send(http.MethodPut, "/api/v1/secrets/token", map[string]any{"value": token})
	s.send(http.MethodPost, "/dcae-service-types", map[string]any{"owner": "test", "typeName": "types.yaml", "blueprintTemplate": fixture(t, "types.yaml")})
	s.providerType, s.consumerType = s.RegisterType(fixture(t, "provider.yaml")), s.RegisterType(fixture(t, "consumer.yaml"))
	return s
}

func fixture(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}

func (s *site) send(method, route string, body any) {
	s.t.Helper()
	reply := harness.Do(s.t, method, s.URL(route), harness.JSON(s.t, body))
	require.Less(s.t, reply.Status, http.StatusMultipleChoices, reply.Body)
}

// provide installs the provider "mux".
func (s *site) provide(capacity int) harness.Operation {
	s.t.Helper()
	o := s.Install("mux", s.providerType, harness.Inputs{"capacity": capacity, "controller": s.controller.URL})
	s.Succeeds(o)
	return o
}

// use is how much of a provider's one offer is taken, and by whom.
type use struct {
	used, free int
	consumers  []string
}

func (s *site) use(id string) use {
	s.t.Helper()
	p := harness.Get[struct {
		Offers    []struct{ Used, Free int }
		Consumers []struct{ Deployment string }
	}](s.t, s.URL("/api/v1/providers/"+id))
	require.Len(s.t, p.Offers, 1)
	u := use{used: p.Offers[0].Used, free: p.Offers[0].Free}
	for _, c := range p.Consumers {
		u.consumers = append(u.consumers, c.Deployment)
	}
	return u
}

func (s *site) allIsFree(capacity int) {
	s.t.Helper()
	assert.Equal(s.t, use{free: capacity}, s.use("mux"))
	assert.Empty(s.t, s.controller.Held())
}

// refusedAsInUse requires that a DELETE is a 409 that names the consumers.
func (s *site) refusedAsInUse(route, consumers string) {
	s.t.Helper()
	reply := harness.Do(s.t, http.MethodDelete, s.URL(route), "")
	require.Equal(s.t, http.StatusConflict, reply.Status, reply.Body)
	assert.Contains(s.t, reply.Body, "is in use by "+consumers+": ")
}

func (s *site) outputs(id string) map[string]string {
	s.t.Helper()
	return harness.Get[struct{ Outputs map[string]string }](s.t, s.URL("/api/v1/deployments/"+id)).Outputs
}
