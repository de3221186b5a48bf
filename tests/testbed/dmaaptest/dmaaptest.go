// Package dmaaptest is a DMaaP bus controller for tests. It keeps the rules of
// ONAP's that a client can notice, and has no Message Router or Data Router behind it.
package dmaaptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// What the bus controller is set up with.
const (
	Username = "orchestrator"
	Password = "bus-c0ntroller-pw"
	// Namespace starts the fully qualified name of a topic whose name has no dot.
	Namespace = "org.onap.dmaap.mr."
	// Central and Edge are the locations that have a Message Router.
	Central = "san-francisco"
	Edge    = "edge-1"
)

// Bus is a running bus controller.
type Bus struct {
	// Address is host:port, and URL the base of the API.
	Address, URL string

	mutex  sync.Mutex
	topics []*Topic
	feeds  []*Feed
	lastID int
	// unanswered holds the collections whose next POST takes effect but gets no reply.
	unanswered map[string]bool
}

// handler returns a status, and a body unless that is nil.
type handler func(r *http.Request) (int, any)

// Start runs a bus controller until the test ends.
func Start(t testing.TB) *Bus {
	b := &Bus{unanswered: map[string]bool{}}
	mux := http.NewServeMux()
	for route, handle := range map[string]handler{
		"GET /dcaeLocations": listLocations,
		"GET /topics":        b.listTopics, "POST /topics": b.addTopic, "GET /topics/{id}": b.getTopic, "DELETE /topics/{id}": b.deleteTopic,
		"POST /mr_clients": b.addClient, "DELETE /mr_clients/{id}": b.deleteClient,
		"GET /feeds": b.listFeeds, "POST /feeds": b.addFeed, "GET /feeds/{id}": b.getFeed, "DELETE /feeds/{id}": b.deleteFeed,
		"POST /dr_pubs": b.addPublisher, "DELETE /dr_pubs/{id}": b.deletePublisher,
		"POST /dr_subs": b.addSubscriber, "DELETE /dr_subs/{id}": b.deleteSubscriber,
	} {
		mux.Handle(strings.Replace(route, " ", " /webapi", 1), b.serve(handle))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	b.Address, b.URL = server.Listener.Addr().String(), server.URL+"/webapi"
	return b
}

// Config is the section of Loopwright's configuration for a bus controller at host:port.
func Config(address string) string {
	return fmt.Sprintf("dmaap: {url: 'http://%s/webapi', username: %s, password: %s}\n", address, Username, Password)
}

func (b *Bus) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if username, password, _ := r.BasicAuth(); username != Username || password != Password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		b.mutex.Lock()
		defer b.mutex.Unlock()
		status, body := handle(r)
		if collection := strings.TrimPrefix(r.URL.Path, "/webapi/"); r.Method == http.MethodPost && b.unanswered[collection] {
			delete(b.unanswered, collection)
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		if body != nil {
			_ = json.NewEncoder(w).Encode(body) // the caller may have gone
		}
	}
}

// LoseReplies lets the next POST to each collection, such as "topics", take effect and then hangs up.
func (b *Bus) LoseReplies(collections ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, collection := range collections {
		b.unanswered[collection] = true
	}
}

// Contents lists, in order, all that there is but deleted feeds and placeholder publishers.
// The lines read "topic FQTN", "client FQTN ROLE ACTIONS", "feed NAME", "publisher NAME" and "subscriber NAME".
func (b *Bus) Contents() (lines []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, topic := range b.topics {
		lines = append(lines, "topic "+topic.FQTN)
		for _, client := range topic.Clients {
			lines = append(lines, fmt.Sprintf("client %s %s %s", topic.FQTN, client.Role, strings.Join(client.Actions, ",")))
		}
	}
	for _, feed := range b.feeds {
		if feed.Status != deleted {
			lines = append(lines, "feed "+feed.Name)
		}
		for _, publisher := range feed.Publishers {
			if !strings.HasPrefix(publisher.Username, "tmp_") {
				lines = append(lines, "publisher "+feed.Name)
			}
		}
		lines = append(lines, slices.Repeat([]string{"subscriber " + feed.Name}, len(feed.Subscribers))...)
	}
	slices.Sort(lines)
	return lines
}

func (b *Bus) nextID() string {
	b.lastID++
	return strconv.Itoa(b.lastID)
}

func listLocations(*http.Request) (int, any) {
	return http.StatusOK, []map[string]string{
		{"dcaeLocationName": Edge, "dcaeLayer": "kubernetes-edge", "status": "VALID"},
		{"dcaeLocationName": "retired", "dcaeLayer": "kubernetes-central", "status": "INVALID"},
		{"dcaeLocationName": Central, "dcaeLayer": "kubernetes-Central", "status": "VALID"},
	}
}

func refuse(status int, message, fields string) (int, any) {
	return status, map[string]any{"code": status, "message": message, "fields": fields}
}

func missing(fields string) (int, any) {
	return refuse(http.StatusBadRequest, "missing required field", fields)
}

func notFound(fields string) (int, any) { return refuse(http.StatusNotFound, "not found", fields) }

// decode leaves a body that it cannot read empty, to be refused for what it lacks.
func decode[T any](r *http.Request) (value T) {
	if json.NewDecoder(r.Body).Decode(&value) != nil {
		return *new(T)
	}
	return value
}

func useExisting(r *http.Request) bool {
	return strings.EqualFold(r.URL.Query().Get("useExisting"), "true")
}

func first[T any](all []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}
