package e2e_test

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

type limits = harness.Limits

// policySite is a server with a real Consul behind a gate. Scenarios share one, and keep to names of their own.
type policySite struct {
	*harness.Server
	t      *testing.T
	engine *policytest.Engine
	consul string
	gate   *consulGate
	typeID string
}

// newPolicySite takes the keys under policy. The engine is nil for the built-in store.
func newPolicySite(t *testing.T, engine *policytest.Engine, keys string) policySite {
	s := policySite{t: t, engine: engine, consul: consultest.Start(t)}
	s.gate = newConsulGate(t, s.consul)
	s.Server = serve(t, s.config(keys))
	s.typeID = s.RegisterType(harness.FollowerBlueprint)
	return s
}

func (s policySite) config(policyKeys string) string {
	return "consul: {address: '" + s.gate.server.Listener.Addr().String() + "'}\npolicy: {" + policyKeys + "}"
}

type scenarios map[string]func(policySite)

// together runs scenarios all at once. They mostly wait, so they do not count against the limit on parallel tests.
func (s policySite) together(all scenarios) {
	var running sync.WaitGroup
	for name, scenario := range all {
		running.Go(func() { s.step(name, scenario) })
	}
	running.Wait()
}

func (s policySite) step(name string, scenario func(policySite)) {
	s.t.Run(name, func(t *testing.T) {
		s.Server, s.t = s.For(t), t
		scenario(s)
	})
}

func (s policySite) beginInstall(typeID, name string, inputs harness.Inputs) harness.Operation {
	all := harness.Inputs{"name": name, "image": "test/probe:1", "script": programs.Path(s.t, "./tests/testbed/probeapp")}
	maps.Copy(all, inputs)
	return s.Install(name, typeID, all)
}

func (s policySite) installed(name string, install harness.Operation) harness.Follower {
	s.t.Helper()
	s.Succeeds(install)
	return harness.Follower{T: s.t, Name: name, Consul: s.consul, Replicas: s.Deployment(name).Components[0].Addresses}
}

// follow installs a component that names one or two policies.
func (s policySite) follow(name string, replicas int, ids ...string) harness.Follower {
	s.t.Helper()
	ids = append(ids, "")
	return s.installed(name, s.beginInstall(s.typeID, name, harness.Inputs{"replicas": replicas, "policy_id": ids[0], "other_id": ids[1]}))
}

// call requires that the server takes a request.
func (s policySite) call(method, route, body string) {
	s.t.Helper()
	reply := harness.Do(s.t, method, s.URL(route), body)
	require.Less(s.t, reply.Status, http.StatusMultipleChoices, "%s %s: %s", method, route, reply.Body)
}

func (s policySite) pids(name string) (pids []int) {
	for _, p := range s.Processes() {
		if _, script := p.Env["LOOPWRIGHT_PID"]; p.Env["HOSTNAME"] == name && !script {
			pids = append(pids, p.PID)
		}
	}
	slices.Sort(pids)
	return pids
}

// consulGate delays chosen requests to Consul, or cuts it off. Unlike harness.Proxy, it lets blocking queries be abandoned.
type consulGate struct {
	server *httptest.Server
	down   atomic.Bool
	mutex  sync.Mutex
	holds  []*heldRequest
}

type heldRequest struct {
	t                       *testing.T
	texts                   []string
	arrived, opened, landed chan struct{}
}

func newConsulGate(t *testing.T, consul string) *consulGate {
	g := &consulGate{}
	reverse := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: consul}) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	g.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.down.Load() {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if held := g.take(string(body)); held != nil {
			defer close(held.landed)
			close(held.arrived)
			select {
			case <-held.opened:
			case <-held.t.Context().Done():
			}
			// It lands even if its sender has died.
			detached, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
			defer cancel()
			r = r.WithContext(detached)
		}
		reverse.ServeHTTP(w, r)
	}))
	t.Cleanup(g.server.Close)
	return g
}

func (g *consulGate) setDown(down bool) {
	if g.down.Store(down); down {
		g.server.CloseClientConnections()
	}
}

// hold delays the next request whose body has all of the texts.
func (g *consulGate) hold(t *testing.T, texts ...string) *heldRequest {
	held := &heldRequest{t: t, texts: texts, arrived: make(chan struct{}), opened: make(chan struct{}), landed: make(chan struct{})}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.holds = append(g.holds, held)
	return held
}

func (g *consulGate) take(body string) *heldRequest {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for i, held := range g.holds {
		if !slices.ContainsFunc(held.texts, func(text string) bool { return !strings.Contains(body, text) }) {
			g.holds = slices.Delete(g.holds, i, i+1)
			return held
		}
	}
	return nil
}

// holdWrite delays the next write of a component's policies.
func (s policySite) holdWrite(name string) *heldRequest {
	return s.gate.hold(s.t, `"`+name+`:policies/items/`, `"Value"`)
}

func (h *heldRequest) await() {
	h.t.Helper()
	harness.Until(h.t, "Consul is sent "+strings.Join(h.texts, " and "), func() bool { return isClosed(h.arrived) })
}

// release returns when Consul has answered.
func (h *heldRequest) release() {
	h.t.Helper()
	close(h.opened)
	harness.Until(h.t, "the delayed request lands", func() bool { return isClosed(h.landed) })
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
