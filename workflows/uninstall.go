package workflows

import (
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

const (
	failedOperation = "OperationFailed"
	// maxNamedObstacles keeps the cause of a failure to one readable line.
	maxNamedObstacles = 3
)

// uninstall removes a deployment, or the part of one that is in the operation's scope.
// It ignores cancellation: there is no way back, and half a deployment serves nobody.
func uninstall(ctx workflow.Context, o activities.Operation) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	return undo(ctx, o, activities.Setback{})
}

// cleanup removes what an earlier operation had to leave behind, however long
// that takes. It gives way to cancellation, so that an uninstall can take over.
// An abandon is a cleanup that is given nothing to remove.
func cleanup(ctx workflow.Context, o activities.Operation) error {
	return undo(ctx, o, activities.Setback{})
}

// undo removes everything in the deployment's undo log and ends the operation.
func undo(ctx workflow.Context, o activities.Operation, setback activities.Setback) error {
	outline, err := beginUndo(ctx, o, setback)
	if err != nil {
		return err
	}
	// A failure holds up only what must be removed after it.
	obstacle := summarize(walk(ctx, o, outline, func() {}))
	var outcome activities.Outcome
	if err := record(ctx, "Record the outcome", &outcome, activities.FinishUndo, o.ID, obstacle); err != nil {
		return err
	}
	if outcome.Cause != "" {
		return temporal.NewNonRetryableApplicationError(outcome.Cause, failedOperation, nil)
	}
	return nil
}

func summarize(failures []string) string {
	if extra := len(failures) - maxNamedObstacles; extra > 0 {
		failures = append(failures[:maxNamedObstacles], fmt.Sprintf("and %d more", extra))
	}
	return strings.Join(failures, "; ")
}

// beginUndo reads the undo log once no earlier operation can add to it.
func beginUndo(ctx workflow.Context, o activities.Operation, setback activities.Setback) (activities.Outline, error) {
	for {
		var outline activities.Outline
		err := record(ctx, "Read what there is to remove", &outline, activities.BeginUndo, o.ID, setback)
		if err != nil || outline.Predecessor == nil {
			return outline, err
		}
		if err := displace(ctx, o, *outline.Predecessor); err != nil {
			return outline, err
		}
	}
}

func displace(ctx workflow.Context, o, earlier activities.Operation) error {
	// The store has already aborted it, so one that has not started yet will stop by itself.
	if err := workflow.RequestCancelExternalWorkflow(ctx, ID(earlier), "").Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Debug("the earlier operation's workflow is not running", "error", err)
	}
	if earlier.Revises {
		// A run that the signal misses finds in the store that it must yield.
		_ = workflow.SignalExternalWorkflow(ctx, ID(earlier), "", yieldSignal, nil).Get(ctx, nil)
	}
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             "Wait for the " + earlier.Kind + " to stop",
		StartToCloseTimeout: time.Hour,
		HeartbeatTimeout:    activities.HeartbeatTimeout,
		RetryPolicy:         retryPolicy(0),
	}), activities.WaitForTurn, o.ID).Get(ctx, nil)
}
