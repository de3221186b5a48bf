package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/tests/harness"
)

// The grace outlasts the test, however slow the machine is.
func TestPolicyChangesInTheBuiltInStore(t *testing.T) {
	t.Parallel()
	newPolicySite(t, nil, "removal_grace: 1h").together(scenarios{
		"CLAMP, legacy":           clampEditsALegacyPolicy,
		"CLAMP, TOSCA":            clampResubmitsATOSCAPolicy,
		"policy handler":          policyHandlerPushes,
		"long poll":               longPollWakes,
		"sample TCA":              tcaAlertsDifferently,
		"burst":                   burstCollapses,
		"during install":          changeDuringInstall,
		"during uninstall":        changeDuringUninstall,
		"landing after uninstall": writeLandsAfterUninstall,
		"update":                  updateChangesThePolicy,
		"failed update":           failedUpdateBringsThePolicyBack,
		"heal":                    healBringsWipedKeysBack,
	})
}

func clampEditsALegacyPolicy(s policySite) {
	const id, target = "loop.Config_MS_tca", `"policyName": "loop.tca", "policyType": "MicroService", "pdpGroup": "default"`
	submit := func(route string, limit int) {
		s.call(http.MethodPut, "/pdp/api/"+route, harness.JSON(s.t, map[string]string{
			"policyConfigType": "MicroService", "policyName": "loop.tca", "onapName": "DCAE", "configBody": harness.Limit(limit),
		}))
		s.call(http.MethodPut, "/pdp/api/pushPolicy", "{"+target+"}")
	}
	submit("createPolicy", 1)
	app := s.follow("legacy", 1, id)
	submit("updatePolicy", 2)
	app.Await(limits{id: 2})

	for _, component := range []string{"PDP", "PAP"} {
		s.call(http.MethodDelete, "/pdp/api/deletePolicy", "{"+target+`, "deleteCondition": "ALL", "policyComponent": "`+component+`"}`)
	}
	s.AwaitPolicyState(id, "removing")
	submit("createPolicy", 3)
	app.Await(limits{id: 3})
	assert.Equal(s.t, [][]int{{2}, {3}}, app.Told(0))
}

func clampResubmitsATOSCAPolicy(s policySite) {
	const id, kind = "tosca.watch", "onap.policies.monitoring.tcagen2"
	const policies = "/policy/api/v1/policytypes/" + kind + "/versions/1.0.0/policies"
	batch := func(action string) {
		s.call(http.MethodPost, "/policy/pap/v1/pdps/deployments/batch", fmt.Sprintf(`{"groups": [{"name": "defaultGroup", "deploymentSubgroups":
			[{"pdpType": "xacml", "action": %q, "policies": [{"name": %q, "version": "1.0.0"}]}]}]}`, action, id))
	}
	create := func(limit int) {
		s.call(http.MethodPost, policies, fmt.Sprintf(`{"tosca_definitions_version": "tosca_simple_yaml_1_0_0", "topology_template": {"policies": [{%[1]q:
			{"type": %[2]q, "type_version": "1.0.0", "version": "1.0.0", "metadata": {"policy-id": %[1]q}, "properties": %[3]s}}]}}`, id, kind, harness.Limit(limit)))
	}
	create(1)
	batch("POST")
	app := s.follow("tosca", 1, id)

	for limit := 2; limit <= 3; limit++ {
		batch("DELETE")
		s.call(http.MethodDelete, policies+"/"+id+"/versions/1.0.0", "")
		create(limit)
		if limit == 2 { // the second time, the removal may never be seen
			s.AwaitPolicyState(id, "removing")
			assert.Equal(s.t, limits{id: 1}, app.Limits())
		}
		batch("POST")
		app.Await(limits{id: limit})
	}
	assert.Equal(s.t, [][]int{{2}, {3}}, app.Told(0), "it is never without its policy")
	assert.Equal(s.t, "1.0.0", s.AwaitPolicyState(id, "current").Version)
}

func policyHandlerPushes(s policySite) {
	const id = "pushed.Config_a"
	app := s.follow("pushed", 1, id)
	wanted := harness.Get[struct{ Policies map[string]any }](s.t, s.URL("/policy"))
	require.Contains(s.t, wanted.Policies, id, "a handler sends only what is asked for")
	for n := 1; n <= 2; n++ {
		s.call(http.MethodPut, "/policy", handlerUpdate(id, n))
		app.Await(limits{id: n})
	}
	s.call(http.MethodPut, "/policy", handlerUpdate(id, 1)) // a message that was overtaken
	assert.Contains(s.t, harness.Do(s.t, http.MethodGet, s.URL("/policy_latest/"+id), "").Body, id+".2.xml")

	s.call(http.MethodPut, "/policy", handlerRemoval(id))
	s.AwaitPolicyState(id, "removing")
	assert.Equal(s.t, limits{id: 2}, app.Limits())
}

