package apiserver

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func latest(id, version string) string {
	return `{"latest_policies": {"` + id + `": {"policy_id": "` + id + `", "policy_body": {"policyName": "` + id + `", "policyVersion": "` + version + `", "config": {"n": 1}}}}}`
}

func (c *courier) body(target string) string { return c.Do(http.MethodGet, target, "").Body.String() }

func TestPolicyHandlerDrivesTheBuiltInStore(t *testing.T) {
	c := newCourier(t, "")
	assert.JSONEq(t, `{"warning": "got no deployed policies"}`, c.body("/policies_latest"))
	c.install("tca", delivery.Subscription{Named: []string{"a", "b"}, Filters: []delivery.Selection{{}}})
	c.look()
	assert.Contains(t, c.body("/policy"), `"a":{"policy_id":"a","policy_versions":{},"pending_update":false}`)
	assert.Contains(t, c.body("/policy"), `"policyName":".*"`)

	c.expect(http.StatusOK, http.MethodPut, "/policy?cfy_tenant_name=t", latest("a", "4"))
	c.expect(http.StatusOK, http.MethodPost, "/policy", latest("b", "1"))
	assert.Regexp(t, `"policy_update":.*"policyVersion":"4".*"policy_filter_matches":\{"a":\{"\w+":true`, c.body("/policies_latest"))
	c.look()
	c.write()
	assert.Contains(t, c.body("/policies_latest"), `{"catch_up":true,"latest_policies":{},"removed_policies":{},`)
	assert.Contains(t, c.body("/policy/components"), `"policy_versions":{"4":true},"pending_update":false,"component_id":"tca","deployment_id":"of-tca"`)

	c.expect(http.StatusConflict, http.MethodPost, "/api/v1/policies/b/confirm-removal", "")
	c.expect(http.StatusOK, http.MethodPut, "/policy", `{"removed_policies": {"a": true}}`)
	c.expect(http.StatusOK, http.MethodPut, "/policy", `{"catch_up": true, "removed_policies": {"b": true}}`)
	assert.Contains(t, c.body("/policies_latest"), `"removed_policies":{"a":true,"b":true}`)
	c.look()
	assert.Equal(t, []delivery.State{"removing", "missing"}, []delivery.State{c.detail("a").State, c.detail("b").State})
	// Otherwise the handler would not send a policy that comes back under the same version.
	assert.Contains(t, c.body("/policy"), `"policy_versions":{"4":true},"pending_update":true`)

	assert.JSONEq(t, `{"confirmed": ["b"]}`, c.Do(http.MethodPost, "/api/v1/policy-delivery/confirm-removals", "").Body.String())
	c.expect(http.StatusAccepted, http.MethodPost, "/api/v1/policies/a/confirm-removal", "")
	c.look()
	assert.Equal(t, []delivery.State{"absent", "absent"}, []delivery.State{c.detail("a").State, c.detail("b").State})
}

func TestMessagesAreOnlyNoticesToAnExternalEngine(t *testing.T) {
	engine := policytest.Legacy(t, "")
	c := newCourier(t, engine.URL)
	engine.Put("a", `{"n": 1}`)
	engine.Put("b", `{"n": 1}`)
	c.install("tca", delivery.Subscription{Named: []string{"a", "b"}})
	c.look()

	c.expect(http.StatusOK, http.MethodPut, "/policy", latest("a", "7"))
	c.look()
	assert.Contains(t, c.reason("a"), "version 7 was announced and is awaited")
	assert.Equal(t, "1", c.detail("a").Version)

	engine.Put("b", `{"n": 2}`)
	c.install("a-late-one", delivery.Subscription{Named: []string{"b"}})
	assert.Equal(t, 1, c.detail("b").BehindCount, "the late one is ahead, not behind")

	engine.SetDown(true)
	c.expect(http.StatusOK, http.MethodPut, "/policy", `{"catch_up": true, "removed_policies": {"a": true}}`)
	c.look()
	assert.Contains(t, c.reason("a"), "the engine cannot be asked")
	assert.Equal(t, "policy", c.overview().Problems[0].Kind)
	c.expect(http.StatusServiceUnavailable, http.MethodGet, "/policies_latest", "")
	assert.Regexp(t, `"apiVersion".*"service_instance_uuid".*"is_pdp_api_default":false.*"web_socket_health"`, c.body("/healthcheck"))
}

func TestLateInstallOfOtherContentIsUnconfirmed(t *testing.T) {
	c := newCourier(t, "")
	c.expect(http.StatusOK, http.MethodPut, "/policy", latest("a", "1"))
	c.install("old", delivery.Subscription{Named: []string{"a"}})
	c.look()
	c.expect(http.StatusOK, http.MethodPut, "/policy", strings.Replace(latest("a", "1"), `"n": 1`, `"n": 2`, 1))
	c.install("new", delivery.Subscription{Named: []string{"a"}})
	assert.Contains(t, c.reason("a"), "installed after the policy was last confirmed")
}

func TestBadMessagesChangeNothing(t *testing.T) {
	c := newCourier(t, "")
	c.install("tca", delivery.Subscription{Named: []string{"a"}})
	c.look()
	for _, body := range []string{
		`null`, `[]`, `{}`, `{"latest_policies": []}`, `{"latest_policies": {"a": {}}}`, strings.Repeat("[", 101) + strings.Repeat("]", 101),
		strings.Replace(latest("a", "1"), `"policy_id": "a"`, `"policy_id": "b"`, 1), latest("a", strings.Repeat("1", 129)),
		`{"removed_policies": {"": true}, ` + latest("a", "1")[1:], `{"removed_policies": {" b": true}, ` + latest("a", "1")[1:],
	} {
		c.expect(http.StatusBadRequest, http.MethodPut, "/policy", body)
	}
	c.expect(http.StatusUnsupportedMediaType, http.MethodPut, "/policy", latest("a", "1"), "Content-Type", "text/plain")
	assert.Zero(t, c.overview().Pending.Looks)
	assert.Equal(t, "{}", c.body("/policy_latest/a"))
	c.expect(http.StatusNotFound, http.MethodGet, "/shutdown", "")
	c.expect(http.StatusNotFound, http.MethodPost, "/shutdown", "")
}
