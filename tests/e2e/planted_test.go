package e2e_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
)

const (
	plantedInput   = "inPut/s3cret+7c1&x"
	plantedNested  = "nested-s3cret-55e"
	plantedDefault = "default-s3cret-90b"
	plantedCloud   = "cloud/s3cret+41d"
	// plantedNote goes the same ways as the secrets, but is none. Where it is found, they would be too.
	plantedNote = "plain-note-3fa"
)

const plantedBlueprint = dmaapPreamble + `
inputs:
  name: {type: string}
  image: {type: string, default: "test/probe:1"}
  note: {type: string, default: ""}
  db_password: {type: string}
  credentials: {}
  api_token: {type: string, default: ` + plantedDefault + `}
node_templates:
  feed: {type: dcae.nodes.Feed, properties: {feed_name: {get_input: name}}}
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships: [{type: dcae.relationships.subscribe_to_files, target: feed}]
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: {get_input: image}
      application_config: {feed: <<feed>>, password: {get_input: db_password}, credentials: {get_input: credentials}, api: {get_input: api_token}}
      streams_subscribes:
        - {name: feed, location: edge-1, delivery_url: {concat: ["https://x/", {get_input: note}]}, username: {get_input: db_password}}
      docker_config:
        ports: ["8080:0"]
        healthcheck: {type: http, endpoint: /healthz, interval: 1s}
        envs: {A: {get_input: db_password}, B: {get_input: [credentials, key]}, C: {get_input: api_token}, NOTE: {get_input: note}}
outputs:
  config: {value: {get_attribute: [app, application_config]}}
  feed: {value: {get_attribute: [app, feed]}}
  url: {value: {concat: ["db://me:", {get_input: db_password}, "@", {get_input: note}]}}
`

const plantedMachine = `
tosca_definitions_version: cloudify_dsl_1_3
imports: [https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml]
node_templates:
  host: {type: cloudify.nodes.Compute, properties: {cloud: lab, template: small}}
`

const plantedSite = `
    test/blab:*: {command: [/bin/sh, -c, 'echo "$NOTE $A $B $C $CBS_TOKEN $(printf "me:%%s" "$A" | base64)"; exit 1']}
telemetry: {log_level: debug}
config_binding: {require_token: true}
operations: {start_grace: 1s, attempts: 1}
clouds:
  lab:
    driver: openstack
    openstack: {auth_url: %q, project: p, username: u, password: %q}
    templates: {small: {image: i, hardware: h, attempts: 1, ssh: {user: u, password: %[2]q}}}
`

// echo refuses a request, and quotes it.
func echo(w http.ResponseWriter, r *http.Request) (body string) {
	content, _ := io.ReadAll(r.Body)
	http.Error(w, string(content), http.StatusBadRequest)
	return string(content)
}

