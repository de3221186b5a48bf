package e2e_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/database"
	machinefleet "github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/workflows"
)

// driftSite is a server whose deployments are named as their one component is.
type driftSite struct {
	*harness.Server
	t *testing.T
}

func (s driftSite) pids(id string) (pids []int) {
	for _, p := range s.Processes() {
		if p.Env["HOSTNAME"] == id {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

func (s driftSite) kill(id string) {
	pids := s.pids(id)
	require.Len(s.t, pids, 1)
	require.NoError(s.t, syscall.Kill(pids[0], syscall.SIGKILL))
}

func (s driftSite) check(id string) harness.Reply {
	return harness.Do(s.t, http.MethodPost, s.URL("/api/v1/deployments/"+id+"/drift/check"), "")
}

// awaitFinding checks until there is just one. A loaded machine can make a pool seem unattended for a moment.
func (s driftSite) awaitFinding(id, problem string) wire.Drift {
	var found []wire.Drift
	harness.Until(s.t, "a check finds something "+problem, func() bool {
		found = harness.Decode[wire.DriftReport](s.t, s.check(id), http.StatusOK).Drift
		return len(found) == 1 && found[0].Problem == problem
	})
	return found[0]
}

func (s driftSite) recorded(route string) wire.DriftReport {
	return harness.Get[wire.DriftReport](s.t, s.URL("/api/v1"+route))
}

func (s driftSite) awaitRounds(n int) {
	for range n {
		last := s.recorded("/drift").CheckedAt
		harness.Until(s.t, "a round ends", func() bool { return s.recorded("/drift").CheckedAt.After(last) })
	}
}

func (s driftSite) awaitHeal(id, status string) harness.Operation {
	var heal harness.Operation
	harness.Until(s.t, "a heal has "+status, func() bool {
		last := s.Deployment(id).Operations[0]
		heal.Links.Status = s.URL("/dcae-deployments/" + id + "/operation/" + last.ID)
		return last.Kind == "heal" && last.Status == status
	})
	return heal
}

func (s driftSite) checkHistory(temporal client.Client, workflowType string, absent ...string) {
	var listed *workflowservice.ListWorkflowExecutionsResponse
	harness.Until(s.t, "a "+workflowType+" is listed", func() (found bool) {
		var err error
		listed, err = temporal.ListWorkflow(s.t.Context(), &workflowservice.ListWorkflowExecutionsRequest{
			Query: "WorkflowType = '" + workflowType + "' AND ExecutionStatus = 'Completed'",
		})
		return err == nil && len(listed.GetExecutions()) > 0
	})
	run := listed.GetExecutions()[0].GetExecution()
	harness.CheckHistory(s.t, workflowType, harness.History(s.t, temporal, run.GetWorkflowId(), run.GetRunId()), absent...)
}

func TestDriftIsFoundAndHealedOnRequest(t *testing.T) {
	t.Parallel()
	s := driftSite{serve(t, "drift: {interval: 0s}"), t}
	typeID := s.RegisterType(blueprint)
	busy := s.Install("busy", typeID, neverReady())
	other := s.Install("other", typeID, named("other", harness.Inputs{}))
	s.Succeeds(s.Install("loop", typeID, named("loop", harness.Inputs{"password": "planted-secret"})))
	s.Succeeds(other)
	assert.Equal(t, http.StatusConflict, s.check("busy").Status)
	assert.Equal(t, http.StatusNotFound, s.check("absent").Status)
	s.Await(s.Uninstall("busy"))
	s.Await(busy)
	addresses := s.Deployment("loop").Components[0].Addresses

	s.kill("loop")
	s.kill("other")
	finding := s.awaitFinding("loop", "missing")
	assert.Equal(t, []string{"loop", "tca", "Process loop/0"}, []string{finding.DeploymentID, finding.Node, finding.Object})
	s.awaitFinding("other", "missing")
	first := s.recorded("/drift?limit=1")
	second := s.recorded("/drift?limit=1&after=" + first.NextAfter)
	assert.Equal(t, []string{"loop", "other", ""}, []string{first.Drift[0].DeploymentID, second.Drift[0].DeploymentID, second.NextAfter})
	assert.Equal(t, http.StatusBadRequest, harness.Do(t, http.MethodGet, s.URL("/api/v1/drift?after=nonsense"), "").Status)
	s.AwaitMetrics("loopwright_deployments_drifted 2")
	s.checkHistory(s.DialTemporal(), workflows.DriftCheck, "planted-secret")

	require.Equal(t, http.StatusAccepted, harness.Do(t, http.MethodPost, s.URL("/api/v1/deployments/loop/heal"), "{}").Status)
	s.awaitHeal("loop", "succeeded")
	assert.Empty(t, s.recorded("/deployments/loop/drift").Drift, "the findings go with the heal")
	s.AwaitMetrics(`loopwright_operations_finished_total{kind="heal",status="succeeded"} 1`)
	assert.Equal(t, addresses, s.Deployment("loop").Components[0].Addresses)
	assert.Equal(t, "loop", tcaStatus(t, s.Server, "loop").Component)
	assert.Empty(t, s.pids("other"))

	s.Stop()
	s.Launch("serve", "--pools", "workflows")
	harness.Until(t, "the server is ready", func() bool {
		reply, err := harness.Try(t, http.MethodGet, s.URL("/healthcheck"), "")
		return err == nil && reply.Status == http.StatusOK
	})
	assert.Contains(t, s.awaitFinding("loop", "unknown").Detail, "pool runtime could not be asked")
}

func TestDriftIsRepairedAutomatically(t *testing.T) {
	t.Parallel()
	s := driftSite{serve(t, "drift: {interval: 1s, repair: true}"), t}
	s.Succeeds(s.Install("loop", s.RegisterType(blueprint), named("loop", harness.Inputs{})))
	db, err := database.OpenAsIs(filepath.Join(s.DataDir(), "loopwright.db"))
	require.NoError(t, err)
	require.NoError(t, machinefleet.New(db).HoldSweeps(t.Context(), "restored"))
	require.NoError(t, db.Close())

	s.kill("loop")
	harness.Until(t, "a round finds it", func() bool {
		found := s.recorded("/drift").Drift
		return len(found) == 1 && found[0].Problem == "missing"
	})
	s.awaitRounds(1)
	assert.Len(t, s.Deployment("loop").Operations, 1, "nothing is repaired while a restore is not confirmed")

	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPost, s.URL("/api/v1/restore/confirm"), "").Status)
	assert.Contains(t, strings.Join(s.Events(s.awaitHeal("loop", "succeeded")), "\n"), "Repair drift: Process loop/0 is missing")
	assert.Len(t, s.pids("loop"), 1)
	s.awaitRounds(2)
	assert.Len(t, s.Deployment("loop").Operations, 2, "what is sound is left alone")
	s.checkHistory(s.DialTemporal(), workflows.DriftRound)

	s.Stop()
	s.Configure(withImages(t, "drift: {interval: 0s}"))
	s.Start()
	schedule := s.DialTemporal().ScheduleClient().GetHandle(t.Context(), workflows.DriftRound)
	harness.Until(t, "the schedule is gone", func() bool {
		_, err := schedule.Describe(t.Context())
		return err != nil && strings.Contains(err.Error(), "not found")
	})
}
