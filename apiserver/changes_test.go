package apiserver

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	changed = "/api/v1/deployments/changed"

	changeable = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml"]
inputs:
  name: {type: string, default: changed}
  limit: {type: integer, default: 1}
  settings: {type: string, default: "{}"}
node_templates:
  bare: {type: cloudify.nodes.Root}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: loopwright.example/app:1
      application_config: {limit: {get_input: limit}, settings: {get_input: settings}}
`
)

// changeFixture has a deployment installed. The test plays its workflows.
type changeFixture struct {
	*fixture
	typeID string
}

func newChangeFixture(t *testing.T) changeFixture {
	t.Parallel()
	f := changeFixture{fixture: newFixture(t, func(o *Options) {
		o.Desk.Comparer = o.Planner
		o.Desk.Interrupt = func(context.Context, store.Operation) error { return errors.New("no answer") }
	})}
	f.typeID = f.registerType("changeable.yaml", changeable)
	install := f.begins("/api/v1/deployments", `{"id": "changed", "service_type_id": "`+f.typeID+`"}`)
	assert.Equal(t, "pending", f.revisions("").Revisions[0].Status)
	f.expect(http.StatusConflict, http.MethodPost, changed+"/heal", "")
	_, err := f.store.FinishInstall(t.Context(), install.ID)
	require.NoError(t, err)
	return f
}

func answerOf[T any](f changeFixture, status int, method, target, body string, headers ...string) (answer T) {
	f.t.Helper()
	recorded := f.Do(method, target, body, headers...)
	require.Equal(f.t, status, recorded.Code, "%s %s: %s", target, body, recorded.Body)
	require.NotContains(f.t, recorded.Body.String(), "planted")
	require.NoError(f.t, json.Unmarshal(recorded.Body.Bytes(), &answer))
	return answer
}

func (f changeFixture) begins(target, body string, headers ...string) wire.Operation {
	f.t.Helper()
	return answerOf[wire.Accepted](f, http.StatusAccepted, http.MethodPost, target, body, headers...).Operation
}

func (f changeFixture) revisions(query string) wire.RevisionPage {
	return answerOf[wire.RevisionPage](f, http.StatusOK, http.MethodGet, changed+"/revisions"+query, "")
}

func (f changeFixture) finish(change wire.Operation) {
	o, err := f.store.Operation(f.t.Context(), change.ID)
	for err == nil && o.Status == store.Processing {
		o, err = f.store.Advance(f.t.Context(), o.ID, o.Stage, "")
	}
	require.NoError(f.t, err)
}

func TestBadChangesAreRefusedAndStoreNothing(t *testing.T) {
	f := newChangeFixture(t)
	f.begins("/api/v1/deployments", `{"id": "other", "service_type_id": "`+f.typeID+`", "inputs": {"name": "taken"}}`)
	for _, c := range []struct {
		route, body string
		status      int
		says        string
	}{
		{"update", `{"input": {}}`, 400, `unknown field "input"`},
		{"update", `{"inputs": []}`, 400, "inputs has the wrong type"},
		{"update", `[]`, 400, "must be an object"},
		{"update", `{"inputs": `, 400, "not valid JSON"},
		{"update", `{"inputs": {"a": "` + strings.Repeat("x", 1<<20) + `"}}`, 413, "over the limit"},
		{"update", `{"inputs": {"a": ` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + `}}`, 400, ""},
		{"update", `{"inputs": {"limit": "many"}}`, 400, "do not fit the blueprint"},
		{"update", `{"inputs": {"name": "taken"}}`, 409, "which deployment other has"},
		{"update", `{"service_type_id": "absent"}`, 404, "No service type"},
		{"update", `{"nodes": {"absent": {"replicas": 2}}}`, 400, "has no node absent"},
		{"update", `{"nodes": {"bare": {"replicas": 2}}}`, 400, "is no component"},
		{"update", `{"nodes": {"app": {"replicas": 0}}}`, 400, "1 or more replicas"},
		{"update", `{"nodes": {"app": {"replicas": -1}}}`, 400, "replicas"},
		{"update", `{"nodes": {"app": {"replicas": 1001}}}`, 400, "replicas"},
		{"update", `{"nodes": {"app": {"image": "elsewhere/app"}}}`, 400, "nothing here can run image"},
		{"rollback", `{}`, 409, "none to go back to"},
		{"rollback", `{"revision": 7}`, 404, "has no revision 7"},
		{"rollback", `{"revision": -1}`, 400, "numbered from 1"},
		{"rollback", `{"revision": 99999999999}`, 400, "numbered from 1"},
	} {
		for _, preview := range []string{"", "/preview"} {
			assert.Contains(t, f.expect(c.status, http.MethodPost, changed+"/"+c.route+preview, c.body).Message, c.says)
		}
	}
	f.expect(http.StatusConflict, http.MethodPost, changed+"/update", `{"inputs": {"limit": 2}, "from_revision": 7}`)
	f.expect(http.StatusConflict, http.MethodPost, changed+"/heal", `{"from_revision": 7}`)
	f.expect(http.StatusBadRequest, http.MethodPost, "/api/v1/deployments", `{"id": "typeless"}`)
	for _, route := range []string{"update", "update/preview", "rollback", "heal"} {
		f.expect(http.StatusNotFound, http.MethodPost, "/api/v1/deployments/absent/"+route, "")
	}
	for _, verb := range []string{"cancel", "retry", "abandon"} {
		f.expect(http.StatusNotFound, http.MethodPost, "/api/v1/operations/absent/"+verb, "")
	}
	for _, query := range []string{"?after=x", "?after=-1", "?after=99999999999", "?limit=0"} {
		f.expect(http.StatusBadRequest, http.MethodGet, changed+"/revisions"+query, "")
	}
	f.expect(http.StatusNotFound, http.MethodGet, "/api/v1/deployments/absent/revisions", "")
	assert.Equal(t, http.StatusNoContent, f.Do(http.MethodPost, changed+"/update", "").Code)
	assert.Len(t, f.revisions("").Revisions, 1)
}

func TestRevisionsKeepWhatWasAsked(t *testing.T) {
	f := newChangeFixture(t)
	const body = `{"inputs": {"limit": 2, "settings": "{\"password\": \"planted\"}"}, "nodes": {"app": {"replicas": 2}}, "from_revision": 1}`
	assert.True(t, answerOf[wire.Difference](f, http.StatusOK, http.MethodPost, changed+"/update/preview", body).Changed)
	update := f.begins(changed+"/update", body, "X-ONAP-RequestID", "twice")
	f.expect(http.StatusConflict, http.MethodPost, changed+"/update", body)
	f.finish(update)
	assert.Equal(t, update.ID, f.begins(changed+"/update", body, "X-ONAP-RequestID", "twice").ID, "a retry is recognised")

	f.finish(f.begins(changed+"/update", `{"inputs": {"settings": null}}`))
	f.finish(f.begins(changed+"/update", `{"reset": true}`))
	assert.Len(t, answerOf[wire.Difference](f, http.StatusOK, http.MethodPost, changed+"/rollback/preview", "").Inputs, 1)
	f.finish(f.begins(changed+"/rollback", ""))

	first := f.revisions("?limit=2")
	rollback, reset := first.Revisions[0], first.Revisions[1]
	assert.Equal(t, []any{5, "current", "rollback to revision 3", map[string]any{"limit": 2.0}, map[string]wire.Override{"app": {Replicas: 2}}},
		[]any{rollback.Number, rollback.Status, rollback.Summary, rollback.Inputs, rollback.Nodes})
	assert.Equal(t, []int{0, 0}, []int{len(reset.Inputs), len(reset.Nodes)})
	rest := f.revisions("?after=" + first.NextAfter)
	assert.Equal(t, []any{3, "", "update: input limit, settings; scale app to 2"}, []any{len(rest.Revisions), rest.NextAfter, rest.Revisions[1].Summary})
}

func TestSteeringNeedsNoTemporal(t *testing.T) {
	f, ctx := newChangeFixture(t), t.Context()
	steer := func(o wire.Operation, verb string) string { return "/api/v1/operations/" + o.ID + "/" + verb }
	heal := f.begins(changed+"/heal", "")
	f.expect(http.StatusConflict, http.MethodPost, steer(heal, "abandon"), "")
	building, err := f.store.Advance(ctx, heal.ID, store.Pending, "")
	require.NoError(t, err)
	building, err = f.store.Advance(ctx, heal.ID, building.Stage, "")
	require.NoError(t, err)
	_, err = f.store.BeginCreate(ctx, building, store.Resource{Kind: "registration", Name: "changed", Handle: []byte("{}"), InFlightUntil: time.Now()})
	require.NoError(t, err)
	assert.Contains(t, f.begins(steer(heal, "cancel"), "").Cause, "cancelled by")
	f.finish(heal)

	uninstall := answerOf[wire.Accepted](f, http.StatusAccepted, http.MethodDelete, changed, "").Operation
	f.expect(http.StatusConflict, http.MethodPost, steer(uninstall, "cancel"), "")
	_, err = f.store.FinishUndo(ctx, uninstall.ID, "no answer")
	require.NoError(t, err)
	assert.Equal(t, "cleanup", f.begins(steer(uninstall, "retry"), "").Kind)
	abandon := f.begins(steer(uninstall, "abandon"), "", "X-ONAP-RequestID", "twice")
	assert.Equal(t, abandon.ID, f.begins(steer(uninstall, "abandon"), "", "X-ONAP-RequestID", "twice").ID)
	f.expect(http.StatusConflict, http.MethodPost, steer(uninstall, "retry"), "")
}
