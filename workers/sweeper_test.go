package workers

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// closedWorkflows is a Temporal in which every workflow has ended in the same way.
type closedWorkflows struct {
	client.Client
	status  enumspb.WorkflowExecutionStatus
	started int
}

func (c *closedWorkflows) DescribeWorkflowExecution(context.Context, string, string) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	return &workflowservice.DescribeWorkflowExecutionResponse{WorkflowExecutionInfo: &workflowpb.WorkflowExecutionInfo{Status: c.status}}, nil
}

func (c *closedWorkflows) ExecuteWorkflow(context.Context, client.StartWorkflowOptions, any, ...any) (run client.WorkflowRun, _ error) {
	c.started++
	return run, nil
}

func TestInstallWhoseWorkflowHasClosed(t *testing.T) {
	for name, c := range map[string]struct {
		status   enumspb.WorkflowExecutionStatus
		recorded bool
		cause    string
		started  int
	}{
		"is left alone if it ended during the sweep": {status: enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED, recorded: true},
		"runs again if a restore lost its success":   {status: enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED, started: 1},
		"is undone if it was cut short": {
			status: enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED, cause: "its workflow ended early in Temporal: terminated", started: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			records, _ := storetest.Open(t)
			install, err := records.AcceptInstall(t.Context(), store.NewDeployment{ID: "loop", Incarnation: "1", Plan: &plan.Plan{}})
			require.NoError(t, err)
			if c.recorded {
				_, err = records.FinishInstall(t.Context(), install.ID)
				require.NoError(t, err)
			}
			temporal := &closedWorkflows{status: c.status}
			s := sweeper{temporal: temporal, store: records, log: slog.New(slog.DiscardHandler)}
			require.NoError(t, s.lookAfter(t.Context(), install, nil))

			install, err = records.Operation(t.Context(), install.ID)
			require.NoError(t, err)
			assert.Equal(t, c.cause, install.Cause)
			assert.Equal(t, c.started, temporal.started)
		})
	}
}
