package configbinding_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAValueThatIsNotJSONFailsTheRepliesThatNeedIt(t *testing.T) {
	for key, failing := range map[string][]string{
		"tca":                  {"/service_component/tca", "/service_component_all/tca"},
		"tca:dmaap":            {"/service_component/tca", "/service_component_all/tca", "/dmaap/tca"},
		"tca:rels":             {"/service_component/tca", "/service_component_all/tca"},
		"tca:dti":              {"/service_component_all/tca", "/dti/tca"},
		"tca:policies/event":   {"/service_component_all/tca"},
		"tca:policies/items/p": {"/service_component_all/tca"},
	} {
		s := serveKeys(t, "tca", `["<<t>>", "{{db}}"]`, "tca:dmaap", "{}", "tca:dti", "1")
		for _, broken := range []string{`{"password": "secret",}`, " ", "\"caf\xe9\""} {
			s.put(key, broken)
			var failed []string
			for _, path := range []string{"/service_component/tca", "/service_component_all/tca", "/dmaap/tca", "/dti/tca"} {
				if reply := s.get(path); reply.Code != http.StatusOK {
					failed = append(failed, path)
					assert.Equal(t, http.StatusInternalServerError, reply.Code)
					assert.Contains(t, reply.Body.String(), `"`+key+`" does not hold JSON`)
					assert.NotContains(t, reply.Body.String(), "secret")
				}
			}
			assert.Equal(t, failing, failed, key)
		}
		assert.Contains(t, s.log.String(), "does not hold JSON")
	}
}

func TestTemplateSourcesMatterOnlyToTemplates(t *testing.T) {
	s := serveKeys(t, "tca", "{}", "tca:dmaap", "[]", "tca:rels", "{}")
	assert.JSONEq(t, `{"config": {}}`, s.body("/service_component_all/tca"))
	for template, complaint := range map[string]string{`"<<t>>"`: `"tca:dmaap" must hold an object`, `"{{db}}"`: `"tca:rels" must hold an array`} {
		s.put("tca", template)
		assert.Contains(t, s.get("/service_component/tca").Body.String(), complaint)
	}
}

func TestValuesPutFromSavedFiles(t *testing.T) {
	for _, saved := range []string{"\ufeff{\"a\": 1}\r\n", "{\"a\":\u00a01}"} {
		assert.JSONEq(t, `{"config": {"a": 1}}`, serveKeys(t, "tca", saved).body("/service_component_all/tca"))
	}
}

func TestResolvedSizeIsLimited(t *testing.T) {
	s := serveKeys(t, "tca", "["+strings.Repeat(`"<<t>>",`, 1000)+"0]", "tca:dmaap", `{"t": "`+strings.Repeat("x", 1<<20)+`"}`)
	assert.Contains(t, s.get("/service_component/tca").Body.String(), "limit of 64 MiB")
}

func TestAStoreThatIsDown(t *testing.T) {
	s := serveKeys(t, "tca", "{}")
	assert.Equal(t, http.StatusOK, s.get("/healthcheck").Code)
	require.NoError(t, s.db.Close())

	assert.Equal(t, http.StatusServiceUnavailable, s.get("/healthcheck").Code)
	for _, path := range []string{"/service_component/tca", "/service_component_all/tca", "/dti/tca"} {
		reply := s.get(path, "x-onap-requestid", "r1")
		assert.Equal(t, http.StatusInternalServerError, reply.Code)
		assert.Contains(t, reply.Body.String(), "r1")
	}
	assert.Contains(t, s.log.String(), "database is closed")
}
