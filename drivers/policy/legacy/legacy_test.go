package legacy_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestConformance(t *testing.T) {
	conformance.Policy(t, func(t *testing.T) conformance.PolicySource {
		server := policytest.Legacy(t, "")
		return conformance.PolicySource{Engine: legacy.New(outbound.Endpoint{URL: server.URL}), Put: server.Put, Delete: server.Delete}
	})
}

func TestBehindMSBWithCredentials(t *testing.T) {
	server := policytest.Legacy(t, "/api/pdp/v1")
	server.Put("p", `{"n": 1}`)
	server.RequireBasicAuth("pdp", "hunter2")
	server.RequireHeader("ClientAuth", "cHl0aG9u")
	endpoint := outbound.Endpoint{URL: server.URL, Username: "pdp", Password: "hunter2"}

	_, err := legacy.New(endpoint).Latest(t.Context(), "p")
	assert.ErrorContains(t, err, "ClientAuth")
	assert.True(t, fault.IsPermanent(err))

	endpoint.Headers = map[string]string{"ClientAuth": "cHl0aG9u"}
	for _, ending := range []string{"", "/", "/getConfig"} {
		endpoint.URL = server.URL + ending
		_, err = legacy.New(endpoint).Latest(t.Context(), "p")
		assert.NoError(t, err, ending)
	}
}

func answering(t *testing.T, status int, body string) policy.Engine {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return legacy.New(outbound.Endpoint{URL: server.URL})
}

func TestMissesAreToldFromFailures(t *testing.T) {
	miss := func(message string) string {
		return fmt.Sprintf(`[{"policyName": null, "policyConfigStatus": "CONFIG_NOT_FOUND", "policyConfigMessage": %q}]`, message)
	}
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{400, miss("PE300 - Data Issue: Incorrect Params passed: Decision not a Permit."), "miss"},
		{400, miss("PE300 - Data Issue: No Match Found, for the parameters sent."), "miss"},
		{400, miss("nothing of that name"), "miss"},
		{200, miss(""), "miss"},
		{200, `[]`, "miss"},
		{200, miss("No Response Received"), "passing"},
		{400, miss("PE200 - System Error: out of threads"), "passing"},
		{500, miss("PE300 - Data Issue"), "passing"},
		{503, "down", "passing"},
		{401, miss("PE300 - Data Issue"), "permanent"},
		{400, "bad request", "permanent"},
		{404, "<html>no route</html>", "permanent"},
		{200, "<html>sign in</html>", "permanent"},
	} {
		engine := answering(t, test.status, test.body)
		_, err := engine.Latest(t.Context(), "p")
		require.Error(t, err)
		assert.Equal(t, test.want == "miss", errors.Is(err, policy.ErrNotFound), "%v: %v", test, err)
		assert.Equal(t, test.want == "permanent", fault.IsPermanent(err), "%v: %v", test, err)

		_, err = engine.Matching(t.Context(), policy.Filter{})
		assert.Equal(t, test.want == "miss", err == nil, "%v: %v", test, err)
	}
}

func TestOnlyConfigIsRewritten(t *testing.T) {
	const want = `{"z":1.0,"config":{"b":1.10,"a":2},"policyName":"p.10.xml","policyVersion":"10","policyConfigStatus":"CONFIG_RETRIEVED"}`
	p, err := answering(t, 200, `[7,
		{"policyName": "p.11.xml", "policyVersion": "11-beta", "policyConfigStatus": "CONFIG_RETRIEVED", "config": "{\"n\": 11}"},
		{"z": 1.0, "config": "\ufeff{\"b\": 1.10,\r\n\"a\": 2}", "policyName": "p.10.xml", "policyVersion": "10", "policyConfigStatus": "CONFIG_RETRIEVED"},
		{"policyName": "p.9.xml", "policyVersion": "009", "policyConfigStatus": "CONFIG_RETRIEVED", "config": "{\"n\": 9}"}]`).Latest(t.Context(), "p")
	require.NoError(t, err)
	assert.Equal(t, want, string(p.Body)) //nolint:testifylint // order and digits matter here
}

func TestConfigThatIsNotJSONStaysText(t *testing.T) {
	server := policytest.Legacy(t, "")
	server.Put("p", "limit=80")
	p, err := legacy.New(outbound.Endpoint{URL: server.URL}).Latest(t.Context(), "p")
	require.NoError(t, err)
	assert.Contains(t, string(p.Body), `"config":"limit=80"`)
}

func TestEmptyNewestVersionHidesOlderOnes(t *testing.T) {
	server := policytest.Legacy(t, "")
	engine := legacy.New(outbound.Endpoint{URL: server.URL})
	server.Put("p", `{"n": 1}`)
	for _, config := range []string{"", " ", "{ }", "[]", "null"} {
		server.Put("p", config)
		_, err := engine.Latest(t.Context(), "p")
		assert.ErrorIs(t, err, policy.ErrNotFound, config)
		assert.ErrorAs(t, err, new(*policy.UnusableError), config)

		matches, err := engine.Matching(t.Context(), policy.Filter{})
		require.NoError(t, err)
		assert.Empty(t, matches)
	}
}

func TestOrderOfAReplyIsNoChange(t *testing.T) {
	const element = `{"policyName": "p.1.xml", "policyVersion": "1", "policyConfigStatus": "CONFIG_RETRIEVED", "config": %q}`
	digest := func(first, second string) string {
		engine := answering(t, 200, fmt.Sprintf("["+element+","+element+"]", first, second))
		p, err := engine.Latest(t.Context(), "p")
		require.NoError(t, err)
		matches, err := engine.Matching(t.Context(), policy.Filter{})
		require.NoError(t, err)
		assert.Equal(t, []policy.Policy{p}, matches)
		return p.Digest()
	}
	assert.Equal(t, digest(`{"n": 1}`, `{"n": 2}`), digest(`{"n": 2}`, `{"n": 1}`))
}
