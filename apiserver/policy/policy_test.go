package policy_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/apiserver/internal/web"
	policyapi "github.com/loopwright/loopwright/apiserver/policy"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/drivers/policy/decision"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func serve(t *testing.T, engine policy.Engine) *apitest.Client {
	router := web.NewRouter(slog.New(slog.DiscardHandler))
	policyapi.Register(router, policyapi.Options{Engine: engine})
	return apitest.New(t, router, policyapi.Description())
}

func serveLegacy(t *testing.T, url string) *apitest.Client {
	return serve(t, legacy.New(outbound.Endpoint{URL: url}))
}

func TestLatestOnEveryEngine(t *testing.T) {
	const id, config = "loop.Config_tca", `{"limit":80}`
	old, current, store := policytest.Legacy(t, ""), policytest.Decision(t), builtin.New(databasetest.Open(t), nil)
	old.Put(id, config)
	current.Put(id, config)
	_, err := store.Put(t.Context(), id, json.RawMessage(config))
	require.NoError(t, err)

	for _, client := range []*apitest.Client{serveLegacy(t, old.URL), serve(t, decision.New(outbound.Endpoint{URL: current.URL})), serve(t, store)} {
		reply := client.Do("GET", "/policy_latest/"+id, "")
		assert.Equal(t, http.StatusOK, reply.Code)
		assert.Contains(t, reply.Body.String(), `"policy_id":"`+id+`"`)
		assert.Contains(t, reply.Body.String(), `"config":`+config)

		reply = client.Do("GET", "/policy_latest/loop.Config", "")
		assert.Equal(t, http.StatusNotFound, reply.Code)
		assert.JSONEq(t, `{}`, reply.Body.String())
	}
}

func TestPolicyWithoutConfigIsTheBodyOfIts404(t *testing.T) {
	server := policytest.Legacy(t, "")
	server.Put("p", `{}`)
	reply := serveLegacy(t, server.URL).Do("GET", "/policy_latest/p", "")
	assert.Equal(t, http.StatusNotFound, reply.Code)
	assert.Contains(t, reply.Body.String(), `"policyName":"p.1.xml"`)
}

func TestEngineFailures(t *testing.T) {
	locked, down := policytest.Legacy(t, ""), policytest.Legacy(t, "")
	locked.RequireBasicAuth("pdp", "hunter2")
	down.SetDown(true)
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(silent.Close)

	for url, status := range map[string]int{locked.URL: 401, down.URL: 503, silent.URL: 503, locked.URL + "/wrong": 502} {
		client := serveLegacy(t, url)
		for _, reply := range []*httptest.ResponseRecorder{client.Do("GET", "/policy_latest/p", ""), client.Do("POST", "/policies_latest", `{}`)} {
			assert.Equal(t, status, reply.Code)
			assert.JSONEq(t, `{}`, reply.Body.String())
		}
	}
}

func TestFilters(t *testing.T) {
	server := policytest.Legacy(t, "")
	server.Put("a", `{"priority": 2}`)
	server.Put("b", `{"priority": 1}`)
	server.Put("c", `{"priority": 1}`)
	client := serveLegacy(t, server.URL)

	for filter, want := range map[string][]string{
		`{"policyName": "a|b", "requestID": "r-1"}`: {"a", "b"},
		`{"policyName": "a|b", "unique": true}`:     {"b"},
	} {
		reply := client.Do("POST", "/policies_latest", filter)
		require.Equal(t, http.StatusOK, reply.Code)
		var body struct {
			Latest map[string]policy.Policy `json:"latest_policies"`
		}
		require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &body))
		assert.Len(t, body.Latest, len(want))
		for _, id := range want {
			assert.Equal(t, id, body.Latest[id].ID)
		}
	}

	reply := client.Do("POST", "/policies_latest", `{"onapName": "SO"}`)
	assert.Equal(t, http.StatusNotFound, reply.Code)
	assert.JSONEq(t, `{"policy_filter": {"onapName": "SO"}, "latest_policies": {}, "errored_policies": {}}`, reply.Body.String())

	reply = client.Do("POST", "/policies_latest", `{"unique": true}`)
	assert.Equal(t, http.StatusBadRequest, reply.Code)
	assert.Contains(t, reply.Body.String(), "equally well")
}

func TestBadFilters(t *testing.T) {
	client := serve(t, builtin.New(databasetest.Open(t), nil))
	for body, status := range map[string]int{"": 415, " ": 400, "null": 400, "[]": 400, "{": 400, strings.Repeat(" ", 1<<20+1): 413} {
		assert.Equal(t, status, client.Do("POST", "/policies_latest", body).Code, "%.10q", body)
	}
	reply := client.Do("POST", "/policies_latest", `{"policyName": "(", "unique": "yes", "polcyName": "a"}`)
	assert.Equal(t, http.StatusBadRequest, reply.Code)
	for _, problem := range []string{"missing closing )", "unique must be", "polcyName"} {
		assert.Contains(t, reply.Body.String(), problem)
	}
}
