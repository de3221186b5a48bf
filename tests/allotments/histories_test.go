package allotments_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
)

// TestHistories takes a provider and its consumers down each of their paths, and looks for the provider's secret.
func TestHistories(t *testing.T) {
	s := newSite(t)
	workflowIDs, shown := map[string]string{}, ""
	keep := func(scenario, deploymentID string, o harness.Operation) harness.Operation {
		workflowIDs[scenario] = deploymentID + ":" + s.Await(o).OperationType + ":" + o.ID()
		for _, route := range []string{"/operations/" + o.ID(), "/deployments/" + deploymentID, "/providers"} {
			shown += harness.Do(t, http.MethodGet, s.URL("/api/v1"+route), "").Body
		}
		return o
	}
	keep("provider-install", "mux", s.provide(1))

	s.controller.Inject(controllertest.Fault{Method: http.MethodPost, Status: http.StatusServiceUnavailable})
	s.Succeeds(keep("allotment-success", "first", s.Install("first", s.consumerType, nil)))
	assert.Equal(t, map[string]any{"customer": "anyone", "token": token}, s.controller.Requests()[0].Body)
	assert.Equal(t, map[string]string{"id": "1", "token": "********"}, s.outputs("first"))
	assert.Contains(t, s.Fails(keep("allotment-refusal", "second", s.Install("second", s.consumerType, nil))), "it has 0 of 1 free")
	s.Succeeds(keep("allotment-uninstall", "first", s.Uninstall("first")))

	s.controller.SetSlow(true)
	broken := s.Install("broken", s.consumerType, nil)
	s.AwaitEvent(broken, "the controller is at work")
	s.controller.SetSlow(false)
	s.controller.Finish(controllertest.Broken)
	assert.Contains(t, s.Fails(keep("allotment-rollback", "broken", broken)), `its state is "broken"`)
	s.allIsFree(1)

	s.controller.SetSlow(true)
	cancelled := s.Install("unwanted", s.consumerType, nil)
	s.AwaitEvent(cancelled, "the controller is at work")
	s.controller.SetSlow(false)
	uninstall := s.Uninstall("unwanted")
	s.AwaitEvent(cancelled, "delete of tunnel: the controller is at work")
	assert.Len(t, s.controller.Held(), 1, "the delete waits for the end of the create")
	s.refusedAsInUse("/dcae-deployments/mux", "unwanted")
	s.controller.Finish(controllertest.Active)
	assert.Equal(t, "cancelled by an uninstall", s.Fails(keep("allotment-cancellation", "unwanted", cancelled)))
	s.Succeeds(uninstall)
	s.allIsFree(1)
	s.Succeeds(keep("provider-uninstall", "mux", s.Uninstall("mux")))

	temporal := s.DialTemporal()
	for scenario, id := range workflowIDs {
		harness.CheckHistory(t, scenario, harness.History(t, temporal, id, ""), token, "tosca_definitions_version")
	}
	assert.Contains(t, shown, "as the test asked", "the controller's echo is quoted")
	assert.NotContains(t, shown+s.Output(), token)
}
