package apiserver

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/inventory/external"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	askingBlueprint = `tosca_definitions_version: cloudify_dsl_1_3
description: It asks.
imports: [https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml, plugin:k8splugin]
inputs:
  size: {type: integer, description: How many., default: 2, constraints: [valid_values: [1, 2]]}
  name: {type: string}
  password: {default: planted-1}
  login: {default: {users: [{name: a, password: planted-2}]}}
  text: {default: '{"password": "planted-3"}'}
node_templates:
  base: {type: cloudify.nodes.Root}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: base}]
    properties:
      image: loopwright.example/app
      service_component_type: app
      service_component_name_override: {get_input: name}
      application_config: {size: {get_input: size}, password: {get_input: password}, login: {get_input: login}}
outputs:
  who: {value: {get_input: name}}
`
	askingService = `tosca_definitions_version: tosca_simple_yaml_1_3
description: It asks.
data_types:
  Size: {derived_from: integer, constraints: [valid_values: [1, 2]]}
  Login: {properties: {password: {type: string, default: planted-2}}}
topology_template:
  inputs:
    size: {type: Size, description: How many., default: 2}
    name: {type: string}
    password: {type: string, default: planted-1, constraints: [valid_values: [planted-1]]}
    login: {type: Login, default: {}}
    text: {type: string, default: '{"password": "planted-3"}'}
  node_templates:
    base: {type: tosca.nodes.Root}
