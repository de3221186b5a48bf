package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/inventory/external"
	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/outbound"
)

const loop = "/dcae-deployments/loop"

func TestStatusFollowsTheOperation(t *testing.T) {
	f := newFixture(t)
	install := f.expect(http.StatusAccepted, http.MethodPut, loop+"?cfy_tenant_name=default_tenant", f.order())
	assert.Equal(t, "http://example.com"+loop, install.Links.Self)
	assert.Equal(t, install.Links, f.expect(http.StatusOK, http.MethodGet, install.Links.Self, "").Links)
	status := f.expect(http.StatusOK, http.MethodGet, install.Links.Status+"?options", "")
	assert.Equal(t, []any{"install", "processing"}, []any{status.OperationType, status.Status})

	id := path.Base(install.Links.Status)
	_, err := f.store.Abort(t.Context(), id, "bad image")
	require.NoError(t, err)
	assert.Equal(t, "processing", f.expect(http.StatusOK, http.MethodGet, install.Links.Status, "").Status, "it is still being undone")
	_, err = f.store.FinishUndo(t.Context(), id, "")
	require.NoError(t, err)
	status = f.expect(http.StatusOK, http.MethodGet, install.Links.Status, "")
	assert.Equal(t, []any{"failed", "bad image"}, []any{status.Status, status.Error})

	f.expect(http.StatusNotFound, http.MethodGet, loop+"/operation/unknown", "")
	f.expect(http.StatusNotFound, http.MethodGet, "/dcae-deployments/other/operation/"+id, "")
	f.expect(http.StatusNotFound, http.MethodGet, "/dcae-deployments/other", "")
}

func TestRetryGetsTheSameAnswerAndDuplicateAConflict(t *testing.T) {
	for _, header := range []string{"X-ONAP-RequestID", "X-ECOMP-RequestID"} {
		f := newFixture(t)
		order := f.order()
		first := f.expect(http.StatusAccepted, http.MethodPut, loop, order, header, "r-1")
		assert.Equal(t, "r-1", first.RequestID)
		assert.Equal(t, first, f.expect(http.StatusAccepted, http.MethodPut, loop, "\n"+order, header, "r-1"))
		assert.Equal(t, "Deployment loop already exists", f.expect(http.StatusConflict, http.MethodPut, loop, order, header, "r-2").Message)
		f.expect(http.StatusConflict, http.MethodPut, loop, order)
		f.expect(http.StatusConflict, http.MethodPut, loop, strings.Replace(order, "{", `{"inputs": {"replicas": 2}, `, 1), header, "r-1")

		uninstall := f.expect(http.StatusAccepted, http.MethodDelete, loop, "", header, "r-3")
		assert.Equal(t, uninstall.Links, f.expect(http.StatusAccepted, http.MethodDelete, loop, order).Links)
		for _, operation := range []reply{first, uninstall} {
			_, err := f.store.FinishUndo(t.Context(), path.Base(operation.Links.Status), "")
			require.NoError(t, err)
		}
		assert.Equal(t, uninstall, f.expect(http.StatusAccepted, http.MethodDelete, loop, "", header, "r-3"))
		f.expect(http.StatusNotFound, http.MethodDelete, loop, "")
		assert.NotEqual(t, first.Links, f.expect(http.StatusAccepted, http.MethodPut, loop, order, header, "r-1").Links, "after an uninstall it is a new install")
		assert.Equal(t, uninstall, f.expect(http.StatusAccepted, http.MethodDelete, loop, "", header, "r-3"), "a late retry spares it")
	}
}

