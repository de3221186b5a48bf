package consul_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:8501":          "consul http://127.0.0.1:8501",
		"consul\r\n":              "consul http://consul:8500",
		"[::1]":                   "consul http://[::1]:8500",
		"HTTPS://gateway/consul/": "consul https://gateway/consul",
	} {
		assert.Equal(t, want, open(t, consul.Options{Address: address}).Target())
	}
	assert.Equal(t, "consul https://consul:8501", open(t, consul.Options{Address: "consul:8501", TLS: &tls.Config{}}).Target())

	for _, address := range []string{"", ":8500", "consul:port", "consul:99999", "ftp://consul", "http://me:secret@consul", "consul?token=secret"} {
		_, err := consul.New(consul.Options{Address: address})
		require.ErrorContains(t, err, "host:port", address)
		assert.NotContains(t, err.Error(), "secret")
	}
}

// documentedToken returns a token with just the rules that the manual asks for.
func documentedToken(t *testing.T, address, managementToken string) string {
	manual, err := os.ReadFile("../../../docs/config-binding.md")
	require.NoError(t, err)
	_, rules, _ := strings.Cut(string(manual), "```hcl")
	rules, _, _ = strings.Cut(rules, "```")

	client, err := api.NewClient(&api.Config{Address: address, Token: managementToken})
	require.NoError(t, err)
	var policy *api.ACLPolicy
	require.EventuallyWithT(t, func(c *assert.CollectT) { // ACLs come up after the catalog does
		policy, _, err = client.ACL().PolicyCreate(&api.ACLPolicy{Name: "loopwright", Rules: rules}, nil)
		assert.NoError(c, err)
	}, time.Minute, 20*time.Millisecond)
	token, _, err := client.ACL().TokenCreate(&api.ACLToken{Policies: []*api.ACLTokenPolicyLink{{ID: policy.ID}}}, nil)
	require.NoError(t, err)
	return token.SecretID
}

func TestTokens(t *testing.T) {
	address := consultest.StartWithACL(t, "let-me-in")
	token := documentedToken(t, address, "let-me-in")
	t.Setenv("CONSUL_HTTP_TOKEN", token)
	t.Setenv("CONSUL_HTTP_SSL", "true")
	c := conformance.KVComponent("tca", "a", 1, overATransaction)

	allowed := open(t, consul.Options{Address: address, Token: token + "\r\n"})
	require.NoError(t, allowed.Ping(t.Context()))
	require.NoError(t, allowed.Publish(t.Context(), c))
	require.NoError(t, allowed.Announce(t.Context(), "cbs.example", 10000))
	located, err := allowed.Locate(t.Context(), "consul")
	require.NoError(t, err)
	assert.NotEmpty(t, located)

	for _, wrong := range []string{"", "wrong-secret"} {
		store := open(t, consul.Options{Address: address, Token: wrong})
		_, readErr := store.Read(t.Context(), "tca")
		for _, err := range []error{
			readErr,
			store.Ping(t.Context()),
			store.Publish(t.Context(), conformance.KVComponent("other", "b", 0, 0)),
			store.Remove(t.Context(), c.Claim),
			store.Announce(t.Context(), "cbs.example", 10000),
			store.Withdraw(t.Context()),
		} {
			require.ErrorContains(t, err, "configure a token")
			assert.True(t, fault.IsPermanent(err))
			assert.NotContains(t, err.Error(), "secret")
		}
	}
	require.NoError(t, allowed.Withdraw(t.Context()))
	require.NoError(t, allowed.Withdraw(t.Context()))
}

func TestAnswersAreClassified(t *testing.T) {
	for _, test := range []struct {
		status    int
		body      string
		permanent bool
		message   string
	}{
		{500, "No cluster leader", false, "No cluster leader"},
		{429, "", false, "429"},
		{413, "too large", true, "limits.txn_max_req_len"},
		{409, `{"Errors": [{"What": "unknown KV verb"}]}`, true, "unknown KV verb"},
		{200, "<html>", true, "check the Consul address"},
		{404, "", true, "404"},
	} {
		server := httptest.NewServer(answering(test.status, test.body))
		err := open(t, consul.Options{Address: server.URL}).Publish(t.Context(), conformance.KVComponent("tca", "a", 0, 0))
		assert.ErrorContains(t, err, test.message)
		assert.Equal(t, test.permanent, fault.IsPermanent(err), "%v", err)
		server.Close()
	}
}

func TestSilenceIsPassing(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	c := conformance.KVComponent("tca", "a", 0, 0)

	err := open(t, consul.Options{Address: server.URL, Timeout: 50 * time.Millisecond}).Publish(t.Context(), c)
	assert.False(t, fault.OutcomeKnown(err), "%v", err)

	close(release)
	server.Close()
	err = open(t, consul.Options{Address: server.URL}).Publish(t.Context(), c)
	assert.ErrorContains(t, err, "did not answer")
	assert.True(t, fault.OutcomeKnown(err))
	assert.False(t, fault.IsPermanent(err))
}

func TestTLSIsVerifiedAndConnectionsAreReused(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(answering(http.StatusOK, `{"Results": []}`))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()

	store := open(t, consul.Options{Address: server.Listener.Addr().String(), TLS: server.Client().Transport.(*http.Transport).TLSClientConfig})
	for range 5 {
		require.NoError(t, store.Ping(t.Context()))
	}
	assert.EqualValues(t, 1, connections.Load())

	err := open(t, consul.Options{Address: server.URL}).Ping(t.Context())
	assert.ErrorContains(t, err, "not trusted")
	assert.True(t, fault.IsPermanent(err))
}
