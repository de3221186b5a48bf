package activities

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const compared = `
tosca_definitions_version: cloudify_dsl_1_3
imports:
  - https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml
  - plugin:k8splugin?version=3.4.2
  - plugin:dcaepolicyplugin?version=2.4.0
  - plugin:relationshipplugin?version=1.1.0
  - plugin:pgaas?version=1.3.0
  - plugin:dmaap?version=1.5.0
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: cpu}}
  db: {type: dcae.nodes.pgaas.database, properties: {name: events, writerfqdn: pg.example.org}}
  topic: {type: ccsdk.nodes.Topic, properties: {topic_name: alarms}}
  host: {type: cloudify.nodes.Compute, properties: {cloud: lab, template: small, scaling: {max: 3}}, instances: {deploy: 1}}
  tool:
    type: cloudify.nodes.SoftwareComponent
    relationships: [{type: cloudify.relationships.contained_in, target: host}]
    interfaces: {cloudify.interfaces.lifecycle: {create: {implementation: script.script_runner.tasks.run, inputs: {script: "true"}}}}
  back:
    type: dcae.nodes.ContainerizedServiceComponent
    properties: {service_component_type: back, image: "back:1", replicas: 1}
    instances: {deploy: 2}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships:
      - {type: cloudify.relationships.depends_on, target: policy}
      - {type: dcae.relationships.component_connected_to, target: back}
    properties:
      service_component_type: app
      image: "app:1"
      application_config: {limit: 1}
      docker_config: {envs: {KEY: {get_secret: key}, LOGIN: {get_attribute: [db, user]}}}
  side:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: cloudify.relationships.depends_on, target: back}]
    properties: {service_component_type: side, image: "side:1", docker_config: {ports: ["80:30080"]}}
`

func planOf(t *testing.T, source string) []plan.Node {
	loaded, _, err := blueprint.Parse("test.yaml", []byte(source))
	require.NoError(t, err)
	planned, _, err := loaded.Plan(nil)
	require.NoError(t, err)
	return planned.Nodes
}

// verdictsOf has a word for each thing that is said of a node, and leaves out those that stay as they are.
func verdictsOf(t *testing.T, d store.Deployment, stored, wanted []plan.Node) map[string]string {
	verdicts, findings := NewPlanner("", Site{}).Compare(d, stored, wanted)
	require.Empty(t, findings.Problems)
	said := map[string]string{}
	for _, v := range verdicts {
		all := []string{string(v.Action)}
		for i, holds := range []bool{v.Early, v.Apply && v.Action == store.Modify, v.Restarts, v.Destroys} {
			if holds {
				all = append(all, []string{"early", "apply", "restarts", "destroys"}[i])
			}
		}
		words := strings.Join(all, " ")
		if v.From != v.To && v.Action != store.Add && v.Action != store.Remove {
			words += fmt.Sprint(" to ", v.To)
		}
		if words != "keep" {
			said[v.Node] = words
		}
	}
	return said
}

func TestCompareTouchesOnlyWhatAChangeReaches(t *testing.T) {
	type want = map[string]string
	stored := planOf(t, compared)
	for name, c := range map[string]struct {
		edits []string
		want  want
	}{
		"nothing":        {nil, want{}},
		"configuration":  {[]string{"limit: 1", "limit: 2"}, want{"app": "modify"}},
		"policy":         {[]string{"policy_id: cpu", "policy_id: disk"}, want{"policy": "modify", "app": "modify"}},
		"replicas":       {[]string{"replicas: 1", "replicas: 2"}, want{"back": "modify apply"}},
		"image":          {[]string{"back:1", "back:2"}, want{"back": "modify apply restarts"}},
		"another secret": {[]string{"get_secret: key", "get_secret: other"}, want{"app": "modify apply restarts"}},
		"instances":      {[]string{"deploy: 2", "deploy: 3"}, want{"back": "keep to 3", "app": "modify"}},
		"component name": {[]string{"type: back", "type: rear"}, want{"back": "replace restarts", "app": "modify"}},
		"database":       {[]string{"name: events", "name: facts"}, want{"db": "replace destroys", "app": "modify apply restarts"}},
		"scaling limits": {[]string{"max: 3", "max: 4"}, want{"host": "modify"}},
		"fewer machines": {[]string{"deploy: 1", "deploy: 0"}, want{"host": "keep destroys to 0", "tool": "keep destroys to 0"}},
		"machine":        {[]string{"template: small", "template: large"}, want{"host": "replace destroys", "tool": "replace destroys"}},
		"script":         {[]string{`"true"`, `"false"`}, want{"tool": "replace destroys"}},
		"a node whose host is replaced goes first": {
			[]string{"template: small", "template: large", "  tool:", "  kit:"}, want{"host": "replace destroys", "tool": "remove early destroys", "kit": "add"},
		},
		"a node that only follows a replaced one goes last": {
			[]string{"type: back", "type: rear", "  side:", "  flank:", "30080", "30081"},
			want{"back": "replace restarts", "app": "modify", "side": "remove", "flank": "add"},
		},
		"a host port is freed first": {[]string{"  side:", "  flank:"}, want{"side": "remove early", "flank": "add"}},
		"a topic is freed first":     {[]string{"  topic:", "  channel:"}, want{"topic": "remove early destroys", "channel": "add"}},
		"a database is not dropped under its heir": {
			[]string{"  db:", "  store:", "[db,", "[store,"}, want{"db": "remove early destroys", "store": "add", "app": "modify apply restarts"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, verdictsOf(t, store.Deployment{}, stored, planOf(t, strings.NewReplacer(c.edits...).Replace(compared))))
		})
	}
}

func TestCompareFinishesWhatAnEarlierChangeLeft(t *testing.T) {
	stored := planOf(t, compared)
	degraded := store.Deployment{Unsettled: map[string]store.Action{"": store.Modify, "side": store.Modify, "host": store.Rebuild}}
	assert.Equal(t, map[string]string{"side": "modify apply restarts", "host": "replace destroys", "tool": "replace destroys"}, verdictsOf(t, degraded, stored, stored))
}

func TestCompareRefusesWhatCannotBeDone(t *testing.T) {
	problems := func(d store.Deployment, stored, wanted plan.Node) string {
		_, findings := NewPlanner("", Site{}).Compare(d, []plan.Node{stored}, []plan.Node{wanted})
		return strings.Join(findings.Problems, "\n")
	}
	policy := func(name string, instances int) plan.Node {
		return plan.Node{Name: name, Type: nodes.PolicyType, Instances: instances}
	}
	assert.Empty(t, problems(store.Deployment{}, policy("a", 1500), policy("b", 1500)))
	assert.Contains(t, problems(store.Deployment{}, policy("a", 1500), policy("b", 1501)), "3001 steps")

	provider := plan.Node{Name: "mux", Instances: 1, Provides: &plan.Provider{}}
	assert.Contains(t, problems(store.Deployment{}, provider, policy("a", 1)), "an update cannot remove or replace it")
	addedInVain := store.Deployment{Unsettled: map[string]store.Action{"mux": store.Rebuild}}
	assert.Empty(t, problems(addedInVain, provider, policy("a", 1)), "a heal may take back what a failed update added")
}