func TestPlantedSecretsAreFoundNowhere(t *testing.T) {
	t.Parallel()
	cloud := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { echo(w, r) }))
	t.Cleanup(cloud.Close)
	bus := harness.NewProxy(t, dmaaptest.Start(t).Address)
	s := serve(t, fmt.Sprintf(plantedSite, cloud.URL+"/v3", plantedCloud)+dmaaptest.Config(bus.Address))
	typeID, machineTypeID := s.RegisterType(plantedBlueprint), s.RegisterType(plantedMachine)
	inputs := func(name string, image any) harness.Inputs {
		return harness.Inputs{"name": name, "image": image, "note": plantedNote, "db_password": plantedInput, "credentials": map[string]any{"key": plantedNested, "pin": 4711}}
	}

	good, crashed, machine := s.Install("good", typeID, inputs("good", "test/probe:1")), s.Install("crashed", typeID, inputs("crashed", "test/blab:1")), s.Install("machine", machineTypeID, nil)
	// By a detour, a secret gets into the name of an image, which the failure quotes.
	misused := s.Install("misused", typeID, inputs("misused", map[string]any{"concat": []any{
		plantedNote + "-", map[string]any{"get_attribute": []string{"app", "application_config", "password"}},
	}}))
	s.Succeeds(good)
	assert.Contains(t, s.Fails(misused), plantedNote+"-********")
	assert.Contains(t, s.Fails(crashed), "exit status 1")
	assert.Contains(t, s.Fails(machine), "400")

	refusedRequests := make(chan string, 100)
	bus.Set(func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "dr_subs") {
			refusedRequests <- echo(w, r)
		} else {
			forward(w)
		}
	})
	refused := s.Install("refused", typeID, inputs("refused", "test/probe:1"))
	assert.Contains(t, s.Fails(refused), "400")
	require.NotEmpty(t, refusedRequests)
	refusedPassword := regexp.MustCompile(`"userpwd":"(\w+)"`).FindStringSubmatch(<-refusedRequests)
	require.NotNil(t, refusedPassword)

	env := s.Processes()[0].Env
	assert.Equal(t, []string{plantedInput, plantedNested, plantedDefault}, []string{env["A"], env["B"], env["C"]})
	type config struct {
		Password, API string
		Credentials   map[string]any
		Feed          struct{ Password string }
	}
	served := harness.Get[struct{ Config config }](t, env["CBS_CONFIG_URL"]).Config
	require.NotEmpty(t, served.Feed.Password)
	assert.Equal(t, config{plantedInput, plantedDefault, map[string]any{"key": plantedNested, "pin": 4711.0}, served.Feed}, served)
	assert.Equal(t, http.StatusUnauthorized, configStatus(t, s, "good"))

	deployments := []string{"good", "crashed", "machine", "misused", "refused"}
	operations := []string{good.ID(), crashed.ID(), machine.ID(), misused.ID(), refused.ID()}
	places := everyReply(t, s, map[string][]string{
		"id": slices.Concat(deployments, operations, []string{typeID}), "deploymentId": deployments, "serviceId": deployments,
		"operationId": operations, "typeId": {typeID}, "propertyName": {"type", "location"},
	})
	places["preview"] = harness.Do(t, http.MethodPost, s.URL("/api/v1/plan"),
		harness.JSON(t, map[string]any{"service_type_id": typeID, "inputs": inputs("good", "test/probe:1")})).Body
	places["histories"], places["log"] = everyHistory(t, s), s.Output()

	for _, secret := range []string{plantedInput, plantedNested, plantedDefault, plantedCloud, served.Feed.Password, refusedPassword[1], env["CBS_TOKEN"]} {
		assert.Empty(t, placesWith(places, secret), secret)
	}
	assert.Subset(t, placesWith(places, plantedNote), []string{"histories", "log", "preview", "/api/v1/deployments/good", "/api/v1/operations/" + misused.ID()})
	assert.Equal(t, []string{plantedNote}, placesWith(map[string]string{plantedNote: base64.StdEncoding.EncodeToString([]byte("u:" + plantedNote))}, plantedNote))
	assert.Empty(t, placesWith(databaseFiles(t, s), plantedInput))
}

// everyReply calls each GET route with each value of its parameters. It leaves out blueprintTemplate, which is verbatim.
func everyReply(t *testing.T, s *harness.Server, values map[string][]string) map[string]string {
	parameter, template := regexp.MustCompile(`\{(\w+)\}`), regexp.MustCompile(`"blueprintTemplate":"(?:[^"\\]|\\.)*"`)
	replies := map[string]string{}
	var call func(route string)
	call = func(route string) {
		next := parameter.FindStringSubmatch(route)
		if next == nil {
			reply := harness.Do(t, http.MethodGet, s.URL(route), "")
			replies[route] = fmt.Sprint(reply.Header, template.ReplaceAllString(reply.Body, ""))
			return
		}
		for _, value := range slices.Concat(values[next[1]], []string{"other"}) {
			call(strings.Replace(route, next[0], value, 1))
		}
	}
	for route, methods := range harness.Get[struct{ Paths map[string]map[string]any }](t, s.URL("/openapi.json")).Paths {
		if methods["get"] != nil {
			call(route)
		}
	}
	return replies
}

// everyHistory returns the events of all workflows, in an encoding that leaves their payloads as they are.
func everyHistory(t *testing.T, s *harness.Server) string {
	temporal := s.DialTemporal()
	listed, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})
	require.NoError(t, err)
	var all []byte
	for _, info := range listed.GetExecutions() {
		run := info.GetExecution()
		for events := temporal.GetWorkflowHistory(t.Context(), run.GetWorkflowId(), run.GetRunId(), false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(t, err)
			all, err = proto.MarshalOptions{}.MarshalAppend(all, event)
			require.NoError(t, err)
		}
	}
	return string(all)
}

func databaseFiles(t *testing.T, s *harness.Server) map[string]string {
	names, err := filepath.Glob(filepath.Join(filepath.Dir(s.DataDir()), "*", "*.db*"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	files := map[string]string{}
	for _, name := range names {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		files[name] = string(content)
	}
	return files
}

// placesWith looks for a text as it is, escaped for JSON or a URL, and at each alignment within base64.
func placesWith(places map[string]string, text string) []string {
	forms := []string{text, strings.ReplaceAll(text, "&", `\u0026`), url.QueryEscape(text), url.PathEscape(text)}
	for skip := range 3 {
		rest := []byte(text[skip:])
		rest = rest[:len(rest)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString(rest), base64.URLEncoding.EncodeToString(rest))
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(places)), func(place string) bool {
		return !slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(places[place], form) })
	})
}
