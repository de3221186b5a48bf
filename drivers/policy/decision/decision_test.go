package decision_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/decision"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestConformance(t *testing.T) {
	conformance.Policy(t, func(t *testing.T) conformance.PolicySource {
		server := policytest.Decision(t)
		return conformance.PolicySource{
			Engine: decision.New(outbound.Endpoint{URL: server.URL}), Put: server.Put, Delete: server.Delete, CannotList: true,
		}
	})
}

// serve answers with reply, and reports the path of each request.
func serve(t *testing.T, reply string) (url string, paths <-chan string) {
	seen := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- r.URL.Path
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL, seen
}

func TestURLIsCompleted(t *testing.T) {
	url, paths := serve(t, `{"policies": {}}`)
	for configured, called := range map[string]string{
		"":                         "/policy/pdpx/v1/decision",
		"/":                        "/policy/pdpx/v1/decision",
		"/policy/pdpx/v1":          "/policy/pdpx/v1/decision",
		"/gateway/policy/pdpx/v1/": "/gateway/policy/pdpx/v1/decision",
		"/policy/pdpx/v1/decision": "/policy/pdpx/v1/decision",
		"/decision/v1/":            "/decision/v1/",
	} {
		_, err := decision.New(outbound.Endpoint{URL: url + configured}).Latest(t.Context(), "p")
		require.ErrorIs(t, err, policy.ErrNotFound)
		assert.Equal(t, called, <-paths, configured)
	}
}

func TestConversion(t *testing.T) {
	for served, want := range map[string]string{
		`{"type": "t", "properties": {"n": 1}, "metadata": {"policy-version": "2.0.1"}}`: `{"type": "t", "config": {"n": 1},
			"metadata": {"policy-version": "2.0.1"}, "policyName": "a.b.2-0-1.xml", "policyVersion": "2.0.1"}`,
		`{"version": "1.0.0", "properties": {"n": 1}, "metadata": {"policy-version": 3}}`: `{"version": "1.0.0", "config": {"n": 1},
			"metadata": {"policy-version": 3}, "policyName": "a.b.3.xml", "policyVersion": "3"}`,
		`{"version": "1.0.0", "properties": {"n": 1}}`: `{"version": "1.0.0", "config": {"n": 1},
			"policyName": "a.b.1-0-0.xml", "policyVersion": "1.0.0"}`,
	} {
		url, _ := serve(t, `{"policies": {"a.b_1": {"properties": {"n": 2}}, "a.b": `+served+`}}`)
		p, err := decision.New(outbound.Endpoint{URL: url}).Latest(t.Context(), "a.b")
		require.NoError(t, err)
		assert.JSONEq(t, want, string(p.Body))
	}
}

func TestFailures(t *testing.T) {
	server := policytest.Decision(t)
	server.Put("empty", `{}`)
	server.RequireBasicAuth("pdp", "hunter2")
	latest := func(url, password string) error {
		_, err := decision.New(outbound.Endpoint{URL: url, Username: "pdp", Password: password}).Latest(t.Context(), "empty")
		return err
	}
	assert.ErrorAs(t, latest(server.URL, "hunter2"), new(*policy.UnusableError))

	for remedy, err := range map[string]error{
		"check its credentials": latest(server.URL, "wrong"),
		"check the url":         latest(server.URL+"/wrong", "hunter2"),
	} {
		assert.ErrorContains(t, err, remedy)
		assert.True(t, fault.IsPermanent(err))
		assert.NotErrorIs(t, err, policy.ErrNotFound)
	}

	server.SetDown(true)
	err := latest(server.URL, "hunter2")
	assert.ErrorContains(t, err, "503")
	assert.False(t, fault.IsPermanent(err))
}

func TestAnotherPolicyUnderTheIDIsRefused(t *testing.T) {
	url, _ := serve(t, `{"policies": {"a": {"metadata": {"policy-id": "a_1"}, "properties": {"n": 1}}}}`)
	_, err := decision.New(outbound.Endpoint{URL: url}).Latest(t.Context(), "a")
	assert.ErrorContains(t, err, `answered with "a_1"`)
	assert.NotErrorIs(t, err, policy.ErrNotFound)
}
