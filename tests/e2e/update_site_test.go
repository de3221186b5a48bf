package e2e_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

const (
	oldSecret, newSecret = "planted-old-secret", "planted-new-secret"

	// chainBase has an app that follows a policy and is connected to a back, and a bystander.
	chainBase = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0", "plugin:relationshipplugin?version=1.1.0"]
inputs:
  name: {type: string}
  make: {type: string, default: one}
  limit: {type: integer, default: 1}
  password: {type: string, default: ` + oldSecret + `}
  token: {type: string, default: ` + oldSecret + `}
  policy_id: {type: string, default: ""}
  replicas: {type: integer, default: 1}
node_types:
  gated:
    derived_from: dcae.nodes.ContainerizedServiceComponent
    properties:
      image: {default: "test/gated:1"}
      docker_config: {default: {ports: ["8080:0"], healthcheck: {type: http, endpoint: /healthz}}}
outputs:
  back: {value: {get_attribute: [back, service_component_name]}}
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: {get_input: policy_id}}}
  bystander: {type: gated, properties: {service_component_type: bystander}}
  app:
    type: gated
    relationships:
      - {type: cloudify.relationships.depends_on, target: policy}
      - {type: dcae.relationships.component_connected_to, target: back}
    properties:
      service_component_type: app
      service_component_name_override: {concat: [{get_input: name}, -app]}
      replicas: {get_input: replicas}
      application_config: {limit: {get_input: limit}, password: {get_input: password}, back: "{{back}}"}
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {envs: {MAKE: {get_input: make}, TOKEN: {get_input: token}}}}
`
	firstChain = chainBase + `
  back: {type: gated, properties: {service_component_type: back, service_component_name_override: {concat: [{get_input: name}, -back]}}}
  old: {type: gated, properties: {service_component_type: old, service_component_name_override: {concat: [{get_input: name}, -old]}}}
`
	// secondChain replaces back, removes old and adds fresh, which starts last.
	secondChain = chainBase + `
  back: {type: gated, properties: {service_component_type: back, service_component_name_override: {concat: [{get_input: name}, -2-back]}}}
  fresh:
    type: gated
    relationships: [{type: cloudify.relationships.depends_on, target: app}]
    properties: {service_component_type: fresh, service_component_name_override: {concat: [{get_input: name}, -fresh]}}
