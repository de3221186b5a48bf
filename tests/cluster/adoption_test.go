package cluster_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/cloudifytest"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
)

// The policy "last" is fetched after all else has been marked, so the engine decides whether an adoption gets through.
const legacyBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0", "plugin:dmaap?version=1.5.1"]
inputs:
  threshold: {type: integer}
  mode: {type: string, default: quiet}
  db_password: {type: string}
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: loop.Config_MS_limit}}
  alarms: {type: dcaegen2.nodes.Topic, properties: {topic_name: alarms}}
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships:
      - {type: cloudify.relationships.depends_on, target: policy}
      - {type: dcaegen2.relationships.publish_events, target: alarms}
    properties:
      service_component_type: app
      image: localhost/probeapp:1
      replicas: 2
      log_info: {log_directory: /logs}
      application_config: {threshold: {get_input: threshold}, password: {get_input: db_password}, out: "<<alarms>>"}
      streams_publishes: [{name: alarms, type: message_router, location: san-francisco, client_role: writer}]
      docker_config:
        ports: ["8080:0"]
        envs: {MODE: {get_input: mode}}
        healthcheck: {type: http, endpoint: /healthz, interval: 1s, timeout: 10s}
        policy: {trigger_type: docker, script_path: /app}
  last:
    type: dcae.nodes.policy
    properties: {policy_id: loop.Config_MS_last, policy_required: true}
    relationships: [{type: cloudify.relationships.depends_on, target: app}]
