// Package controllertest is a provider's controller on loopback. It keeps objects by path:
//
//	PUT /tunnels/a     makes or replaces one
//	POST /tunnels      makes one, with an id of the controller's choosing
//	GET /tunnels/a     answers {"id": "a", "serial": 1, "state": "active", "given": <the body that made it>}
//	DELETE /tunnels/a  removes it
//
// A request with a known Idempotency-Key has no effect, and gets the first one's answer.
package controllertest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"testing"
)

// The states of an object.
const (
	Building = "building"
	Active   = "active"
	Broken   = "broken"
	Deleting = "deleting"
)

// Request is one that reached the controller.
type Request struct {
	Method, Path, Key string
	Header            http.Header
	Body              any
}

type object struct {
	ID     string `json:"id"`
	Serial int    `json:"serial"`
	State  string `json:"state"`
	Given  any    `json:"given"`
}

type answer struct {
	status   int
	location string
	body     any
}

// Controller is safe for concurrent use.
type Controller struct {
	URL string

	mutex    sync.Mutex
	objects  map[string]object
	answers  map[string]answer
	requests []Request
	faults   []Fault
	slow     bool
	made     int
}

// Start returns an empty controller, which stops when the test ends.
func Start(t testing.TB) *Controller {
	c := &Controller{objects: map[string]object{}, answers: map[string]answer{}}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

// ServeHTTP lets a test give the controller a second address.
func (c *Controller) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := Request{Method: r.Method, Path: r.URL.Path, Key: r.Header.Get("Idempotency-Key"), Header: r.Header}
	_ = json.NewDecoder(r.Body).Decode(&request.Body) // there may be none
	a, fault := c.receive(request)
	if fault.Meanwhile != nil {
		fault.Meanwhile()
	}
	if a.status == 0 {
		panic(http.ErrAbortHandler)
	}
	if a.location != "" {
		w.Header().Set("Location", a.location)
	}
	w.WriteHeader(a.status)
	if a.body != nil {
		_ = json.NewEncoder(w).Encode(a.body) // the caller may be gone
	}
}

func (c *Controller) receive(r Request) (answer, Fault) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.requests = append(c.requests, r)
	if a, known := c.answers[r.Key]; known && a.status >= http.StatusBadRequest {
		return a, Fault{}
	}
	fault, faulty := c.nextFault(r)
	if !faulty {
		return c.once(r), fault
	}
	if fault.AfterEffect {
		c.once(r)
	}
	a := answer{status: fault.Status, body: map[string]any{"error": "as the test asked", "path": r.Path, "given": r.Body}}
	if fault.Remembered {
		c.answers[r.Key] = a
	}
	return a, fault
}

func (c *Controller) once(r Request) answer {
	a, known := c.answers[r.Key]
	if !known {
		if a = c.apply(r); r.Key != "" {
			c.answers[r.Key] = a
		}
	}
	return a
}

func (c *Controller) apply(r Request) answer {
	o, exists := c.objects[r.Path]
	switch {
	case r.Method == http.MethodPost:
		return c.create(fmt.Sprintf("%s/%d", r.Path, c.made+1), r.Body)
	case r.Method == http.MethodPut:
		return c.create(r.Path, r.Body)
	case !exists:
		return answer{status: http.StatusNotFound}
	case r.Method == http.MethodGet && (o.State == Building || o.State == Deleting):
		return answer{status: http.StatusAccepted, body: o}
	case r.Method == http.MethodGet:
		return answer{status: http.StatusOK, body: o}
	case r.Method != http.MethodDelete:
		return answer{status: http.StatusMethodNotAllowed}
	case c.slow:
		o.State = Deleting
		c.objects[r.Path] = o
		return answer{http.StatusAccepted, r.Path, o}
	}
	delete(c.objects, r.Path)
	return answer{status: http.StatusNoContent}
}

func (c *Controller) create(at string, given any) answer {
	c.made++
	o, status := object{path.Base(at), c.made, Active, given}, http.StatusCreated
	if c.slow {
		o.State, status = Building, http.StatusAccepted
	}
	c.objects[at] = o
	return answer{status, at, o}
}

// Held returns the paths of all objects, sorted.
func (c *Controller) Held() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Sorted(maps.Keys(c.objects))
}

// Made counts the objects that were ever made.
func (c *Controller) Made() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.made
}

// Requests returns those of some methods or, given none, all, in the order of arrival.
func (c *Controller) Requests(methods ...string) []Request {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(c.requests), func(r Request) bool { return len(methods) > 0 && !slices.Contains(methods, r.Method) })
}
