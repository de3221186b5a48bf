package cluster_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

const nextImage = "localhost/probeapp:2"

const changingBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:relationshipplugin?version=1.1.0"]
inputs:
  mode: {type: string, default: quiet}
  threshold: {type: integer, default: 1}
  replicas: {type: integer, default: 1}
  check: {default: {type: http, endpoint: /healthz, interval: 1s, timeout: 10s}}
outputs:
  name: {value: {get_attribute: [app, service_component_name]}}
  threshold: {value: {get_input: threshold}}
node_templates:
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: app
      image: ` + probeImage + `
      replicas: {get_input: replicas}
      application_config: {threshold: {get_input: threshold}}
      docker_config: {ports: ["8080:0"], envs: {MODE: {get_input: mode}}, healthcheck: {get_input: check}}
`

const peerNode = `
  peer:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: dcae.relationships.component_connected_to, target: app}]
    properties:
      service_component_type: peer
      image: ` + probeImage + `
      docker_config: {ports: ["8080:0"], healthcheck: {type: http, endpoint: /healthz, interval: 1s, timeout: 10s}}
`

// changingLoop is installed from changingBlueprint. Its node app runs under name.
type changingLoop struct {
	loop
	name string
}

func (s *site) installLoop(id, source string, inputs harness.Inputs) changingLoop {
	s.t.Helper()
	s.succeeded(s.begin("deployments", wire.Install{ID: id, ServiceTypeID: s.RegisterType(source), Inputs: inputs}))
	l := changingLoop{loop: loop{s, id}}
	l.name, _ = l.outputs()["name"].(string)
	require.NotEmpty(s.t, l.name)
	return l
}

func (l changingLoop) outputs() map[string]any {
	return harness.Get[wire.Outputs](l.t, l.URL("/api/v1/"+l.route("outputs"))).Outputs
}

// threshold is read from Consul.
func (l changingLoop) threshold() int {
	l.t.Helper()
	return harness.Get[struct{ Threshold int }](l.t, "http://"+l.consul+"/v1/kv/"+l.name+"?raw").Threshold
}

// preview says of each node what would be done to it.
func (l changingLoop) preview(route string, body any) map[string]string {
	l.t.Helper()
	actions := map[string]string{}
	for _, n := range harness.Decode[wire.Difference](l.t, l.post(l.route(route+"/preview"), body), http.StatusOK).Nodes {
		if actions[n.Node] = n.Action; n.Restarts {
			actions[n.Node] += " and restart"
		}
	}
	return actions
}

// hold begins an update whose new pod is not ready until it has the file /tmp/open, and returns once that pod runs.
func (l changingLoop) hold() (update wire.Accepted, held pod) {
	old := l.onlyPod()
	update = l.update(harness.Inputs{
		"mode": "loud", "threshold": 2, "check": map[string]string{"type": "script", "script": "test -e /tmp/open", "interval": "1s", "timeout": "10s"},
	})
	harness.Until(l.t, "a new pod runs", func() bool {
		pods := slices.DeleteFunc(l.pods("app"), func(p pod) bool { return p == old || !p.running })
		if len(pods) > 0 {
			held = pods[0]
		}
		return len(pods) > 0
	})
	require.Equal(l.t, 2, l.threshold())
	return update, held
}

func (l changingLoop) uninstall() { l.Succeeds(l.Uninstall(l.id)) }

func TestDayTwo(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "operations: {start_grace: 1s, visibility_lag: 0s}\ndrift: {interval: 0s}")
	s.cluster.LoadImage(t, nextImage, "./tests/testbed/probeapp")
	t.Run("side by side", func(t *testing.T) {
		for name, story := range map[string]func(*site){
			"update": updateTouchesOnlyWhatChanged, "rollback": failedUpdateAndRollback, "cancel": cancelledUpdateTurnsBack,
			"drift": driftIsFoundAndHealed, "retry": stuckCleanupIsRetried, "abandon": abandonedObjectsAreAudited,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				story(s.with(t))
			})
		}
	})
	s.requireEmpty()
	assert.Empty(t, s.audit(wire.AuditRequest{}, ""))
}

func updateTouchesOnlyWhatChanged(s *site) {
	t, l := s.t, s.installLoop("update", changingBlueprint+peerNode, nil)
	components, app, peer := l.Deployment(l.id).Components, l.onlyPod(), l.pods("peer")

	configuration := wire.Update{Inputs: harness.Inputs{"threshold": 2}}
	assert.Equal(t, map[string]string{"app": "modify", "peer": "keep"}, l.preview("update", configuration))
	assert.Equal(t, 1, l.threshold(), "a preview changes nothing")
	l.succeeded(l.update(configuration.Inputs))
	assert.Equal(t, 2, l.threshold())
	assert.Equal(t, map[string]any{"name": l.name, "threshold": 2.0}, l.outputs())
	assert.Equal(t, app, l.onlyPod())
	assert.EqualValues(t, 1, l.deployment(l.name).Generation)

	environment := wire.Update{Inputs: harness.Inputs{"mode": "loud"}}
	assert.Equal(t, map[string]string{"app": "modify and restart", "peer": "keep"}, l.preview("update", environment))
	update := l.update(environment.Inputs)
	stream := harness.Do(t, http.MethodGet, update.Links.Events, "", "Accept", "text/event-stream").Body
	assert.Regexp(t, `(?s)"node":"app","message":"Bring app up to date".*0 of 1 replicas ready.*event: end\ndata: [^\n]*"status":"succeeded"`, stream)
	for _, event := range l.succeeded(update).Events {
		assert.NotEqual(t, "peer", event.Node, event.Message)
	}
	assert.Equal(t, "loud", l.mode())

	app = l.onlyPod()
	scale := wire.Update{Nodes: map[string]wire.Override{"app": {Replicas: 2}}}
	assert.Equal(t, map[string]string{"app": "modify", "peer": "keep"}, l.preview("update", scale))
	l.succeeded(l.begin(l.route("update"), scale))
	assert.EqualValues(t, 2, l.deployment(l.name).Status.AvailableReplicas)
	assert.Contains(t, l.pods("app"), app)

	assert.Equal(t, peer, l.pods("peer"))
	assert.Equal(t, components, l.Deployment(l.id).Components, "names and addresses stay")
	assert.Empty(t, l.drift())
	l.uninstall()
}

func failedUpdateAndRollback(s *site) {
	t, l := s.t, s.installLoop("rollback", changingBlueprint, nil)
	change := func(image string, threshold int) wire.Accepted {
		return l.begin(l.route("update"), wire.Update{Inputs: harness.Inputs{"threshold": threshold}, Nodes: map[string]wire.Override{"app": {Image: image}}})
	}
	l.succeeded(change(nextImage, 2))
	second := l.onlyPod()
	assert.Equal(t, nextImage, second.image)

	assert.Contains(t, l.failed(change("localhost/missing:1", 3)), "cannot pull image localhost/missing:1")
	assert.Equal(t, second, l.onlyPod(), "the pod that worked was never stopped")
	assert.Equal(t, 2, l.threshold())
	assert.Equal(t, []string{"3 failed", "2 current", "1 superseded"}, l.revisions())
	assert.Empty(t, l.drift())

	assert.Equal(t, map[string]string{"app": "modify and restart"}, l.preview("rollback", wire.Rollback{}))
	l.succeeded(l.begin(l.route("rollback"), wire.Rollback{}))
	assert.Equal(t, probeImage, l.onlyPod().image)
	assert.Equal(t, 1, l.threshold())
	assert.Equal(t, "4 current", l.revisions()[0])
	l.uninstall()
}

func cancelledUpdateTurnsBack(s *site) {
	t, l := s.t, s.installLoop("cancel", changingBlueprint, nil)
	before := l.onlyPod()
	update, _ := l.hold()
	l.begin("operations/"+update.Operation.ID+"/cancel", struct{}{})
	assert.Contains(t, l.failed(update), "cancelled by")
	assert.Equal(t, before, l.onlyPod())
	assert.Equal(t, 1, l.threshold())
	assert.Equal(t, []string{"2 failed", "1 current"}, l.revisions())
	assert.Empty(t, l.drift())
	l.uninstall()
}

func TestUpdateOutlivesItsWorker(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	l := s.installLoop("loop", changingBlueprint, nil)
	update, held := l.hold()
	s.Kill()
	s.kubectl("exec", held.name, "--", "touch", "/tmp/open")
	s.Start()

	l.succeeded(update)
	assert.Equal(t, held, l.onlyPod(), "the rollout was carried on, not repeated")
	assert.Equal(t, "loud", l.mode())
	assert.EqualValues(t, 2, l.deployment(l.name).Generation)
	assert.Equal(t, []string{"2 current", "1 superseded"}, l.revisions())
	assert.Len(t, l.Deployment(l.id).Operations, 2)
	assert.Empty(t, l.drift())
	l.uninstall()
	s.requireEmpty()
}