`
)

// changeSite is one scenario's view of a server. The scenario has one deployment, whose id starts its components' names.
type changeSite struct {
	*harness.Server
	t  *testing.T
	id string
	// inventory is the server itself, unless that has an external one.
	inventory     *harness.Server
	gates         string
	first, second string
}

// newChangeSite runs the image test/gated as the probe, unless a file in gates holds it up or makes it fail.
func newChangeSite(t *testing.T, inventory *harness.Server, config string) changeSite {
	s := changeSite{t: t, gates: t.TempDir(), inventory: inventory}
	const script = `gate="$1/$HOSTNAME$MAKE"; while [ -e "$gate.hold" ]; do sleep 0.05; done; [ -e "$gate.fail" ] && exit 3; exec "$2"`
	s.Server = harness.Serve(t, loopwright(t), harness.Options{Config: fmt.Sprintf(
		"process: {images: {'test/gated:*': {command: [/bin/sh, -c, %q, sh, %q, %q]}}}\ndrift: {interval: 0s}\n%s\n",
		script, s.gates, programs.Path(t, "./tests/testbed/probeapp"), config)})
	if inventory == nil {
		s.inventory = s.Server
	}
	s.first, s.second = s.inventory.RegisterType(firstChain), s.inventory.RegisterType(secondChain)
	return s
}

// together runs scenarios all at once, since they mostly wait.
func (s changeSite) together(all map[string]func(changeSite)) {
	var running sync.WaitGroup
	for id, scenario := range all {
		running.Go(func() {
			s.t.Run(id, func(t *testing.T) {
				own := s.named(id)
				own.Server, own.inventory, own.t = s.For(t), s.inventory.For(t), t
				scenario(own)
			})
		})
	}
	running.Wait()
}

func (s changeSite) named(id string) changeSite {
	s.id = id
	return s
}

// gate takes the end of a component's name, its make if it has one, and ".hold" or ".fail".
func (s changeSite) gate(name string) (open func()) {
	file := filepath.Join(s.gates, s.id+"-"+name)
	require.NoError(s.t, os.WriteFile(file, nil, 0o600))
	return func() { require.NoError(s.t, os.Remove(file)) }
}

func (s changeSite) beginInstall() harness.Operation {
	return s.Install(s.id, s.first, harness.Inputs{"name": s.id})
}

// install returns the pids.
func (s changeSite) install() map[string][]int {
	s.Succeeds(s.beginInstall())
	return s.pids()
}

func (s changeSite) post(route string, body any) harness.Reply {
	return harness.Do(s.t, http.MethodPost, s.URL("/api/v1"+route), harness.JSON(s.t, body))
}

func (s changeSite) ask(verb string, body any) harness.Reply {
	return s.post("/deployments/"+s.id+"/"+verb, body)
}

func (s changeSite) accepted(reply harness.Reply) (o harness.Operation) {
	s.t.Helper()
	accepted := harness.Decode[wire.Accepted](s.t, reply, http.StatusAccepted).Operation
	o.OperationType, o.Links.Status = accepted.Kind, s.URL("/dcae-deployments/"+s.id+"/operation/"+accepted.ID)
	return o
}

func (s changeSite) update(u wire.Update) harness.Operation {
	s.t.Helper()
	return s.accepted(s.ask("update", u))
}

func (s changeSite) steer(o harness.Operation, verb string) harness.Reply {
	return s.post("/operations/"+o.ID()+"/"+verb, struct{}{})
}

func (s changeSite) preview(verb string, body any) (wire.Difference, map[string]string) {
	s.t.Helper()
	reply := s.ask(verb+"/preview", body)
	assert.NotContains(s.t, reply.Body, "planted")
	difference, actions := harness.Decode[wire.Difference](s.t, reply, http.StatusOK), map[string]string{}
	for _, n := range difference.Nodes {
		if n.Restarts {
			n.Action += ", restart"
		}
		if n.Action != "keep" {
			actions[n.Node] = n.Action
		}
	}
	return difference, actions
}

func (s changeSite) deployment() wire.Deployment {
	return harness.Get[wire.Deployment](s.t, s.URL("/api/v1/deployments/"+s.id))
}

func (s changeSite) detail(o harness.Operation) wire.OperationDetail {
	return harness.Get[wire.OperationDetail](s.t, s.URL("/api/v1/operations/"+o.ID()))
}

func (s changeSite) nodeStates(o harness.Operation) map[string]string {
	states := map[string]string{}
	for _, n := range s.detail(o).Nodes {
		states[n.Node] = n.State
	}
	return states
}

// revisions returns their statuses, oldest first.
func (s changeSite) revisions() (statuses []string) {
	reply := harness.Do(s.t, http.MethodGet, s.URL("/api/v1/deployments/"+s.id+"/revisions"), "")
	assert.NotContains(s.t, reply.Body, "planted")
	for _, r := range slices.Backward(harness.Decode[wire.RevisionPage](s.t, reply, http.StatusOK).Revisions) {
		statuses = append(statuses, r.Status)
	}
	return statuses
}

// pids are by what follows the id in a component's name. The bystander's name is generated, so the record is asked for it.
func (s changeSite) pids() map[string][]int {
	pids, bystander := map[string][]int{}, s.component("bystander").Name
	for _, p := range s.Processes() {
		if name, own := strings.CutPrefix(p.Env["HOSTNAME"], s.id+"-"); own {
			pids[name] = append(pids[name], p.PID)
		} else if name == bystander {
			pids["bystander"] = append(pids["bystander"], p.PID)
		}
	}
	return pids
}

// runs requires that just these components run, and returns those whose pids are as before.
func (s changeSite) runs(before map[string][]int, names ...string) (untouched []string) {
	s.t.Helper()
	now := s.pids()
	require.ElementsMatch(s.t, names, slices.Collect(maps.Keys(now)))
	maps.DeleteFunc(now, func(name string, pids []int) bool { return !slices.Equal(pids, before[name]) })
	return slices.Sorted(maps.Keys(now))
}

func (s changeSite) component(node string) wire.Component {
	s.t.Helper()
	all := s.deployment().Components
	at := slices.IndexFunc(all, func(c wire.Component) bool { return c.Node == node })
	require.GreaterOrEqual(s.t, at, 0, "no component of node %s", node)
	return all[at]
}

func (s changeSite) appEnv() map[string]string {
	return harness.Get[map[string]string](s.t, "http://"+s.component("app").Addresses[0]+"/env")
}

type appConfig struct {
	Limit    int
	Password string
	Back     []string
}

func (s changeSite) appConfig() appConfig {
	return harness.Get[appConfig](s.t, "http://"+s.CBS+"/service_component/"+s.id+"-app")
}

// standsAt requires that the record, Inventory, config binding and a drift check agree on a revision.
func (s changeSite) standsAt(revision int, typeID string) {
	s.t.Helper()
	d := s.deployment()
	assert.Equal(s.t, []any{"installed", "ok", revision, typeID}, []any{d.State, d.Health, d.Revision, d.ServiceTypeID})
	assert.Contains(s.t, harness.Do(s.t, http.MethodGet, s.inventory.URL("/dcae-services/"+s.id), "").Body, typeID)
	back := s.component("back")
	assert.Equal(s.t, back.Name, d.Outputs["back"])
	assert.Equal(s.t, back.Addresses[:1], s.appConfig().Back)
	assert.Empty(s.t, s.drift())
}

func (s changeSite) drift() (found []wire.Drift) {
	harness.Until(s.t, "a drift check has an answer from every system", func() bool {
		found = harness.Decode[wire.DriftReport](s.t, s.ask("drift/check", struct{}{}), http.StatusOK).Drift
		return !slices.ContainsFunc(found, func(d wire.Drift) bool { return d.Problem == "unknown" })
	})
	return found
}

// checkHistory replays an operation's workflow, and looks for secrets in it and in what is shown of the operation.
func (s changeSite) checkHistory(scenario string, o harness.Operation) {
	s.t.Helper()
	detail := s.detail(o)
	assert.NotContains(s.t, harness.JSON(s.t, detail), "planted")
	history := harness.History(s.t, s.DialTemporal(), s.id+":"+detail.Operation.Kind+":"+o.ID(), "")
	harness.CheckHistory(s.t, scenario, history, oldSecret, newSecret, "tosca_definitions_version")
}

// leavesNothing uninstalls what the scenarios have left.
func (s changeSite) leavesNothing() {
	var uninstalls []harness.Operation
	var names []string
	for _, d := range harness.Get[wire.DeploymentPage](s.t, s.URL("/api/v1/deployments")).Deployments {
		uninstalls = append(uninstalls, s.Uninstall(d.ID))
		for _, end := range []string{"app", "back", "2-back", "old", "fresh"} {
			names = append(names, d.ID+"-"+end)
		}
	}
	for _, uninstall := range uninstalls {
		s.Succeeds(uninstall)
	}
	requireNothingLeft(s.t, s.Server, s.inventory, names...)
	assert.NotContains(s.t, s.Output(), "planted")
}
