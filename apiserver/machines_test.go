package apiserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

// No route calls a cloud, so nothing has to listen at these hosts.
const siteClouds = `
clouds:
  lab: {driver: byon, templates: {small: {hosts: [{addresses: ["127.0.0.1:1"]}], ssh: {user: me, password: planted}}}}
  locked: {driver: byon, templates: {small: {hosts: [{addresses: ["127.0.0.1:2"], user: me, password: "${nobody_set_this}"}]}}}
`

const machineBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml"]
node_templates:
  host:
    type: cloudify.nodes.Compute
    properties: {cloud: lab, template: small, scaling: {min: 1, max: 4, rules: [{metric: calls, above: 80}]}}
    instances: {deploy: 3}
  app: {type: cloudify.nodes.SoftwareComponent, relationships: [{type: cloudify.relationships.contained_in, target: host}]}
`

// provisioning leaves an install with the machines m0, which is ready, m1, which is starting, and m2, which is released.
func (f *fixture) provisioning() store.Operation {
	t, ctx := f.t, f.t.Context()
	order := `{"serviceTypeId": "` + f.registerType("machines.yaml", machineBlueprint) + `"}`
	o, err := f.store.Operation(ctx, path.Base(f.expect(http.StatusAccepted, http.MethodPut, loop, order).Links.Status))
	require.NoError(t, err)
	for number := range 3 {
		require.NoError(t, f.fleet.Record(ctx, fleet.Machine{
			Ref: cloud.Ref{ID: fmt.Sprint("m", number)}, OperationID: o.ID, Attempt: 1, Cloud: "lab", Template: "small",
			Place: fleet.Place{DeploymentID: o.DeploymentID, Incarnation: o.Incarnation, Instance: store.Instance{Node: "host", Number: number}},
		}))
	}
	require.NoError(t, f.fleet.Reached(ctx, "m0", cloud.Machine{PrivateAddress: "192.0.2.1"}))
	require.NoError(t, f.fleet.Verified(ctx, "m0"))
	require.NoError(t, f.fleet.BeginRelease(ctx, "m2", "it timed out"))
	require.NoError(t, f.fleet.EndRelease(ctx, "m2"))
	return o
}

func TestMachinesAreListed(t *testing.T) {
	f := newFixture(t)
	assert.JSONEq(t, `{"machines": []}`, f.Do(http.MethodGet, "/api/v1/machines", "").Body.String())
	o := f.provisioning()
	for query, want := range map[string]string{
		"": "m0 m1", "state=all": "m0 m1 m2", "state=released": "m2", "state=ready&cloud=lab&deployment=loop": "m0", "cloud=locked": "", "deployment=other": "",
		"state=all&limit=2": "m0 m1 then m1", "state=all&limit=2&after=m1": "m2", "limit=2": "m0 m1",
	} {
		var page struct {
			Machines  []struct{ ID string }
			NextAfter string `json:"next_after"`
		}
		require.NoError(t, json.Unmarshal(f.Do(http.MethodGet, "/api/v1/machines?"+query, "").Body.Bytes(), &page))
		var got []string
		for _, m := range page.Machines {
			got = append(got, m.ID)
		}
		if page.NextAfter != "" {
			got = append(got, "then", page.NextAfter)
		}
		assert.Equal(t, want, strings.Join(got, " "), query)
	}
	for _, query := range []string{"state=asleep", "limit=0", "limit=many", "after=forgotten"} {
		f.expect(http.StatusBadRequest, http.MethodGet, "/api/v1/machines?"+query, "")
	}
	assert.Regexp(t, `"private_address":"192.0.2.1".*"workflow_url":"http://ui/`+o.ID+`/host"`, f.Do(http.MethodGet, "/api/v1/machines/m0", "").Body.String())
	f.expect(http.StatusNotFound, http.MethodGet, "/api/v1/machines/m9", "")
}

func TestOnlyAReadyMachineIsReplaced(t *testing.T) {
	f := newFixture(t)
	f.provisioning()
	for range 2 {
		assert.Equal(t, "dead", f.expect(http.StatusAccepted, http.MethodPost, "/api/v1/machines/m0/replace", "").State)
	}
	f.expect(http.StatusConflict, http.MethodPost, "/api/v1/machines/m1/replace", "")
	f.expect(http.StatusConflict, http.MethodPost, "/api/v1/machines/m2/replace", "")
	f.expect(http.StatusNotFound, http.MethodPost, "/api/v1/machines/m9/replace", "")
}

func TestCloudsAreShownWithoutTheirSecrets(t *testing.T) {
	f := newFixture(t)
	_, err := f.fleet.Compare(t.Context(), fleet.Listing{Cloud: "lab", IDs: []string{"astray"}, Began: time.Now()}, time.Hour)
	require.NoError(t, err)
	require.NoError(t, f.fleet.NoteSweep(t.Context(), "lab", ""))
	shown := f.Do(http.MethodGet, "/api/v1/clouds", "").Body.String()
	assert.Regexp(t, `"name":"lab".*"succeeded_at".*"id":"astray".*"address":"127.0.0.1:1".*"name":"locked".*nobody_set_this`, shown)
	assert.NotContains(t, shown, "planted")
}

func TestScaleRequests(t *testing.T) {
	const scale = "/api/v1/deployments/loop/nodes/host/scale"
	f := newFixture(t)
	f.expect(http.StatusNotFound, http.MethodPost, scale, `{"instances": 2}`)
	o := f.provisioning()
	assert.Contains(t, f.expect(http.StatusConflict, http.MethodPost, scale, `{"instances": 2}`).Message, "busy with its install "+o.ID)
	_, err := f.store.FinishInstall(t.Context(), o.ID)
	require.NoError(t, err)

	for _, body := range []string{
		`{}`, `null`, `[]`, `{"instances": "2"}`, `{"instances": 1.5}`, `{"instances": 2, "force": true}`, `{"instances": 2} {}`,
		`{"instances": -1}`, `{"instances": 0}`, `{"instances": 5}`, `{"instances": 99999999999999999999}`,
	} {
		f.expect(http.StatusBadRequest, http.MethodPost, scale, body)
	}
	f.expect(http.StatusUnsupportedMediaType, http.MethodPost, scale, `{"instances": 2}`, "Content-Type", "text/plain")
	f.expect(http.StatusRequestEntityTooLarge, http.MethodPost, scale, strings.Repeat(" ", 1<<20)+`{"instances": 2}`)
	f.expect(http.StatusBadRequest, http.MethodPost, "/api/v1/deployments/loop/nodes/app/scale", `{"instances": 2}`)
	f.expect(http.StatusNotFound, http.MethodPost, "/api/v1/deployments/loop/nodes/other/scale", `{"instances": 2}`)
	f.expect(http.StatusOK, http.MethodPost, scale, `{"instances": 3}`)

	first := f.Do(http.MethodPost, scale, `{"instances": 4}`, "X-ONAP-RequestID", "r-1")
	require.Equal(t, http.StatusAccepted, first.Code, first.Body)
	assert.Equal(t, first.Body.String(), f.Do(http.MethodPost, scale, `{"instances": 4}`, "X-ONAP-RequestID", "r-1").Body.String())
	f.expect(http.StatusConflict, http.MethodPost, scale, `{"instances": 4}`, "X-ONAP-RequestID", "r-2")
	var accepted struct {
		StatusURL string `json:"status_url"`
	}
	require.NoError(t, json.Unmarshal(first.Body.Bytes(), &accepted))
	assert.Equal(t, "scale-out", f.expect(http.StatusOK, http.MethodGet, strings.TrimPrefix(accepted.StatusURL, "http://example.com"), "").OperationType)
	assert.Contains(t, f.Do(http.MethodGet, "/api/v1/deployments/loop", "").Body.String(), `"kind":"scale-out"`)
}

func TestSamplesAreTakenWholeOrNotAtAll(t *testing.T) {
	const metrics, good = "/api/v1/deployments/loop/nodes/host/metrics", `{"metric": "calls", "instance": 2, "value": 1.5}`
	f := newFixture(t)
	f.expect(http.StatusNotFound, http.MethodPost, metrics, `{"samples": [`+good+`]}`)
	o := f.provisioning()
	for _, bad := range []string{
		`{"metric": "other", "value": 1}`, `{"metric": "calls"}`, `{"metric": "calls", "value": 1e999}`,
		`{"metric": "calls", "instance": 3, "value": 1}`, `{"metric": "calls", "instance": -1, "value": 1}`,
	} {
		f.expect(http.StatusBadRequest, http.MethodPost, metrics, `{"samples": [`+good+`, `+bad+`]}`)
	}
	f.expect(http.StatusBadRequest, http.MethodPost, metrics, `{"samples": []}`)
	f.expect(http.StatusBadRequest, http.MethodPost, "/api/v1/deployments/loop/nodes/app/metrics", `{"samples": [`+good+`]}`)
	assert.Equal(t, http.StatusNoContent, f.Do(http.MethodPost, metrics, `{"samples": [`+good+`]}`).Code)

	samples, err := f.fleet.Samples(t.Context(), o.Incarnation, "host", time.Time{})
	require.NoError(t, err)
	require.Len(t, samples, 1)
	assert.Equal(t, "calls 2 1.5", fmt.Sprint(samples[0].Metric, " ", samples[0].Machine, samples[0].Value))
}
