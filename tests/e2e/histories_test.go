package e2e_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/workflows"
)

// TestHistories takes each workflow down each of its paths, and checks what it leaves in Temporal.
func TestHistories(t *testing.T) {
	t.Parallel()
	const secret = "planted-secret"
	s, inventory, proxy := withExternalInventory(t, "operations: {install_timeout: 20s}")
	s.PutPolicy("cpu", `{"token": "`+secret+`"}`)
	typeID := inventory.RegisterType(blueprint)
	workflowIDs := map[string]string{}
	keep := func(scenario, deploymentID string, o harness.Operation) {
		workflowIDs[scenario] = deploymentID + ":" + s.Await(o).OperationType + ":" + o.ID()
	}

	slow := s.Install("slow", typeID, neverReady())
	keep("install-success", "loop", s.Install("loop", typeID, harness.Inputs{"password": secret, "envs": map[string]string{"KEY": secret}}))
	keep("uninstall-success", "loop", s.Uninstall("loop"))
	keep("install-rollback", "broken", s.Install("broken", typeID, crashing()))

	cancelled := s.Install("unwanted", typeID, neverReady())
	s.AwaitEvent(cancelled, "health check")
	keep("uninstall-during-install", "unwanted", s.Uninstall("unwanted"))
	keep("install-cancellation", "unwanted", cancelled)
	keep("install-timeout", "slow", slow)

	s.Succeeds(s.Install("stuck", typeID, nil))
	proxy.Set(harness.Answer(http.MethodDelete, http.StatusForbidden))
	keep("uninstall-failure", "stuck", s.Uninstall("stuck"))
	cleanup := s.Deployment("stuck").Operations[0].ID
	workflowIDs["cleanup-success"] = "stuck:cleanup:" + cleanup
	proxy.Set(nil)
	harness.Until(t, "the cleanup is over", func() bool { return inventory.Services() == 0 })

	temporal := s.DialTemporal()
	for scenario, id := range workflowIDs {
		harness.CheckHistory(t, scenario, harness.History(t, temporal, id, ""), secret, "tosca_definitions_version")
	}
	assert.NotContains(t, s.Output(), secret)
}

// TestHistoriesOfPolicies has one run of policy-update do each kind of work, wait for a timer and see a script fail.
func TestHistoriesOfPolicies(t *testing.T) {
	t.Parallel()
	const secret, id = "planted-secret", "DCAE.Config_a"
	s := newPolicySite(t, nil, "removal_grace: 1s, script_attempts: 2")
	temporal := s.DialTemporal()
	s.PutPolicy(id, harness.Limit(1))
	app := s.filtered("app", "{policyName: DCAE.Config_.*}")
	s.AwaitIdle()

	// The held write keeps the run from ending.
	write := s.holdWrite("app")
	app.SetRefusing(0, true)
	s.PutPolicy(id, `{"limit": 2, "token": "`+secret+`"}`)
	write.await()
	update := temporal.GetWorkflow(t.Context(), workflows.PolicyUpdate, "").GetRunID()
	schedule := temporal.ScheduleClient().GetHandle(t.Context(), workflows.PolicyCatchUp)
	harness.Until(t, "the schedule exists", func() bool { return schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}) == nil })
	var started []client.ScheduleActionResult
	harness.Until(t, "the schedule starts a catch-up", func() bool {
		description, err := schedule.Describe(t.Context())
		require.NoError(t, err)
		started = description.Info.RecentActions
		return len(started) > 0
	})
	harness.CheckHistory(t, "policy-catch-up", harness.History(t, temporal, started[0].StartWorkflowResult.WorkflowID, ""), secret)
	write.release()

	history := harness.History(t, temporal, workflows.PolicyUpdate, update)
	harness.CheckHistory(t, "policy-update", history, secret, "policyVersion", "refused call")
	var ran []string
	for _, event := range history.GetEvents() {
		ran = append(ran, event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName())
	}
	assert.Subset(t, ran, []string{"LookUpPolicies", "SearchPolicies", "WritePolicies", "RunPolicyScripts"})
	assert.Contains(t, app.Calls(0)[0].Arguments[1], secret)
	assert.NotContains(t, s.Output(), secret)
}
