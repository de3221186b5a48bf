package apiserver

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/inventory/external"
	"github.com/loopwright/loopwright/internal/outbound"
)

const guarded = `tosca_definitions_version: cloudify_dsl_1_3
imports: [plugin:k8splugin]
inputs:
  image: {type: string}
node_templates:
  web:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: web
      image: {get_input: image}
      application_config: {token: {get_secret: token}}
`

// ask posts a request about a blueprint, and returns the reply's body.
func (f *fixture) ask(status int, route string, request map[string]any) string {
	f.t.Helper()
	body, err := json.Marshal(request)
	require.NoError(f.t, err)
	recorded := f.Do(http.MethodPost, "/api/v1/"+route, string(body))
	require.Equal(f.t, status, recorded.Code, recorded.Body)
	return recorded.Body.String()
}

func TestBlueprintsAreValidatedAndPlannedForTheServersSite(t *testing.T) {
	f := newFixture(t)
	const missing = `{"valid": false, "warnings": [], "problems": [
		{"file": "blueprint", "line": 11, "column": 36, "message": "there is no secret token: create it with PUT /api/v1/secrets/token"}]}`
	served := map[string]any{"image": "loopwright.example/web"}
	assert.JSONEq(t, missing, f.ask(http.StatusOK, "validate", map[string]any{"blueprint": guarded}))
	assert.JSONEq(t, missing, f.ask(http.StatusUnprocessableEntity, "plan", map[string]any{"blueprint": guarded, "inputs": served}))

	f.expect(http.StatusOK, http.MethodPut, "/api/v1/secrets/token", `{"value": "hunter2"}`)
	assert.JSONEq(t, `{"valid": true, "problems": [], "warnings": []}`, f.ask(http.StatusOK, "validate", map[string]any{"blueprint": guarded}))
	assert.Contains(t, f.ask(http.StatusOK, "validate", map[string]any{"blueprint": guarded, "inputs": map[string]any{}}), `input \"image\" is required`)
	assert.Contains(t, f.ask(http.StatusOK, "validate", map[string]any{"blueprint": guarded, "inputs": map[string]any{"image": "other"}}), "nothing here can run image other")

	shown := f.ask(http.StatusOK, "plan", map[string]any{"blueprint": guarded, "inputs": served})
	assert.Regexp(t, `"runs_on":"process:[^"]+","configuration":\{"token":"\*{8}"\}`, shown)
	assert.NotContains(t, shown, "hunter2")
	assert.JSONEq(t, shown, f.ask(http.StatusOK, "plan", map[string]any{"service_type_id": f.registerType("web", guarded), "inputs": served}))
	assert.Empty(t, f.expect(http.StatusOK, http.MethodGet, "/api/v1/deployments", "").Deployments)
}

func TestProblemsOfAServiceTypeAreLookedUp(t *testing.T) {
	f := newFixture(t)
	id := f.registerType("web.yaml", guarded+"      replicass: 2\n")
	assert.JSONEq(t, `{"valid": false, "warnings": [], "problems": [
		{"file": "web.yaml", "line": 12, "column": 7, "message": "node \"web\" has no property \"replicass\" (did you mean \"replicas\"?)"}]}`,
		f.Do(http.MethodGet, "/api/v1/service-types/"+id+"/problems", "").Body.String())
	f.expect(http.StatusNotFound, http.MethodGet, "/api/v1/service-types/other/problems", "")

	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }))
	defer broken.Close()
	f = newFixture(t, func(o *Options) { o.Desk.Inventory = external.New(outbound.Endpoint{URL: broken.URL}) })
	f.expect(http.StatusBadGateway, http.MethodGet, "/api/v1/service-types/a/problems", "")
}

func TestMalformedRequestsAboutBlueprintsAreRefused(t *testing.T) {
	f := newFixture(t)
	for _, route := range []string{"/api/v1/validate", "/api/v1/plan"} {
		for _, body := range []string{`{}`, `[]`, `{"blueprint": {}}`, `{"blueprint": "a", "service_type_id": "b"}`, `{"blueprint": "a", "input": {}}`, `{"blueprint": "a", "inputs": []}`} {
			f.expect(http.StatusBadRequest, http.MethodPost, route, body)
		}
		f.expect(http.StatusNotFound, http.MethodPost, route, `{"service_type_id": "other"}`)
	}
	assert.Contains(t, f.ask(http.StatusOK, "validate", map[string]any{"blueprint": ""}), `"valid":false`)
}
