package legacy_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func connect(t *testing.T, server *policytest.Engine) *policytest.Recording {
	heard := policytest.Record(t, legacy.NewSource(outbound.Endpoint{URL: server.NotificationsURL}))
	require.Equal(t, "connected", heard.Next())
	return heard
}

func TestNotificationsURL(t *testing.T) {
	for engine, want := range map[string]string{
		"http://h:8081/pdp/api":            "ws://h:8081/pdp/notifications",
		"https://msb/api/Pdp/v1/api/":      "wss://msb/api/Pdp/v1/notifications",
		"HTTP://h/a%2Fb/pdp/api/getConfig": "ws://h/a%2Fb/pdp/notifications",
		"http://h/pdp":                     "ws://h/pdp/notifications",
		"http://api":                       "ws://api/notifications",
	} {
		got, err := legacy.NotificationsURL(engine)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestChangesAreHeardWhileConnected(t *testing.T) {
	server := policytest.Legacy(t, "/api/pdp/v1")
	server.Publish("a.3", `{"n": 1}`)
	heard := connect(t, server)
	server.Publish("a.3", `{"n": 2}`)
	server.Resubmit("a.3", `{"n": 3}`)
	server.Withdraw("a.3")
	server.Notify(policy.Notice{ID: "b", Version: "4"}, policy.Notice{ID: "b", Version: "3", Removed: true})
	for _, want := range []string{"[+a.3@2]", "[+a.3@2]", "[-a.3@2 -a.3@1]", "[-b@3 +b@4]"} {
		assert.Equal(t, want, heard.Next())
	}

	server.SetDown(true)
	require.ErrorContains(t, heard.End(), server.NotificationsURL)
	err := policytest.Record(t, legacy.NewSource(outbound.Endpoint{URL: server.NotificationsURL})).End()
	require.ErrorContains(t, err, "503")
	assert.False(t, fault.IsPermanent(err))
	server.SetDown(false)
	connect(t, server)
}

func TestOddFrames(t *testing.T) {
	server := policytest.Legacy(t, "")
	heard := connect(t, server)
	for frame, want := range map[string][]string{
		`{"removedPolicies": null, "loadedPolicies": [{"policyName": "a.7.xml", "versionNo": 7}]}`: {"[+a@7]"},
		"\ufeff" + `{"removedPolicies": [{"policyName": "a.7.xml"}]}`:                              {"[-a@7]"},
		`{"removedPolicies": [], "loadedPolicies": null}`:                                          nil,
		`{"loadedPolicies": [7, {"policyName": "bare"}, {"policyName": "a.1.xml"}]}`:               {"[+a@1]", "connected"},
		`{"loadedPolicies": "a"}`:    {"connected"},
		`{"loadedPolicies": []`:      {"connected"},
		`{"other": 1}`:               {"connected"},
		``:                           {"connected"},
		strings.Repeat("[", 100_000): {"connected"},
	} {
		server.NotifyRaw(frame)
		server.Notify(policy.Notice{ID: "next", Version: "1"})
		for _, event := range append(want, "[+next@1]") {
			require.Equal(t, event, heard.Next(), "%.100s", frame)
		}
	}
	server.NotifyRaw(strings.Repeat(" ", 16<<20+1))
	assert.ErrorIs(t, heard.End(), websocket.ErrMessageTooBig)
}

// socketServer runs serve on each websocket, over TLS and behind credentials.
func socketServer(t *testing.T, options *websocket.AcceptOptions, serve func(*websocket.Conn)) outbound.Endpoint {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.Header.Get("ClientAuth") != "client" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if conn, err := websocket.Accept(w, r, options); err == nil {
			serve(conn)
			_ = conn.CloseNow()
		}
	}))
	t.Cleanup(server.Close)
	return outbound.Endpoint{
		URL: server.URL, Username: "pdp", Password: "hunter2", Headers: map[string]string{"ClientAuth": "client"},
		TLS: server.Client().Transport.(*http.Transport).TLSClientConfig,
	}
}

func TestRefusalsNameTheRemedy(t *testing.T) {
	untrusted := socketServer(t, nil, func(*websocket.Conn) {})
	unknown := untrusted
	untrusted.TLS, unknown.Password = nil, "wrong"
	for remedy, endpoint := range map[string]outbound.Endpoint{
		"ca_file": untrusted, "check its credentials": unknown, "check its URL": {URL: policytest.Legacy(t, "").URL},
	} {
		err := policytest.Record(t, legacy.NewSource(endpoint)).End()
		assert.ErrorContains(t, err, remedy)
		assert.True(t, fault.IsPermanent(err), remedy)
	}
}

func TestSilentEngineIsDropped(t *testing.T) {
	endpoint := socketServer(t, nil, func(*websocket.Conn) { <-t.Context().Done() })
	heard := policytest.Record(t, legacy.PingingEvery(100*time.Millisecond, legacy.NewSource(endpoint)))
	require.Equal(t, "connected", heard.Next())
	assert.ErrorContains(t, heard.End(), "did not answer a ping")
}

func TestBusyListenerKeepsItsConnection(t *testing.T) {
	pinged := make(chan struct{}, 100)
	options := &websocket.AcceptOptions{OnPingReceived: func(context.Context, []byte) bool {
		pinged <- struct{}{}
		return true
	}}
	endpoint := socketServer(t, options, func(conn *websocket.Conn) {
		_ = conn.Write(t.Context(), websocket.MessageText, []byte(`{"loadedPolicies": [{"policyName": "a.1.xml"}]}`))
		<-conn.CloseRead(t.Context()).Done()
	})
	heard := policytest.Record(t, legacy.PingingEvery(300*time.Millisecond, legacy.NewSource(endpoint)))
	for range 2 {
		select {
		case <-pinged:
		case <-time.After(time.Minute):
			t.Fatal("the pings stopped")
		}
	}
	assert.Equal(t, "connected", heard.Next())
	assert.Equal(t, "[+a@1]", heard.Next())
}
