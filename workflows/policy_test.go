package workflows_test

import (
	"context"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/workflows"
)

func TestAFullPolicyRunHandsOverOnceItsBatchesHaveEnded(t *testing.T) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	workflows.Register(env)

	const batchTakes, fullAfter = 20 * time.Second, 2500 * time.Millisecond
	var claims [][]int64
	env.RegisterActivityWithOptions(func(_ context.Context, running []int64) (round activities.PolicyRound, _ error) {
		claims = append(claims, slices.Clone(running))
		round.Batches = []activities.PolicyBatch{{ID: int64(len(claims)), Activity: "Batch", Pool: activities.PolicyPool}}
		return round, nil
	}, activity.RegisterOptions{Name: activities.ClaimPolicyWork})
	env.RegisterActivityWithOptions(func(context.Context, int64) error { return nil }, activity.RegisterOptions{Name: "Batch"})
	env.OnActivity("Batch", mock.Anything, mock.Anything).After(batchTakes).Return(nil)
	env.RegisterDelayedCallback(func() { env.SetCurrentHistoryLength(10_000) }, fullAfter)

	began := env.Now()
	env.ExecuteWorkflow(workflows.PolicyUpdate)
	require.True(t, workflow.IsContinueAsNewError(env.GetWorkflowError()), env.GetWorkflowError())
	assert.Equal(t, [][]int64{nil, {1}, {1, 2}}, claims, "a full run takes no more work")
	assert.Greater(t, env.Now().Sub(began), batchTakes, "the next run would take running batches for lost")
}
