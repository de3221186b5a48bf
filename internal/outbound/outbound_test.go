package outbound_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

func TestStatusesSayWhetherToTryAgain(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
		w.Header().Set("Location", "/200")
		w.WriteHeader(status)
		_, _ = w.Write([]byte(r.Header.Get("ClientAuth") + r.Header.Get("Authorization")))
	}))
	defer server.Close()
	client := outbound.New("Policy", outbound.Endpoint{URL: server.URL + "/", Username: "me", Password: "hunter2", Headers: map[string]string{"ClientAuth": "secret"}})
	for status, permanent := range map[int]bool{302: true, 400: true, 401: true, 408: false, 429: false, 500: false, 503: false} {
		reply, err := client.Do(t.Context(), http.MethodGet, "/"+strconv.Itoa(status), nil)
		require.NoError(t, err)
		require.ErrorContains(t, reply.Err(), "Policy answered "+strconv.Itoa(status))
		assert.Equal(t, permanent, fault.IsPermanent(reply.Err()), status)
		assert.NotRegexp(t, "secret|bWU6aHVudGVyMg", reply.Err().Error())
	}
}

func TestUnansweredCalls(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.StartTLS()
	client := outbound.New("Inventory", outbound.Endpoint{URL: server.URL})
	_, err := client.Do(t.Context(), http.MethodGet, "/", nil)
	require.ErrorContains(t, err, "ca_file")
	assert.True(t, fault.IsPermanent(err))

	server.Close()
	_, err = client.Do(t.Context(), http.MethodGet, "/", nil)
	require.ErrorAs(t, err, new(*outbound.UnreachableError))
	assert.False(t, fault.IsPermanent(err))
	assert.True(t, fault.OutcomeKnown(err), "a refused connection sent nothing")
}