func TestBadInputNamesEveryProblemAndStoresNothing(t *testing.T) {
	f := newFixture(t)
	with := func(typeID, inputs string) string {
		return `{"serviceTypeId": "` + typeID + `", "inputs": ` + inputs + `}`
	}
	needy := f.registerType("needy.yaml", strings.Replace(string(examples.Blueprint()), "inputs:\n", "inputs:\n  a: {}\n  b: {type: boolean}\n", 1))
	retired := f.registerType("retired.yaml", string(examples.Blueprint()))
	require.Equal(t, http.StatusOK, f.Do(http.MethodDelete, "/dcae-service-types/"+retired, "").Code)

	for _, c := range []struct {
		status       int
		target, body string
		mentions     []string
	}{
		{400, loop, "{\n\"serviceTypeId\": }", []string{"line 2, column 18"}},
		{400, loop, `[]`, []string{"must be a JSON object"}},
		{400, loop, ` `, []string{"Missing required parameter serviceTypeId"}},
		{400, "/dcae-deployments/a%2Fb", `{"serviceTypeId": 7, "inputs": []}`, []string{"deployment id", "serviceTypeId must", "inputs must"}},
		{400, "/dcae-deployments/" + strings.Repeat("a", 256), with(needy, "{}"), []string{"deployment id", `"a"`}},
		{400, loop, with(needy, strings.Repeat("[", 200)), []string{"100 levels"}},
		{400, loop, with(needy, `{"b": "hunter2", "replicas": "two", "imag": 1}`), []string{`"a"`, `"b"`, `"replicas"`, `"imag"`}},
		{400, loop, with(needy, `{"a": 1, "b": true, "image": "other:1", "replicas": -1}`), []string{"process.images", "replicas must"}},
		{400, loop, with(f.registerType("broken.yaml", "a: [\n"), "{}"), []string{"broken.yaml:"}},
		{404, loop, with("nope", "{}"), []string{"No service type with ID nope"}},
		{413, loop, with(needy, `{"a": "`+strings.Repeat("x", 1<<20)+`"}`), []string{"1024 KiB"}},
		{422, loop, with(retired, "{}"), []string{"deactivated"}},
	} {
		message := f.expect(c.status, http.MethodPut, c.target, c.body).Message
		for _, mention := range c.mentions {
			assert.Contains(t, message, mention)
		}
		assert.NotContains(t, message, "hunter2")
	}
	f.expect(http.StatusUnsupportedMediaType, http.MethodPut, loop, with(needy, "{}"), "Content-Type", "text/plain")
	f.expect(http.StatusBadRequest, http.MethodDelete, loop, "{")

	assert.Empty(t, f.expect(http.StatusOK, http.MethodGet, "/api/v1/deployments", "").Deployments)
	operations, err := f.store.Operations(t.Context(), "loop", 1)
	require.NoError(t, err)
	assert.Empty(t, operations)
}

func TestMisspeltMemberIsAWarning(t *testing.T) {
	f := newFixture(t)
	accepted := f.expect(http.StatusAccepted, http.MethodPut, loop, strings.Replace(f.order(), "{", `{"input": {}, `, 1))
	assert.Equal(t, []string{`the body's member "input" is ignored: only serviceTypeId and inputs are read`}, accepted.Warnings)
}

func TestServiceThatSomethingElseRegisteredIsAConflict(t *testing.T) {
	f := newFixture(t)
	typeID := f.registerType("tca.yaml", string(examples.Blueprint()))
	f.expect(http.StatusOK, http.MethodPut, "/dcae-services/loop", `{"typeId": "`+typeID+`", "vnfId": "a", "vnfType": "b", "vnfLocation": "c",
		"components": [{"componentId": "d", "componentType": "e", "componentSource": "f", "shareable": 0}]}`)
	assert.Contains(t, f.expect(http.StatusConflict, http.MethodPut, loop, `{"serviceTypeId": "`+typeID+`"}`).Message, "Inventory")
}

func TestExternalInventoryFaults(t *testing.T) {
	inventory := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }))
	f := newFixture(t, func(o *Options) {
		o.Catalog, o.Desk.Inventory = nil, external.New(outbound.Endpoint{URL: inventory.URL})
	})
	f.expect(http.StatusBadGateway, http.MethodPut, loop, `{"serviceTypeId": "t"}`)
	inventory.Close()
	f.expect(http.StatusGatewayTimeout, http.MethodPut, loop, `{"serviceTypeId": "t"}`)
	assert.Contains(t, f.expect(http.StatusNotFound, http.MethodGet, "/dcae-service-types", "").Message, "built-in Inventory is off")
}

