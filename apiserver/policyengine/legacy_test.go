package policyengine_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/outbound"
)

const (
	tcaID   = "loop.Config_MS_tca"
	pushTCA = `{"policyName": "loop.tca", "policyType": "MicroService", "pdpGroup": "default", "requestID": null}`
)

func legacyTCA(limit int) string {
	config := fmt.Sprintf(`{"service": "tca_policy", "configName": "cpu", "location": "edge", "content": {"limit": %d}}`, limit)
	return fmt.Sprintf(`{"policyClass": "Config", "policyConfigType": "MicroService", "policyName": "loop.tca", "onapName": "DCAE",
		"configBody": %q, "attributes": null, "ttlDate": null, "guard": false}`, config)
}

func (f *fixture) deleteLegacy(name, kind, component string) {
	f.t.Helper()
	f.expect(200, "DELETE", "/pdp/api/deletePolicy",
		fmt.Sprintf(`{"policyName": %q, "policyType": %q, "policyComponent": %q, "deleteCondition": "ALL"}`, name, kind, component))
}

func TestLegacyLoop(t *testing.T) {
	f := newFixture(t)
	list := func() string {
		return f.expect(200, "POST", "/pdp/api/listConfig", `{"policyName": "`+tcaID+`", "unique": false}`)
	}

	assert.JSONEq(t, `[]`, list())
	f.expect(200, "PUT", "/pdp/api/createPolicy", legacyTCA(80))
	f.requireNothingServed()
	assert.Empty(t, f.heard())
	f.expect(200, "PUT", "/pdp/api/pushPolicy", pushTCA)
	assert.Equal(t, []string{tcaID}, f.heard())
	assert.JSONEq(t, `{"policyName": "loop.Config_MS_tca.1.xml", "policyVersion": "1", "policyConfigStatus": "CONFIG_RETRIEVED",
		"policyConfigMessage": "Config Retrieved! ", "type": "JSON", "policyType": "MicroService",
		"config": {"service": "tca_policy", "configName": "cpu", "location": "edge", "content": {"limit": 80}},
		"matchingConditions": {"ONAPName": "DCAE", "ConfigName": "cpu", "service": "tca_policy", "Location": "edge"},
		"responseAttributes": {}, "property": null}`, string(f.served(tcaID).Body))
	assert.JSONEq(t, `["Policy Name: loop.Config_MS_tca.1.xml Policy Version: 1"]`, list())

	f.expect(200, "PUT", "/pdp/api/updatePolicy", legacyTCA(90))
	assert.Contains(t, string(f.served(tcaID).Body), `"limit":80`)
	for range 2 {
		f.expect(200, "PUT", "/pdp/api/pushPolicy", pushTCA)
		assert.Equal(t, "2", f.served(tcaID).Version())
		assert.Contains(t, string(f.served(tcaID).Body), `"limit":90`)
		assert.Equal(t, []string{tcaID}, f.heard())
	}

	f.deleteLegacy("loop.tca", "MicroService", "PDP")
	f.requireRemoved(tcaID)
	assert.Equal(t, []string{tcaID}, f.heard())
	f.deleteLegacy("loop.tca", "MicroService", "PAP")
	assert.JSONEq(t, `[]`, list())
	assert.Contains(t, f.expect(400, "PUT", "/pdp/api/pushPolicy", pushTCA), "has not been created")

	f.expect(200, "PUT", "/pdp/api/createPolicy", legacyTCA(70))
	f.expect(200, "PUT", "/pdp/api/pushPolicy", pushTCA)
	assert.Equal(t, "3", f.served(tcaID).Version())
	f.deleteLegacy(tcaID+".3.xml", "", "PAP")
	f.requireRemoved(tcaID)
}

func TestOtherLegacyClasses(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ create, kind, id, want string }{
		{`"policyConfigType": "BRMS_PARAM", "attributes": {"RULE": {"controlLoopYaml": "a%3A+1"}, "MATCHING": {"controller": "c"}}`,
			"BRMS_Param", "loop.Config_BRMS_Param_op_0",
			`"config":{"controlLoopYaml":"a%3A+1"},"matchingConditions":{"ConfigName":"BRMS_PARAM_RULE","ONAPName":"DROOLS","controller":"c"}`},
		{`"policyClass": "Decision", "onapName": "PDPD", "attributes": {"MATCHING": {"limit": "2"}}`,
			"Decision", "loop.Decision_op_0", `"config":{"limit":"2"},"matchingConditions":{"ONAPName":"PDPD"}`},
		{`"policyConfigType": "Base", "configName": "rule", "configBodyType": "OTHER", "configBody": "when x then y"`,
			"Base", "loop.Config_op_0", `"type":"OTHER","policyType":"Base","config":"when x then y"`},
	} {
		f.expect(200, "PUT", "/pdp/api/createPolicy", `{"policyName": "loop.op-0", `+c.create+`}`)
		f.expect(200, "PUT", "/pdp/api/pushPolicy", `{"policyName": "loop.op-0", "policyType": "`+c.kind+`"}`)
		assert.Contains(t, string(f.served(c.id).Body), c.want)
		assert.Contains(t, f.expect(200, "POST", "/pdp/api/getConfig", `{"policyName": "loop.*"}`), c.id+".1.xml")
		f.deleteLegacy("loop.op-0", c.kind, "PDP")
		f.deleteLegacy("loop.op-0", c.kind, "PAP")
		f.requireRemoved(c.id)
	}
}

