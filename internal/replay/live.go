package replay

import (
	"context"
	"errors"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
)

// Running is the query for the workflows that an upgrade must go on with.
const Running = "CloseTime IS NULL"

// Namespace reports on each workflow that a visibility query finds. It only reads.
func (c *Checker) Namespace(ctx context.Context, temporal client.Client, query string, report func(Result)) error {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: query}
	for {
		page, err := temporal.ListWorkflow(ctx, request)
		if err != nil {
			return fmt.Errorf("list the workflows: %w", err)
		}
		for _, run := range page.GetExecutions() {
			if err := c.checkRun(ctx, temporal, run, report); err != nil {
				return err
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return nil
		}
	}
}

func (c *Checker) checkRun(ctx context.Context, temporal client.Client, run *workflowpb.WorkflowExecutionInfo, report func(Result)) error {
	id, runID := run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId()
	if c.foreign(run.GetType().GetName(), run.GetTaskQueue()) {
		report(Result{WorkflowID: id, Type: run.GetType().GetName(), Source: "run " + runID, Foreign: true})
		return nil
	}
	history := &historypb.History{}
	const untilClosed = false
	for events := temporal.GetWorkflowHistory(ctx, id, runID, untilClosed, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			return nil // its retention has passed since it was listed
		} else if err != nil {
			return fmt.Errorf("read the history of %s: %w", id, err)
		}
		history.Events = append(history.Events, event)
	}
	report(c.check("run "+runID, history))
	return nil
}
