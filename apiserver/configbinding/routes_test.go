package configbinding_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPublishedComponent(t *testing.T) {
	s := serveKeys(t, "tca:dti", `{"any": "<<t0>>"}`, "tca:dmaap", `{"t0": {"topic_url": "u"}}`, "tca:rels", `[]`)
	publish(t, s.store, "tca", `{"out": "<<t0>>"}`, map[string]json.RawMessage{"b": []byte(`{"config": "<<t0>>"}`), "a": []byte(`{"n": 1}`)})

	assert.JSONEq(t, `{"out": {"topic_url": "u"}}`, s.body("/service_component/tca"))
	assert.JSONEq(t, `{
		"config": {"out": {"topic_url": "u"}},
		"dti": {"any": "<<t0>>"},
		"policies": {
			"event": {"action": "gathered", "timestamp": "2021-01-02T03:04:05.678Z", "update_id": "u1", "policies_count": 2},
			"items": [{"n": 1}, {"config": "<<t0>>"}]
		}
	}`, s.body("/service_component_all/tca"))
	assert.JSONEq(t, `{"any": "<<t0>>"}`, s.body("/dti/tca"))
	assert.JSONEq(t, `{"t0": {"topic_url": "u"}}`, s.body("/dmaap/tca"))
}

func TestAssembly(t *testing.T) {
	for name, test := range map[string]struct {
		keys []string
		want string
	}{
		"no policies":               {nil, `{"config":0}`},
		"items and no event":        {[]string{"tca:policies/items/p", "1"}, `{"config":0,"policies":{"event":{},"items":[1]}}`},
		"an event and no items":     {[]string{"tca:policies/event", "{ }"}, `{"config":0,"policies":{"event":{ },"items":[]}}`},
		"named up to a colon":       {[]string{"tca:a:b", "1", "tca:a:c", "2", "tca:x:dmaap", "3"}, `{"config":0,"a":2}`},
		"config is overwritten":     {[]string{"tca:config", `"<<t0>>"`}, `{"config":"<<t0>>"}`},
		"rel is shown, rels is not": {[]string{"tca:rel", "[]", "tca:rels", "[]"}, `{"config":0,"rel":[]}`},
		"only the folder is policy": {[]string{"tca:my_policies", "1", "tca:policies", "2"}, `{"config":0,"my_policies":1}`},
		"empty values are absent":   {[]string{"tca:dti", "", "tca:policies/items/", ""}, `{"config":0}`},
		"names are quoted":          {[]string{`tca:a"é`, "1"}, `{"config":0,"a\"\u00e9":1}`},
		"a longer name":             {[]string{"tca2", "1", "tca2:dti", "1", "tca2:policies/items/p", "1"}, `{"config":0}`},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, serveKeys(t, append(test.keys, "tca", "0")...).body("/service_component_all/tca"))
		})
	}
}

func TestStoredJSONKeepsItsSpelling(t *testing.T) {
	const stored = `{"z": 1.0, "a": 123456789012345678901234567890, "env": "${NAME}", "text": "é😀", "t": "<<t>>"}`
	const served = `{"z": 1.0, "a": 123456789012345678901234567890, "env": "${NAME}", "text": "\u00e9\ud83d\ude00", "t": {"y": 2.0, "b": 1}}`
	s := serveKeys(t, "tca", stored, "tca:dmaap", `{"t": {"y": 2.0, "b": 1}}`)
	assert.Equal(t, served, s.body("/service_component/tca")) //nolint:testifylint // the spelling is the point
}

func TestWhatIsAbsent(t *testing.T) {
	s := serveKeys(t, "tca", "{}", "tca:dmaap", "{}", "a:b:c", "{}", "empty", "", "gone:dti", "1", "gone:policies/items/p", "{}")
	for _, path := range []string{
		"/service_component/ghost", "/service_component_all/ghost", "/dti/tca", "/dma/tca",
		"/service_component/empty", "/service_component_all/gone",
		"/service_component/tca:dmaap", "/service_component/tca%3Admaap", "/c/a:b", "/service_component/%00",
		"/service/tca", "/service_component_al/tca", "/healthcheck/tca",
	} {
		reply := s.get(path)
		assert.Equal(t, http.StatusNotFound, reply.Code, path)
		assert.Equal(t, "text/plain; charset=utf-8", reply.Header().Get("Content-Type"), path)
		assert.Empty(t, reply.Body.String(), path)
	}
	assert.Equal(t, "1", s.body("/dti/gone"))
}

func TestPoliciesAreNoExtraKey(t *testing.T) {
	reply := serveKeys(t).get("/policies/tca")
	assert.Equal(t, http.StatusBadRequest, reply.Code)
	assert.Contains(t, reply.Body.String(), "service_component_all")
}

func TestOtherRequestsGetAProblem(t *testing.T) {
	s := serveKeys(t, "tca", "{}", "tca:policies/event", "{}", "a/b", "{}")
	for _, test := range []struct {
		method, path string
		status       int
	}{
		{"GET", "/", 404}, {"GET", "/tca", 404}, {"GET", "/a/b/c", 404}, {"GET", "/service_component/", 404},
		{"GET", "/service_component/tca/", 404}, {"GET", "/service_component/a%2Fb", 404}, {"GET", "/policies%2Fevent/tca", 404},
		{"POST", "/service_component/tca", 405}, {"DELETE", "/dti/tca", 405},
	} {
		reply := s.Do(test.method, test.path, "")
		assert.Equal(t, test.status, reply.Code, test.path)
		assert.Equal(t, "application/problem+json", reply.Header().Get("Content-Type"), test.path)
		var problem map[string]any
		require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &problem), test.path)
		assert.Len(t, problem, 4)
		assert.EqualValues(t, test.status, problem["status"])
	}
}

func TestPlatformSettingsAreNotServed(t *testing.T) {
	for _, name := range []string{"deployment_handler", "policy_handler", "k8s-plugin", "dcaepolicyplugin", "dmaap-plugin"} {
		s := serveKeys(t, name, `{"password": "secret"}`, name+":dti", "1")
		for _, route := range []string{"/service_component/", "/service_component_all/", "/dti/"} {
			assert.Equal(t, http.StatusNotFound, s.get(route+name).Code, route+name)
		}
	}
	s := serveKeys(t)
	publish(t, s.store, "policy_handler", "{}", nil)
	assert.Equal(t, "{}", s.body("/service_component/policy_handler"))
}

func TestRequestID(t *testing.T) {
	s := serveKeys(t, "tca", "{}")
	id := func(path string, headers ...string) string {
		return s.get(path, headers...).Header().Get("x-onap-requestid")
	}
	assert.Equal(t, "onap", id("/service_component/tca", "x-onap-requestid", "onap", "x-ecomp-requestid", "ecomp"))
	assert.Equal(t, "ecomp", id("/dti/tca", "x-ecomp-requestid", "ecomp"))
	assert.NoError(t, uuid.Validate(id("/service_component_all/tca")))
}

func TestDescription(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData([]byte(serveKeys(t).body("/openapi.json")))
	require.NoError(t, err)
	assert.NoError(t, document.Validate(t.Context()))
	assert.Equal(t, 5, document.Paths.Len())
}