func TestGetConfigServesAClientOfTheLegacyEngine(t *testing.T) {
	f := newFixture(t)
	// Past the description's checks, whose JSON reader takes no byte order mark.
	create := httptest.NewRequestWithContext(t.Context(), "PUT", "/pdp/api/createPolicy", strings.NewReader("\ufeff"+legacyTCA(80)))
	create.Header.Set("Content-Type", "application/json; charset=UTF-8")
	f.handler.ServeHTTP(httptest.NewRecorder(), create)
	f.expect(200, "PUT", "/pdp/api/pushPolicy", pushTCA)

	server := httptest.NewServer(f.handler)
	defer server.Close()
	engine := legacy.New(outbound.Endpoint{URL: server.URL + "/pdp/api"})
	p, err := engine.Latest(t.Context(), tcaID)
	require.NoError(t, err)
	assert.JSONEq(t, string(f.served(tcaID).Body), string(p.Body))
	matches, err := engine.Matching(t.Context(), policy.Filter{PolicyName: "loop.Config_.*", ConfigName: "cpu"})
	require.NoError(t, err)
	assert.Equal(t, []policy.Policy{p}, matches)
	_, err = engine.Latest(t.Context(), "loop.Config_MS_other")
	assert.ErrorIs(t, err, policy.ErrNotFound)
	assert.Contains(t, f.expect(400, "POST", "/pdp/api/getConfig", `{"policyName": "other"}`), "Decision not a Permit.")
}

func TestLegacyRefusals(t *testing.T) {
	f := newFixture(t)
	const service = `{"policyName": "loop.tca", "policyConfigType": "MS", "configBody": `
	for body, want := range map[string]string{
		`[]`:                         "must be an object",
		`{"policyName": 1}`:          "policyName in the request body must be a string",
		`{"policyName": "loop.tca"}`: "the type of policy must be",
		`{"policyName": "tca", "policyConfigType": "Base"}`:                     "a scope, a dot and a name",
		`{"policyName": "loop.tca", "policyConfigType": "Base"}`:                "is empty",
		`{"policyName": "loop.op", "policyConfigType": "BRMS_PARAM"}`:           "needs attributes.RULE",
		`{"policyName": "l.\n", "policyConfigType": "Base", "configBody": "x"}`: "printable",
		service + `"{"}`:  "not valid JSON",
		service + `"{}"}`: "at least one member",
		service + `"` + strings.Repeat("[", 101) + strings.Repeat("]", 101) + `"}`: "100",
		service + `"{\"a\": \"` + strings.Repeat("x", 8<<20) + `\"}"}`:             "8 MiB",
	} {
		assert.Contains(t, f.expect(400, "PUT", "/pdp/api/createPolicy", body), want)
	}
	f.expect(400, "PUT", "/pdp/api/pushPolicy", pushTCA)
	f.expect(400, "DELETE", "/pdp/api/deletePolicy", pushTCA)
	f.expect(400, "POST", "/pdp/api/getConfig", `{"policyName": "("}`)
	f.expect(413, "PUT", "/pdp/api/createPolicy", strings.Repeat(" ", 16<<20+1))
	f.expect(415, "PUT", "/pdp/api/createPolicy", legacyTCA(1), "Content-Type", "text/plain")
}

func TestAPushThatWasNotAnnouncedCanBeRepeated(t *testing.T) {
	f := newFixture(t)
	f.expect(200, "PUT", "/pdp/api/createPolicy", legacyTCA(80))
	f.failure = errors.New("private detail")
	assert.NotContains(t, f.expect(503, "PUT", "/pdp/api/pushPolicy", pushTCA), "private")
	f.failure = nil
	f.expect(200, "PUT", "/pdp/api/pushPolicy", pushTCA)
	assert.Equal(t, []string{tcaID, tcaID}, f.heard())
}