`
)

// fetch reads a route under /api/v1, whose reply must hold no planted secret.
func fetch[T any](f *fixture, route string) (value T) {
	f.t.Helper()
	body := read[json.RawMessage](f, "/api/v1/"+route)
	require.NotContains(f.t, string(body), "planted")
	require.NoError(f.t, json.Unmarshal(body, &value))
	return value
}

// begin returns the id of an install of askingBlueprint, whose component has the deployment's name.
func (f *fixture) begin(id string) string {
	body := `{"serviceTypeId": "` + f.registerType(id, askingBlueprint) + `", "inputs": {"name": "` + id + `", "password": "planted-4"}}`
	return path.Base(f.expect(http.StatusAccepted, http.MethodPut, "/dcae-deployments/"+id, body).Links.Status)
}

func (f *fixture) step(operationID string, what store.EventType, node, message string) {
	require.NoError(f.t, f.store.Report(f.t.Context(), operationID, store.Event{Level: store.Info, Type: what, Node: node, Message: message}))
}

func (f *fixture) finish(operationID string) {
	_, err := f.store.FinishInstall(f.t.Context(), operationID)
	require.NoError(f.t, err)
}

func TestListsFilterAndPage(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, second := f.begin("one"), f.begin("two")
	f.finish(first)
	for _, node := range []string{"app", "base", "app"} {
		f.step(second, store.Note, node, "of "+node+strings.Repeat("!", len(fetch[wire.OperationDetail](f, "operations/"+second).Events)))
	}

	assert.Equal(t, "one", fetch[wire.DeploymentPage](f, "deployments?search=O&limit=1").NextAfter)
	assert.Equal(t, "install", fetch[wire.DeploymentPage](f, "deployments?search=O&after=one").Deployments[0].Busy)
	assert.Len(t, fetch[wire.DeploymentPage](f, "deployments?health=ok&state=installed").Deployments, 1)
	assert.Equal(t, first, fetch[wire.OperationPage](f, "operations?status=succeeded&kind=install").Operations[0].ID)
	assert.Len(t, fetch[wire.OperationPage](f, "operations?after="+fetch[wire.OperationPage](f, "operations?limit=1").NextAfter).Operations, 1)
	assert.Equal(t, "1", fetch[wire.EventPage](f, "operations/"+second+"/events?node=app&limit=1").NextAfter)
	assert.Equal(t, "of app!!", fetch[wire.EventPage](f, "operations/"+second+"/events?node=app&after=1").Events[0].Message)

	for _, route := range []string{
		"deployments?state=gone", "deployments?health=fine", "deployments?search=a%00b", "deployments?search=" + strings.Repeat("a", 256),
		"operations?kind=x", "operations?status=x", "operations?after=x", "operations?limit=0", "operations/" + first + "/events?after=-1", "service-types?after=x",
	} {
		f.expect(http.StatusBadRequest, http.MethodGet, "/api/v1/"+route, "")
	}
	for _, route := range []string{"deployments/x/outputs", "deployments/x/configuration", "operations/x/events", "service-types/x"} {
		f.expect(http.StatusNotFound, http.MethodGet, "/api/v1/"+route, "")
	}
}

func TestGraphShowsTheStateOfEachNode(t *testing.T) {
	t.Parallel()
	var db *database.DB
	f := newFixture(t, func(o *Options) { db = o.Catalog })
	states := func(id string) (all []string) {
		for _, node := range fetch[wire.Deployment](f, "deployments/"+id).Nodes {
			all = append(all, strings.TrimSpace(node.Name+" "+node.State+" "+node.Message))
		}
		return all
	}
	good, bad := f.begin("good"), f.begin("bad")
	assert.Equal(t, []string{"base waiting", "app waiting"}, states("good"))
	f.step(good, store.StepStarted, "app", "Start app")
	assert.Equal(t, []string{"base done", "app running Start app"}, states("good"))
	f.finish(good)
	assert.Equal(t, []string{"base ready", "app ready"}, states("good"))
	_, err := db.Exec(t.Context(), `INSERT INTO drift (incarnation, node, instance, object, problem, detail, since) SELECT incarnation, 'app', 0, 'its process', 'missing', '', 1 FROM deployments`)
	require.NoError(t, err)
	assert.Equal(t, []string{"base ready", "app drifted its process is missing"}, states("good"))

	f.step(bad, store.StepFailed, "app", "Start app failed")
	_, err = f.store.Abort(t.Context(), bad, "it crashed")
	require.NoError(t, err)
	_, err = f.store.FinishUndo(t.Context(), bad, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"base absent", "app failed Start app failed"}, states("bad"))

	require.NoError(t, db.Close())
	down := f.Do(http.MethodGet, "/api/v1/deployments/good", "")
	assert.Equal(t, http.StatusServiceUnavailable, down.Code)
	assert.Equal(t, "5", down.Header().Get("Retry-After"))
}

func TestConfigurationIsShownWithoutSecrets(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.begin("shown")
	d, err := f.store.Deployment(t.Context(), "shown")
	require.NoError(t, err)
	body := f.Do(http.MethodPut, "/api/v1/policies/cpu", `{"config": {"limit": 80}}`).Body.Bytes()
	var stored struct {
		Body json.RawMessage `json:"policy_body"`
	}
	require.NoError(t, json.Unmarshal(body, &stored))
	require.NoError(t, f.ledger.Subscribe(t.Context(), d.Incarnation, delivery.Subscription{
		Claim: kv.Claim{Name: "shown", Owner: "o"}, Named: []string{"cpu"}, Published: map[string]json.RawMessage{"cpu": stored.Body},
	}))

	shown := fetch[wire.Configuration](f, "deployments/shown/configuration")
	assert.Equal(t, map[string]any{"name": "shown", "password": secrets.Mask}, shown.Inputs)
	require.Len(t, shown.Components, 1)
	app := shown.Components[0]
	assert.JSONEq(t, `{"size": 2, "password": "********", "login": {"users": [{"name": "a", "password": "********"}]}}`, string(app.Configuration))
	assert.Equal(t, wire.ComponentConfiguration{
		Node: "app", Name: "shown", Image: "loopwright.example/app", Replicas: 1, Configuration: app.Configuration,
		Policies: []wire.HeldPolicy{{ID: "cpu", Version: "1", Current: true}},
	}, app)
	assert.Equal(t, map[string]any{"who": "shown"}, fetch[wire.Outputs](f, "deployments/shown/outputs").Outputs)
}

func TestServiceTypesShowTheirInputs(t *testing.T) {
	t.Parallel()
	builtIn := newFixture(t)
	catalogue := httptest.NewServer(builtIn.handler)
	defer catalogue.Close()
	ids := []string{builtIn.registerType("dsl", askingBlueprint), builtIn.registerType("tosca", askingService)}
	broken := builtIn.registerType("broken", "tosca_definitions_version: none")

	for _, f := range []*fixture{builtIn, newFixture(t, func(o *Options) { o.Desk.Inventory = external.New(outbound.Endpoint{URL: catalogue.URL}) })} {
		for _, id := range ids {
			shown := fetch[wire.ServiceType](f, "service-types/"+id)
			assert.Equal(t, "It asks.", shown.Description)
			require.Len(t, shown.Inputs, 5)
			assert.Equal(t, []wire.Input{
				{Name: "size", Type: "integer", Description: "How many.", Default: 2.0, Choices: []any{1.0, 2.0}},
				{Name: "name", Type: "string", Required: true},
			}, shown.Inputs[:2])
			for _, input := range shown.Inputs[2:] {
				assert.Equal(t, wire.Input{Name: input.Name, Type: input.Type, Secret: true}, input)
			}
		}
		f.expect(http.StatusUnprocessableEntity, http.MethodGet, "/api/v1/service-types/"+broken, "")
		assert.Equal(t, ids[1], fetch[wire.ServiceTypePage](f, "service-types?limit=2").NextAfter)
		for _, query := range []string{"after=" + ids[1], "name=dsl"} {
			page := fetch[wire.ServiceTypePage](f, "service-types?"+query)
			require.Len(t, page.ServiceTypes, 1)
			assert.Equal(t, ids[0], page.ServiceTypes[0].ID)
		}
	}
}

func TestWhoAmI(t *testing.T) {
	t.Parallel()
	g := newGated(t)
	assert.Equal(t, wire.Caller{Name: "anonymous", Role: "admin"}, fetch[wire.Caller](g.fixture, "whoami"))
	assert.JSONEq(t, `{"name": "token:viewer", "role": "viewer"}`, g.as(auth.Viewer, g.router, http.MethodGet, "/api/v1/whoami", "").Body.String())
}
