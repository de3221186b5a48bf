package policyengine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy/builtin"
)

const (
	types       = "/policy/api/v1/policytypes"
	tcaType     = types + "/onap.policies.monitoring.tcagen2/versions/1.0.0"
	tcaPolicies = tcaType + "/policies"
	opPolicies  = types + "/onap.policies.controlloop.operational.common.Drools/versions/1.0.0/policies"
	anyPolicies = "/policy/api/v1/policies"
	pap         = "/policy/pap/v1"
	batchRoute  = pap + "/pdps/deployments/batch"
)

func template(policies ...string) string {
	return `{"tosca_definitions_version": "tosca_simple_yaml_1_0_0", "topology_template": {"policies": [` + strings.Join(policies, ",") + `]}}`
}

func tca(version string, limit int) string {
	return fmt.Sprintf(`{"tca": {"type": "onap.policies.monitoring.tcagen2", "type_version": "1.0.0", "version": %q,
		"metadata": {"policy-id": "tca"}, "properties": {"limit": %d}}}`, version, limit)
}

func batch(action string, names ...string) string {
	var groups []string
	for _, name := range names {
		groups = append(groups, fmt.Sprintf(`{"name": "defaultGroup", "deploymentSubgroups": [{"pdpType": "xacml", "action": %q,
			"policies": [{"name": %q, "version": "1.0.0"}]}]}`, action, name))
	}
	return `{"groups": [` + strings.Join(groups, ",") + `]}`
}

func TestTOSCALoop(t *testing.T) {
	f := newFixture(t)
	submit := func(deleted, limit int) {
		f.expect(200, "POST", batchRoute, batch("DELETE", "tca", "op"))
		f.expect(deleted, "DELETE", tcaPolicies+"/tca/versions/1.0.0", "")
		f.expect(200, "POST", tcaPolicies, template(tca("1.0.0", limit)))
		f.expect(deleted, "DELETE", opPolicies+"/op/versions/1.0.0", "")
		f.expect(200, "POST", opPolicies, template(`{"op": {"version": "1.0.0", "properties": {"trigger": "restart"}}}`))

		f.requireNothingServed()
		f.expect(200, "GET", tcaPolicies+"/tca/versions/1.0.0", "")
		f.expect(404, "GET", pap+"/policies/deployed/tca/1.0.0", "")
		f.heard()
		f.expect(200, "POST", batchRoute, batch("POST", "tca", "op"))
		assert.Equal(t, []string{"op", "tca"}, f.heard())
		f.expect(200, "GET", pap+"/policies/deployed/tca/1.0.0", "")
		assert.JSONEq(t, fmt.Sprintf(`{"type": "onap.policies.monitoring.tcagen2", "type_version": "1.0.0", "name": "tca", "version": "1.0.0",
			"metadata": {"policy-id": "tca", "policy-version": "1.0.0"}, "config": {"limit": %d},
			"policyName": "tca.1-0-0.xml", "policyVersion": "1.0.0"}`, limit), string(f.served("tca").Body))
		assert.Contains(t, string(f.served("op").Body), `"config":{"trigger":"restart"}`)
	}
	submit(404, 80)
	submit(200, 90)
	assert.Contains(t, f.expect(200, "GET", pap+"/pdps", ""), `"policies":[{"name":"op","version":"1.0.0"},{"name":"tca","version":"1.0.0"}]`)

	f.expect(200, "DELETE", pap+"/pdps/policies/tca/versions/1.0.0", "")
	f.requireRemoved("tca")
	f.expect(404, "DELETE", tcaPolicies+"/op/versions/1.0.0", "")
	f.served("op")
	f.expect(200, "DELETE", anyPolicies+"/op/versions/1.0.0", "")
	f.requireRemoved("op")
	f.expect(404, "GET", anyPolicies+"/op", "")

	revisions, err := f.store.Revisions(t.Context(), "tca")
	require.NoError(t, err)
	require.Len(t, revisions, 4)
	assert.Equal(t, builtin.FromCLAMP, revisions[0].Origin)
}

func TestFirstTOSCARelease(t *testing.T) {
	f := newFixture(t)
	const operational = types + "/onap.policies.controlloop.Operational/versions/1.0.0/policies"
	f.expect(200, "POST", operational, `{"policy-id": "op", "content": "controlLoop%3A"}`)
	f.expect(404, "GET", operational+"/op/versions/deployed", "")
	f.expect(200, "POST", pap+"/pdps/policies", `{"policies": [{"policy-id": "op", "policy-version": 1}]}`)
	f.expect(200, "GET", operational+"/op/versions/deployed", "")
	assert.Contains(t, string(f.served("op").Body), `"config":{"content":"controlLoop%3A"}`)
	f.expect(200, "DELETE", pap+"/pdps/policies/op", "")
	f.requireRemoved("op")
	f.expect(200, "DELETE", operational+"/op/versions/1", "null")
}

