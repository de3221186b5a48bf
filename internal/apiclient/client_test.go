package apiclient_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/wire"
)

// inTurn has each handler answer one request.
func inTurn(t *testing.T, handlers ...http.HandlerFunc) *apiclient.Client {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if call := int(calls.Add(1)) - 1; assert.Less(t, call, len(handlers), "requests") {
			handlers[call](w, r)
		}
	}))
	t.Cleanup(server.Close)
	client, err := apiclient.Connect(server.URL)
	require.NoError(t, err)
	return client
}

func TestARequestWhoseAnswerIsLostIsSentAgainUnderItsID(t *testing.T) {
	ids := make(chan string, 2)
	client := inTurn(t, func(_ http.ResponseWriter, r *http.Request) {
		ids <- r.Header.Get(requestid.ONAPHeader)
		panic(http.ErrAbortHandler)
	}, func(w http.ResponseWriter, r *http.Request) {
		ids <- r.Header.Get(requestid.ONAPHeader)
		fmt.Fprint(w, `{"operation": {"id": "7"}}`)
	})
	var accepted wire.Accepted
	require.NoError(t, client.Do(t.Context(), http.MethodPost, "/", struct{}{}, &accepted))
	assert.Equal(t, "7", accepted.Operation.ID)
	first := <-ids
	assert.NotEmpty(t, first)
	assert.Equal(t, first, <-ids)
}

func TestARefusalIsNotSentAgain(t *testing.T) {
	err := inTurn(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": "Inventory is down"}`, http.StatusBadGateway)
	}).Get(t.Context(), "/", nil)
	assert.EqualError(t, err, "Inventory is down")
}

func TestALoginComesFromTheEnvironment(t *testing.T) {
	t.Setenv("LOOPWRIGHT_USER", "ada")
	t.Setenv("LOOPWRIGHT_PASSWORD", "wrong")
	err := inTurn(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		assert.Equal(t, "ada:wrong", user+":"+password)
		w.WriteHeader(http.StatusUnauthorized)
	}).Get(t.Context(), "/", nil)
	assert.ErrorContains(t, err, "set LOOPWRIGHT_TOKEN, or LOOPWRIGHT_USER and LOOPWRIGHT_PASSWORD")
}

type diary []string

func (d *diary) Event(e wire.Event)       { *d = append(*d, e.Message) }
func (d *diary) Progress(p wire.Progress) { *d = append(*d, p.Operation.Status) }
func (d *diary) Lost(error)               { *d = append(*d, "lost") }

func TestFollowingGoesOnWhereTheServerWentAway(t *testing.T) {
	client := inTurn(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, ": heartbeat\n\nevent: event\ndata: {\"position\": 1, \"message\": \"first\"}\n\nevent: event\ndata: {\"posi")
	}, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTooManyRequests)
	}, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "1", r.Header.Get("Last-Event-ID"))
		fmt.Fprint(w, "event: event\ndata: {\"position\": 2, \"message\": \"second\"}\n\nevent: end\ndata: {\"operation\": {\"status\": \"failed\"}}\n\n")
	})
	var seen diary
	ended, err := client.Follow(t.Context(), "7", &seen)
	require.NoError(t, err)
	assert.Equal(t, "failed", ended.Status)
	assert.Equal(t, diary{"first", "lost", "second", "failed"}, seen)
}