// longPoll delivers the first reply of config binding that differs from the present one.
func (s policySite) longPoll(name string) <-chan harness.Reply {
	url := "http://" + s.CBS + "/service_component_all/" + name
	tag := harness.Do(s.t, http.MethodGet, url, "").Header.Get("ETag")
	require.Equal(s.t, http.StatusNotModified, harness.Do(s.t, http.MethodGet, url, "", "If-None-Match", tag).Status)
	replies := make(chan harness.Reply, 1)
	go func() {
		// The wait is longer than the client's patience, so only a change can end it.
		reply, _ := harness.Try(s.t, http.MethodGet, url+"?wait=5m", "", "If-None-Match", tag)
		replies <- reply
	}()
	return replies
}

func (s policySite) boundLimit(reply harness.Reply) int {
	s.t.Helper()
	type item struct{ Config struct{ Limit int } }
	items := harness.Decode[struct{ Policies struct{ Items []item } }](s.t, reply, http.StatusOK).Policies.Items
	require.Len(s.t, items, 1)
	return items[0].Config.Limit
}

func longPollWakes(s policySite) {
	s.PutPolicy("polled", harness.Limit(1))
	s.follow("polled", 1, "polled")
	woken := s.longPoll("polled")
	s.PutPolicy("polled", harness.Limit(2))
	assert.Equal(s.t, 2, s.boundLimit(<-woken))
}

func tcaAlertsDifferently(s policySite) {
	config := harness.PolicyConfig(s.t)
	s.PutPolicy("cpu", config)
	s.Succeeds(s.Install("tca", s.RegisterType(blueprint), harness.Inputs{"name": "tca"}))
	address, before := s.Deployment("tca").Components[0].Addresses[0], s.pids("tca")
	alerts := func() int {
		reply := harness.Do(s.t, http.MethodPost, "http://"+address+"/measurements", string(examples.Measurement()))
		return len(harness.Decode[struct{ Alerts []any }](s.t, reply, http.StatusOK).Alerts)
	}
	require.Equal(s.t, 1, alerts())
	s.PutPolicy("cpu", strings.Replace(config, `"thresholdValue": 80`, `"thresholdValue": 90`, 1))
	harness.Until(s.t, "87% raises no alert", func() bool { return alerts() == 0 })
	assert.Equal(s.t, "policy", tcaStatus(s.t, s.Server, "tca").ThresholdsFrom)
	assert.Equal(s.t, before, s.pids("tca"))
}

// The first write is held, so that the burst is faster than the delivery on any machine.
func burstCollapses(s policySite) {
	const id, last = "burst", 40
	s.PutPolicy(id, harness.Limit(1))
	app := s.follow(id, 1, id)
	write := s.holdWrite(id)
	for limit := 2; limit <= last; limit++ {
		s.PutPolicy(id, harness.Limit(limit))
	}
	write.await()
	write.release()
	app.Await(limits{id: last})
	assert.LessOrEqual(s.t, len(app.Calls(0)), last/4)
}

// The install has fetched the policy, and its component is in no index yet.
func changeDuringInstall(s policySite) {
	const id = "arriving"
	s.PutPolicy(id, harness.Limit(1))
	publication := s.holdWrite(id)
	install := s.beginInstall(s.typeID, id, harness.Inputs{"policy_id": id})
	publication.await()
	s.PutPolicy(id, harness.Limit(2))
	publication.release()
	s.installed(id, install).Await(limits{id: 2})
}

func changeDuringUninstall(s policySite) {
	const id = "leaving"
	s.PutPolicy(id, harness.Limit(1))
	app, witness := s.follow(id, 1, id), s.follow("staying", 1, id)
	deletion := s.gate.hold(s.t, `"`+id, `"delete`)
	uninstall := s.Uninstall(id)
	deletion.await()
	s.PutPolicy(id, harness.Limit(2))
	witness.Await(limits{id: 2})
	deletion.release()
	s.Succeeds(uninstall)

	s.PutPolicy(id, harness.Limit(3))
	witness.Await(limits{id: 3})
	assert.Empty(s.t, app.Keys(""))
}

func writeLandsAfterUninstall(s policySite) {
	const id = "overtaken"
	s.PutPolicy(id, harness.Limit(1))
	app := s.follow(id, 1, id)
	write := s.holdWrite(id)
	s.PutPolicy(id, harness.Limit(2))
	write.await()
	s.Succeeds(s.Uninstall(id))
	write.release()
	assert.Empty(s.t, app.Keys(""))
	assert.Equal(s.t, http.StatusNotFound, configStatus(s.t, s.Server, id))
}