func TestOneVersionIsServedAtATime(t *testing.T) {
	f := newFixture(t)
	f.expect(200, "POST", anyPolicies, template(tca("1.10.0", 10), tca("1.9.0", 9)))
	assert.Contains(t, f.expect(200, "GET", anyPolicies+"/tca/versions/latest", ""), `"limit":10`)
	f.expect(200, "POST", pap+"/pdps/policies", `{"policies": [{"policy-id": "tca"}]}`)
	f.expect(200, "DELETE", pap+"/pdps/policies/tca/versions/1.9.0", "")
	assert.Equal(t, "1.10.0", f.served("tca").Version())
	f.expect(200, "POST", pap+"/pdps/policies", `{"policies": [{"policy-id": "tca", "policy-version": "1.9.0"}]}`)
	f.expect(200, "DELETE", anyPolicies+"/tca/versions/1.10.0", "")
	assert.Equal(t, "1.9.0", f.served("tca").Version())
	assert.Contains(t, f.expect(200, "GET", pap+"/policies/deployed", ""), `"policy-version":"1.9.0"`)
}

func TestRequestsAreAtomic(t *testing.T) {
	f := newFixture(t)
	f.expect(200, "POST", tcaPolicies, template(tca("1.0.0", 80)))
	f.expect(200, "POST", tcaPolicies, template(tca("1.0.0", 80)))
	f.expect(409, "POST", tcaPolicies, template(tca("2.0.0", 1), tca("1.0.0", 90)))
	f.expect(404, "GET", tcaPolicies+"/tca/versions/2.0.0", "")

	f.expect(404, "POST", batchRoute, batch("POST", "tca", "unknown"))
	f.expect(400, "POST", batchRoute, batch("PATCH", "tca"))
	f.requireNothingServed()
	assert.Empty(t, f.heard())
}

func TestTOSCARefusals(t *testing.T) {
	f := newFixture(t)
	for body, want := range map[string]string{
		`{}`:                                  "1 to 1000 policies",
		template(`"tca"`):                     "must be",
		template(`{"p": []}`):                 "must be an object",
		template(`{"p": {"properties": {}}}`): "at least one member",
		template(`{"p": {"type": "other"}}`):  "but the URL names",
		template(tca("one", 1)):               "must be like 1.0.0",
		`{"content": "x"}`:                    "the id must be",
		template(strings.Repeat(`{"p":{}},`, 1000) + `{"p":{}}`): "1 to 1000 policies",
	} {
		assert.Contains(t, f.expect(400, "POST", tcaPolicies, body), want)
	}
	assert.Contains(t, f.expect(400, "POST", anyPolicies, template(`{"p": {"properties": {"a": 1}}}`)), "the type of")
	assert.Contains(t, f.expect(200, "GET", anyPolicies, ""), `"policies":[]`)
}

func TestPolicyTypes(t *testing.T) {
	f := newFixture(t)
	f.expect(404, "GET", tcaType, "")
	f.expect(200, "POST", types, `
policy_types:
  onap.policies.monitoring.tcagen2:
    version: 1.0
    properties: {rule: {type: example.Rule}}
data_types:
  - example.Rule: {properties: {limit: {type: integer}}}
`, "Content-Type", "application/yaml")
	const want = `{"tosca_definitions_version": "tosca_simple_yaml_1_1_0",
		"policy_types": {"onap.policies.monitoring.tcagen2": {"version": "1.0.0", "properties": {"rule": {"type": "example.Rule"}}}},
		"data_types": {"example.Rule": {"properties": {"limit": {"type": "integer"}}}}}`
	assert.JSONEq(t, want, f.expect(200, "GET", types, ""))
	assert.JSONEq(t, want, f.expect(200, "GET", tcaType, ""))
	assert.Contains(t, f.expect(200, "GET", pap+"/pdps", ""), `{"name":"onap.policies.monitoring.tcagen2","version":"1.0.0"}`)
	f.expect(200, "DELETE", tcaType, "")
	f.expect(404, "GET", tcaType, "")
}

func TestYAML(t *testing.T) {
	f := newFixture(t)
	const head = "topology_template:\r\n  policies:\r\n  - tca:\r\n      properties: "
	f.expect(200, "POST", tcaPolicies, "\ufeff"+head+`{z: &n 1.50, a: *n, big: 123456789012345678901234, hex: 0x10, s: "1", day: 2020-01-02, on: true, no: ~}`,
		"Content-Type", "application/yaml; charset=utf-8")
	f.expect(200, "POST", batchRoute, batch("POST", "tca"))
	assert.Contains(t, string(f.served("tca").Body),
		`"config":{"z":1.50,"a":1.50,"big":123456789012345678901234,"hex":16,"s":"1","day":"2020-01-02","on":true,"no":null}`)

	swelling := []byte("{a0: &a0 " + strings.Repeat("x", 1000))
	for n := range 20 {
		swelling = fmt.Appendf(swelling, ", a%d: &a%[1]d [*a%d, *a%[2]d]", n+1, n)
	}
	for _, properties := range []string{"{a: 1, a: 2}", "{a: .inf}", "&a {a: *a}", "{<<: {a: 1}}", "{a", string(swelling) + "}"} {
		f.expect(400, "POST", tcaPolicies, head+properties, "Content-Type", "application/yaml")
	}
}