func TestListsHoldEveryDeployment(t *testing.T) {
	f := newFixture(t)
	order, other := f.order(), f.registerType("other.yaml", string(examples.Blueprint()))
	for i := range 30 {
		f.expect(http.StatusAccepted, http.MethodPut, fmt.Sprintf("%s%02d", loop, i), order)
	}
	f.expect(http.StatusAccepted, http.MethodPut, loop, `{"serviceTypeId": "`+other+`"}`)
	assert.Len(t, f.expect(http.StatusOK, http.MethodGet, "/dcae-deployments", "").Deployments, 31)
	filtered := f.expect(http.StatusOK, http.MethodGet, "/dcae-deployments?serviceTypeId="+other, "").Deployments
	require.Len(t, filtered, 1)
	assert.Equal(t, "installing", f.expect(http.StatusOK, http.MethodGet, filtered[0].Href, "").State)

	page := f.expect(http.StatusOK, http.MethodGet, "/api/v1/deployments?limit=30", "")
	page = f.expect(http.StatusOK, http.MethodGet, "/api/v1/deployments?after="+page.NextAfter, "")
	assert.Equal(t, []struct{ Href, ID string }{{ID: "loop29"}}, page.Deployments)
	assert.Empty(t, page.NextAfter)
	f.expect(http.StatusBadRequest, http.MethodGet, "/api/v1/deployments?limit=0", "")
}

func TestLinksBehindAProxy(t *testing.T) {
	f := newFixture(t)
	order := f.order()
	f.expect(http.StatusAccepted, http.MethodPut, loop, order)
	for base, headers := range map[string][]string{
		"https://dh.example.org":           {"X-Forwarded-Proto", "https, http", "X-Forwarded-Host", "dh.example.org, inner", "X-Forwarded-Port", "443"},
		"https://dh.example.org:30443/msb": {"X-Forwarded-Proto", "https", "X-Forwarded-Host", "dh.example.org", "X-Forwarded-Port", "30443", "X-Forwarded-Prefix", "/msb/"},
		"https://[2001:db8::1]:8443":       {"Forwarded", `for=10.0.0.1;proto=https;host="[2001:db8::1]:8443"`},
		"http://example.com/a%3Fb":         {"X-Forwarded-Proto", "javascript", "X-Forwarded-Host", "a/b?c", "X-Forwarded-Prefix", "a?b"},
	} {
		assert.Equal(t, base+loop, f.expect(http.StatusOK, http.MethodGet, loop, "", headers...).Links.Self)
	}

	fixed := newFixture(t, func(o *Options) { o.PublicURL = "https://public.example.org/dh/" })
	assert.Equal(t, "https://public.example.org/dh"+loop, fixed.expect(http.StatusAccepted, http.MethodPut, loop, fixed.order(), "X-Forwarded-Host", "other").Links.Self)
}

func TestInfoAndHealth(t *testing.T) {
	f := newFixture(t)
	for _, route := range []string{"/", "/healthcheck", "/servicehealth", "/swagger.json"} {
		assert.Equal(t, http.StatusOK, f.Do(http.MethodGet, route, "").Code, route)
	}
	for route, content := range map[string]string{"/swagger-ui/": "/dcae-service-types", "/swagger.yaml": "openapi: 3.0.3", "/dcae-deployments/": "deployments"} {
		recorded := httptest.NewRecorder()
		f.handler.ServeHTTP(recorded, httptest.NewRequestWithContext(t.Context(), http.MethodGet, route, nil))
		assert.Contains(t, recorded.Body.String(), content)
	}

	ailing := newFixture(t, func(o *Options) { o.Checks["temporal"] = func(context.Context) error { return errors.New("down") } })
	assert.Equal(t, "NOT OK", ailing.expect(http.StatusServiceUnavailable, http.MethodGet, "/servicehealth", "").Status)
	assert.Equal(t, http.StatusOK, ailing.Do(http.MethodGet, "/healthcheck", "").Code)
}
