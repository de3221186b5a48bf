package convergence_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/worker"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/workers"
	"github.com/loopwright/loopwright/workflows"
)

// Temporal warns at these sizes, and refuses at four or five times as much.
const (
	eventsWarning  = 10 << 10
	historyWarning = 10 << 20
	payloadWarning = 512 << 10
)

func TestTwentyMegabytesReachAThousandComponents(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it installs a thousand components")
	}
	const deployments, policiesEach, instances, policyBytes = 20, 25, 2, 42_000
	w := newWorld(t)
	began := time.Now()
	for d := range deployments {
		var wishes []wish
		for p := range policiesEach {
			r := revision{id: fmt.Sprintf("policy_%d_%d", d, p), group: "large", version: 1, marks: policyBytes / len(bodyMark)}
			w.engine.set(r.id, r)
			wishes = append(wishes, wish{named: []string{r.id}, instances: instances, script: true})
		}
		w.install(fmt.Sprint("deployment_", d), wishes...)
		w.awaitOperations()
	}
	w.awaitRest()
	require.Len(t, w.cluster.replicas.all(), 1000)
	t.Log("installed in", time.Since(began))

	var notices []policy.Notice
	total := 0
	for id, r := range w.engine.all() {
		r.version++
		w.engine.set(id, r)
		notices, total = append(notices, r.notice(false)), total+len(r.policy().Body)
	}
	require.GreaterOrEqual(t, total, 20<<20)
	began = time.Now()
	w.announce(notices...)
	w.awaitRest()
	t.Log("changed in", time.Since(began))
	require.NoError(t, w.converged())

	scripts := 0
	for _, history := range w.policyHistories() {
		checkHistory(t, history)
		replayer := worker.NewWorkflowReplayer()
		workflows.Register(replayer)
		require.NoError(t, replayer.ReplayWorkflowHistory(workers.Logger(w.log), history))
		for _, event := range history.GetEvents() {
			if event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName() == "RunPolicyScripts" {
				scripts++
			}
		}
	}
	assert.GreaterOrEqual(t, scripts, 1000/16, "the histories that were read hold all of the change")
}

func checkHistory(t *testing.T, history *historypb.History) {
	encoded, err := history.Marshal()
	require.NoError(t, err)
	largest := 0
	require.NoError(t, proxy.VisitPayloads(t.Context(), history, proxy.VisitPayloadsOptions{
		Visitor: func(_ *proxy.VisitPayloadsContext, payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
			for _, payload := range payloads {
				largest = max(largest, payload.Size())
			}
			return payloads, nil
		},
	}))
	t.Logf("a run has %d events and %d bytes, and its largest payload %d bytes", len(history.GetEvents()), len(encoded), largest)
	assert.Less(t, len(history.GetEvents()), eventsWarning/2)
	assert.Less(t, len(encoded), historyWarning/5)
	assert.Less(t, largest, payloadWarning/50)
	assert.False(t, bytes.Contains(encoded, []byte(bodyMark)), "a policy body is in the history")
}

// policyHistories returns those of all the runs of policy-update, once the last has ended.
func (w *world) policyHistories() (histories []*historypb.History) {
	ctx := w.t.Context()
	last := w.temporal.GetWorkflow(ctx, workflows.PolicyUpdate, "")
	require.NoError(w.t, last.Get(ctx, nil))
	var runs map[string]bool
	w.await(func() error { // the list of runs lags behind
		runs = map[string]bool{}
		request := &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("WorkflowId = '%s'", workflows.PolicyUpdate), PageSize: 1000}
		listed, err := w.temporal.ListWorkflow(ctx, request)
		for _, run := range listed.GetExecutions() {
			runs[run.GetExecution().GetRunId()] = true
		}
		if err == nil && !runs[last.GetRunID()] {
			return fmt.Errorf("run %s is not listed", last.GetRunID())
		}
		return err
	})
	for run := range runs {
		history := &historypb.History{}
		for events := w.temporal.GetWorkflowHistory(ctx, workflows.PolicyUpdate, run, true, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(w.t, err)
			history.Events = append(history.Events, event)
		}
		histories = append(histories, history)
	}
	return histories
}
