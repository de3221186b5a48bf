package configbinding_test

import (
	"encoding/json"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/drivers/kv/lastknown"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

func openConsul(t *testing.T, address string) kv.Store {
	store, err := consul.New(consul.Options{Address: address})
	require.NoError(t, err)
	return store
}

func TestComponentsAreServedThroughAnOutageOfConsul(t *testing.T) {
	t.Parallel()
	address := consultest.Start(t)
	var down atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(link.Close)
	store, reader := lastknown.New(openConsul(t, link.URL), slog.New(slog.DiscardHandler))
	l := listen(t, reader)

	require.NoError(t, store.Publish(t.Context(), kv.Component{
		Claim: tca, Config: []byte(`["{{db}}","<<t>>"]`),
		Extras: map[string]json.RawMessage{"rel": []byte(`["db"]`), "dmaap": []byte(`{"t":1}`)},
	}))
	require.NoError(t, store.Register(t.Context(), kv.Service{Owner: "b", Name: "db", Addresses: []string{"db:1"}}))
	setLimit(t, store, "70")
	publish(t, store, "gone", "{}", nil)
	require.NoError(t, store.Remove(t.Context(), kv.Claim{Name: "gone", Owner: tca.Owner}))

	down.Store(true) // before any component has asked
	for path, want := range map[string]string{"/service_component/tca": `[["db:1"],1]`, everything: `"limit":70`, "/dmaap/tca": `{"t":1}`} {
		reply := l.get(path, "")
		assert.Equal(t, http.StatusOK, reply.status, path)
		assert.Contains(t, reply.body, want)
		assert.Regexp(t, `^\d+$`, reply.header.Get("X-Stale-Seconds"))
	}
	assert.Equal(t, http.StatusNotFound, l.get("/service_component/gone", "").status)
	assert.Equal(t, http.StatusInternalServerError, l.get("/service_component/unknown", "").status)
	assert.Equal(t, http.StatusServiceUnavailable, l.get("/healthcheck", "").status)

	held := l.hold(everything)
	setLimit(t, openConsul(t, address), "60")
	down.Store(false)
	reply := <-held
	assert.Contains(t, reply.body, `"limit":60`)
	require.Eventually(t, func() bool { return l.get(everything, "").header.Get("X-Stale-Seconds") == "" }, time.Minute, 10*time.Millisecond)
}

func TestMorePollsThanConsulAllowsConnectionsHearOfAnotherServersChange(t *testing.T) {
	t.Parallel()
	address := consultest.Start(t)
	other, l := openConsul(t, address), listen(t, openConsul(t, address))
	publish(t, other, "tca", "{}", nil)
	var polls []<-chan answer
	for range 250 {
		polls = append(polls, l.hold(everything))
	}
	setLimit(t, other, "70")
	for _, held := range polls {
		assert.Contains(t, (<-held).body, `"limit":70`)
	}
}
