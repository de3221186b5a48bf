// Package policytest runs stand-ins for ONAP's two policy engines on loopback.
// They keep the quirks that a client has to cope with.
package policytest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/loopwright/loopwright/drivers/policy"
)

// Engine is a running stand-in, safe for concurrent use. It stops when the test ends.
type Engine struct {
	// URL is the value for policy.engine.url.
	URL string
	// NotificationsURL is the value for policy.notifications.url.
	NotificationsURL string

	versionFormat string
	message       func([]policy.Notice) any
	feed          *feed

	mu         sync.Mutex
	versions   map[string][]string // the configs of each policy, oldest first
	conditions map[string]map[string]string
	headers    http.Header
	down       bool
	empty      bool
	failing    map[string]bool
	lookups    map[string]int
	requests   int
}

func newEngine(versionFormat string, message func([]policy.Notice) any) *Engine {
	return &Engine{
		versionFormat: versionFormat, message: message, feed: newFeed(),
		versions: map[string][]string{}, conditions: map[string]map[string]string{},
		headers: http.Header{}, failing: map[string]bool{}, lookups: map[string]int{},
	}
}

func (e *Engine) serve(t testing.TB, routes http.Handler) (url string) {
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		e.SetDown(true) // or Close would wait for the long polls
		server.Close()
	})
	return server.URL
}

// lookUp serves answer, which runs under the engine's lock.
func (e *Engine) lookUp(t testing.TB, answer func(*http.Request) (status int, body any)) http.HandlerFunc {
	locked := func(r *http.Request) (int, any) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.requests++
		if status := e.refusal(r); status != 0 {
			return status, http.StatusText(status)
		}
		return answer(r)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		status, body := locked(r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		if err := json.NewEncoder(w).Encode(body); err != nil {
			t.Logf("the test policy engine could not answer: %v", err)
		}
	}
}

func (e *Engine) refusal(r *http.Request) (status int) {
	switch {
	case e.down:
		return http.StatusServiceUnavailable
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

// admit counts a look-up by id, and reports whether it is to be answered.
func (e *Engine) admit(id string) bool {
	e.lookups[id]++
	return !e.failing[id]
}

// Lookups counts the requests for this id alone, apart from those refused as down or unauthorized.
func (e *Engine) Lookups(id string) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.lookups[id]
}

// Requests counts all requests for policies, however they ended.
func (e *Engine) Requests() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.requests
}
