// Package policytest runs stand-ins for ONAP's two policy engines on loopback.
// They keep the quirks that a client has to cope with.
package policytest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Engine is a running stand-in. It stops when the test ends.
type Engine struct {
	// URL is the value for policy.engine.url.
	URL string

	mu       sync.Mutex
	versions map[string][]string // the configs of each policy, oldest first
	headers  http.Header
	down     bool
}

// start serves answer, which runs under the engine's lock, at base + route.
func start(t testing.TB, base, route string, answer func(*Engine, *http.Request) (status int, body any)) *Engine {
	t.Helper()
	e := &Engine{versions: map[string][]string{}, headers: http.Header{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if status := e.refusal(r, base+route); status != 0 {
			http.Error(w, http.StatusText(status), status)
			return
		}
		status, body := answer(e, r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		if err := json.NewEncoder(w).Encode(body); err != nil {
			t.Logf("the test policy engine could not answer: %v", err)
		}
	}))
	t.Cleanup(server.Close)
	e.URL = server.URL + base
	return e
}

func (e *Engine) refusal(r *http.Request, path string) (status int) {
	switch {
	case e.down:
		return http.StatusServiceUnavailable
	case r.URL.Path != path:
		return http.StatusNotFound
	case r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed
	case r.Header.Get("Content-Type") != "application/json":
		return http.StatusUnsupportedMediaType
	}
	for name := range e.headers {
		if r.Header.Get(name) != e.headers.Get(name) {
			return http.StatusUnauthorized
		}
	}
	return 0
}

// Put adds the next version of a policy, counting from 1.
func (e *Engine) Put(id, configJSON string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.versions[id] = append(e.versions[id], configJSON)
}

// Delete removes every version of a policy.
func (e *Engine) Delete(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.versions, id)
}

// RequireBasicAuth makes the engine answer 401 to other credentials.
func (e *Engine) RequireBasicAuth(username, password string) {
	request := http.Request{Header: http.Header{}}
	request.SetBasicAuth(username, password)
	e.RequireHeader("Authorization", request.Header.Get("Authorization"))
}

// RequireHeader makes the engine answer 401 unless a header, such as ClientAuth, has this value.
func (e *Engine) RequireHeader(name, value string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.headers.Set(name, value)
}

// SetDown makes the engine answer 503 to everything, or stop doing so.
func (e *Engine) SetDown(down bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.down = down
}