`

const (
	legacyName     = "s0123456789abcdef0123456789abcdef-app"
	legacyPassword = "pl4in-as-Cloudify-left-it"
	limitPolicy    = "loop.Config_MS_limit"
	lastPolicy     = "loop.Config_MS_last"
)

// legacySite has the deployment "loop" as Cloudify and the deployment handler leave one.
type legacySite struct {
	loop
	bus   *dmaaptest.Bus
	order wire.Adopt
}

func newLegacySite(t *testing.T) *legacySite {
	bus := dmaaptest.Start(t)
	s := &legacySite{loop: loop{newSite(t, "legacy", dmaaptest.Config(bus.Address)), "loop"}, bus: bus}
	s.cluster.LoadImage(t, addOnImage, "./drivers/runtime/kubernetes/testdata/addon")
	s.kubectl("create", "configmap", "filebeat-conf", "--from-literal=filebeat.yml=settings")
	s.order = wire.Adopt{ID: "loop", ServiceTypeID: s.RegisterType(legacyBlueprint), Inputs: harness.Inputs{"threshold": 5, "db_password": legacyPassword}}
	cloudifytest.Install(t, s.cluster, cloudifytest.Component{
		Namespace: s.namespace, Deployment: "loop", Node: "app", Name: legacyName, Image: probeImage,
		Replicas: 1, Port: 8080, Env: map[string]string{"MODE": "quiet"}, HealthPath: "/healthz", AddOnImage: addOnImage, LogDirectory: "/logs",
	})

	login := []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(dmaaptest.Username+":"+dmaaptest.Password))}
	harness.Do(t, http.MethodPost, bus.URL+"/topics", `{"topicName": "alarms", "topicDescription": "by Cloudify", "owner": "dcae"}`, login...)
	client := harness.Decode[dmaaptest.Client](t, harness.Do(t, http.MethodPost, bus.URL+"/mr_clients", harness.JSON(t, dmaaptest.Client{
		FQTN: dmaaptest.Namespace + "alarms", Location: dmaaptest.Central, Role: "writer", Actions: []string{"view", "pub"},
	}), login...), http.StatusOK)

	s.engine.Put(limitPolicy, harness.Limit(1))
	for key, value := range map[string]string{
		"":       `{"threshold": 7, "password": "` + legacyPassword + `", "out": "<<alarms>>"}`,
		":dmaap": fmt.Sprintf(`{"alarms": {"topic_url": %q, "client_id": %q, "client_role": "writer", "location": %q}}`, client.TopicURL, client.ID, client.Location),
		":policies/items/" + limitPolicy: `{"policyName": "` + limitPolicy + `.1.xml", "policyVersion": "1", "config": ` + harness.Limit(1) + `, "type": "JSON", "property": null,
			"policyConfigMessage": "Config Retrieved! ", "policyConfigStatus": "CONFIG_RETRIEVED", "matchingConditions": {"ONAPName": "DCAE"}}`,
		":policies/event": `{"action": "gathered", "timestamp": "2021-01-02T03:04:05.678Z", "update_id": "first", "policies_count": 1}`,
	} {
		s.consulKey(http.MethodPut, legacyName+key, value)
	}
	row := harness.Do(t, http.MethodPut, s.URL("/dcae-services/loop"), `{"typeId": "`+s.order.ServiceTypeID+`", "deploymentRef": "loop",
		"vnfId": "fw-1", "vnfType": "vFW", "vnfLocation": "east",
		"components": [{"componentId": "/components/dummy", "componentType": "dummy_component", "componentSource": "DCAEController", "shareable": 0}]}`)
	require.Equal(t, http.StatusOK, row.Status, row.Body)
	return s
}

// end waits for an operation, checks its history, and returns its cause.
func (s *legacySite) end(begun wire.Accepted, scenario string) string {
	s.t.Helper()
	o, cause := begun.Operation, s.outcome(begun).Operation.Cause
	history := harness.History(s.t, s.DialTemporal(), o.DeploymentID+":"+o.Kind+":"+o.ID, "")
	harness.CheckHistory(s.t, scenario, history, legacyPassword, probeImage, "threshold")
	return cause
}

func (s *legacySite) preview(order wire.Adopt) wire.AdoptionPreview {
	s.t.Helper()
	return harness.Decode[wire.AdoptionPreview](s.t, s.post("adoptions/preview", order), http.StatusOK)
}

// outside is all that is outside Loopwright, marks included.
func (s *legacySite) outside() []any {
	type key struct {
		Key, Value string
		Flags      uint64
	}
	type row struct {
		VNFID      string
		Components []struct{ ComponentID string }
	}
	return []any{
		s.pods("app"), s.bus.Contents(), harness.Get[[]key](s.t, "http://"+s.consul+"/v1/kv/?recurse"), harness.Get[row](s.t, s.URL("/dcae-services/loop")),
		s.cluster.Kubectl(s.t, "--namespace", s.namespace, "get", "deployments,services", "--selector", "cfydeployment", "--output", "jsonpath={.items[*].metadata.labels}"),
	}
}

func (s *legacySite) requireServed(threshold int) {
	s.t.Helper()
	config := harness.Get[struct {
		Threshold int
		Password  string
		Out       map[string]string
	}](s.t, "http://"+s.CBS+"/service_component/"+legacyName)
	assert.Equal(s.t, threshold, config.Threshold)
	assert.Equal(s.t, legacyPassword, config.Password)
	assert.Equal(s.t, s.bus.Topic(dmaaptest.Namespace + "alarms").Clients[0].ID, config.Out["client_id"])
}

func TestAdoption(t *testing.T) {
	t.Parallel()
	s := newLegacySite(t)
	found, pods := s.outside(), s.pods("app")
	app := harness.Follower{T: t, Name: legacyName, Consul: s.consul, Replicas: []string{pods[0].address}}
	checkPreviews(t, s)

	// An adoption that fails, or is overtaken by an uninstall, leaves all as it was.
	assert.Contains(t, s.end(s.begin("adoptions", s.order), "adopt-failure"), "there is no policy "+lastPolicy)
	require.Equal(t, found, s.outside())
	s.engine.Put(lastPolicy, harness.Limit(1))
	s.engine.SetFailing(lastPolicy, true)
	asked, held := s.engine.Lookups(lastPolicy), s.begin("adoptions", s.order)
	harness.Until(t, "all is marked", func() bool { return s.engine.Lookups(lastPolicy) > asked })
	s.Succeeds(s.Uninstall("loop"))
	assert.NotEmpty(t, s.end(held, ""))
	require.Equal(t, found, s.outside())
	s.engine.SetFailing(lastPolicy, false)

	require.Empty(t, s.end(s.begin("adoptions", s.order), "adopt-success"))
	component := s.Deployment("loop").Components[0]
	assert.Equal(t, legacyName, component.Name)
	assert.NotEmpty(t, component.Addresses)
	s.requireServed(7)
	assert.Equal(t, []string{"Key " + legacyName + " edited"}, s.drift(), "only what the preview announced")
	assert.Contains(t, s.preview(s.order).Problems[0], "Loopwright has a deployment loop already")

	s.AwaitIdle()
	assert.Equal(t, "first", app.Event().UpdateID, "a policy that is current is not written again")
	s.engine.Publish(limitPolicy, harness.Limit(2))
	require.Equal(t, http.StatusAccepted, s.post("policy-delivery/catch-up", struct{}{}).Status)
	app.Await(harness.Limits{limitPolicy: 2})
	assert.Equal(t, [][]int{{2}}, app.Told(0))

	require.Empty(t, s.end(s.update(harness.Inputs{"threshold": 9}), ""))
	s.requireServed(9)
	assert.NotContains(t, app.Keys("")[""], legacyPassword)
	assert.Empty(t, s.drift())

	disown := s.begin("deployments/loop/disown", struct{}{})
	s.Kill()
	s.Start()
	require.Empty(t, s.end(disown, "disown-success"))
	assert.Equal(t, http.StatusNotFound, harness.Do(t, http.MethodGet, s.URL("/api/v1/deployments/loop"), "").Status)
	assert.JSONEq(t, `{"threshold": 9, "password": "`+legacyPassword+`", "out": "<<alarms>>"}`, app.Keys("")[""])
	given := s.outside()
	given[2] = found[2] // the keys have other values by now; the next adoption would refuse a mark on them
	require.Equal(t, found, given)

	// A policy that changed in between arrives.
	s.engine.Put(limitPolicy, harness.Limit(3))
	s.order.Inputs["threshold"] = 9
	require.Empty(t, s.end(s.begin("adoptions", s.order), ""))
	app.Await(harness.Limits{limitPolicy: 3})
	s.heal()
	require.Equal(t, pods, s.pods("app"))

	require.Empty(t, s.end(s.update(harness.Inputs{"mode": "loud"}), ""))
	assert.Equal(t, "loud", s.mode())
	require.Empty(t, s.end(s.begin(s.route("update"), wire.Update{Nodes: map[string]wire.Override{"app": {Replicas: 2}}}), ""))
	assert.Len(t, s.pods("app"), 2, "the blueprint's own number can be reached")
	assert.Empty(t, s.drift())
	s.Succeeds(s.Uninstall("loop"))
	s.kubectl("delete", "configmap/filebeat-conf") // which all components share, and so has stayed
	s.requireEmpty()
	assert.Equal(t, []string{"topic " + dmaaptest.Namespace + "alarms"}, s.bus.Contents())
}

func checkPreviews(t *testing.T, s *legacySite) {
	preview := s.preview(s.order)
	require.True(t, preview.Adoptable, preview.Problems)
	app := preview.Nodes[slices.IndexFunc(preview.Nodes, func(n wire.AdoptedNode) bool { return n.Node == "app" })]
	assert.Equal(t, []string{legacyName}, app.Components)
	assert.Len(t, app.Objects, 2)
	assert.Len(t, app.Keys, 4)
	differences := strings.Join(app.Differences, "\n")
	assert.Contains(t, differences, "its configuration is not the blueprint's at .threshold;")
	assert.Contains(t, differences, "secrets in clear")
	assert.Contains(t, differences, "its number of replicas is 1, not the blueprint's 2; that is kept as an override")
	assert.Contains(t, differences, "container filebeat is in the cluster, but not among the add-ons")
	assert.NotContains(t, harness.JSON(t, preview), legacyPassword)

	temporal := s.DialTemporal()
	harness.Until(t, "the survey is listed", func() bool {
		listed, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowType = 'survey'"})
		require.NoError(t, err)
		for _, survey := range listed.GetExecutions() {
			harness.CheckHistory(t, "survey", harness.History(t, temporal, survey.GetExecution().GetWorkflowId(), ""), legacyPassword, probeImage)
		}
		return len(listed.GetExecutions()) > 0
	})

	other := s.order
	other.ID = "elsewhere"
	refusal := s.post("adoptions", other)
	assert.Equal(t, http.StatusConflict, refusal.Status)
	assert.Contains(t, refusal.Body, "nothing on Kubernetes has the label cfydeployment=elsewhere")

	other = s.order
	other.ServiceTypeID = s.RegisterType(strings.NewReplacer("  app:\n", "  renamed:\n", "target: app", "target: renamed", "{topic_name: alarms}", "{}").Replace(legacyBlueprint))
	assert.Equal(t, []string{
		"node alarms, of type dcaegen2.nodes.Topic, cannot be adopted: Cloudify made up its name; write that name into the blueprint",
		"component " + legacyName + " was made for node app, which the blueprint does not run in that cluster: give the blueprint and inputs that it was installed from",
		"node renamed has no component: nothing of loop has the label cfynode=renamed",
	}, s.preview(other).Problems)
}
