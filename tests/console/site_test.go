package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

const (
	prefix   = "/sites/north"
	password = "correct horse battery"
)

// site is a server behind a proxy, which serves it under a path prefix and can answer in its place.
type site struct {
	*harness.Server
	origin   string
	tokens   map[string]string // by role
	types    sync.Map          // the id of each service type, by name
	standIns sync.Map          // http.HandlerFunc by path
}

func newSite(t *testing.T) *site {
	var programs harness.Programs
	t.Cleanup(programs.Remove)
	program := programs.Path(t, "./cmd/loopwright")
	hash, err := auth.HashPassword(password)
	require.NoError(t, err)
	s, fills := &site{tokens: map[string]string{}}, []string{"$program", program, "$password", hash}
	for _, role := range []string{"viewer", "operator", "admin"} {
		s.tokens[role], hash = auth.NewToken()
		fills = append(fills, "$"+role, hash)
	}
	s.Server = harness.New(t, program, harness.Options{Config: strings.NewReplacer(fills...).Replace(string(testdata(t, "site.yaml")))})
	s.Start("--identity", "worker-1", "--pools", "workflows,policy,services,runtime,machines,ssh")

	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.API})
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if standIn, found := s.standIns.Load(r.URL.Path); found {
			standIn.(http.HandlerFunc)(w, r)
			return
		}
		// Otherwise a quick reply closes the request under the proxy, which then drops the connection.
		_ = http.NewResponseController(w).EnableFullDuplex()
		forward.ServeHTTP(w, r)
	})))
	t.Cleanup(proxy.Close)
	s.origin = proxy.URL
	return s
}

// standIn has the proxy serve a route of /api/v1, until the test ends or restore is called.
func (s *site) standIn(t *testing.T, route string, handler http.HandlerFunc) (restore func()) {
	s.standIns.Store("/api/v1/"+route, handler)
	restore = func() { s.standIns.Delete("/api/v1/" + route) }
	t.Cleanup(restore)
	return restore
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// call sends an admin's request to /api/v1.
func (s *site) call(t *testing.T, method, route, body string, headers ...string) harness.Reply {
	t.Helper()
	reply := harness.Do(t, method, s.URL("/api/v1/"+route), body, append(headers, "Authorization", "Bearer "+s.tokens["admin"])...)
	require.Less(t, reply.Status, http.StatusMultipleChoices, reply.Body)
	return reply
}

func (s *site) status(t *testing.T, route string) int {
	return harness.Do(t, http.MethodGet, s.URL("/api/v1/"+route), "", "Authorization", "Bearer "+s.tokens["admin"]).Status
}

func testdata(t *testing.T, file string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", file))
	require.NoError(t, err)
	return content
}

func (s *site) register(t *testing.T, name string, blueprint []byte) {
	reply := s.call(t, http.MethodPost, "service-types?name="+url.QueryEscape(name), string(blueprint), "Content-Type", "application/yaml")
	s.types.Store(name, harness.Decode[wire.ServiceType](t, reply, http.StatusOK).ID)
}

func (s *site) typeID(name string) string {
	id, _ := s.types.Load(name)
	return id.(string)
}

func (s *site) install(t *testing.T, id, typeName string, inputs harness.Inputs) {
	s.call(t, http.MethodPost, "deployments", harness.JSON(t, wire.Install{ID: id, ServiceTypeID: s.typeID(typeName), Inputs: inputs}))
}

func (s *site) awaitInstalled(t *testing.T, id string) {
	harness.Until(t, id+" is installed", func() bool {
		d := s.deployment(t, id)
		require.Empty(t, d.Operations[0].Cause)
		return d.State == "installed" && d.Busy == ""
	})
}

func (s *site) deployment(t *testing.T, id string) wire.Deployment {
	return harness.Decode[wire.Deployment](t, s.call(t, http.MethodGet, "deployments/"+id, ""), http.StatusOK)
}

func (s *site) isOwn(address string) bool { return strings.HasPrefix(address, s.origin+prefix+"/") }
