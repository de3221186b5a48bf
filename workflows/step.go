package workflows

import (
	"errors"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

// maxMoves stops workers whose configurations differ from passing a step around for ever.
const maxMoves = 5

// runStep issues a step again whenever it is handed back, which costs it no attempt.
func runStep(ctx workflow.Context, operationID string, step activities.Step, timeout time.Duration, attempts int32) error {
	for moves := 0; ; {
		policy := retryPolicy(attempts)
		policy.NonRetryableErrorTypes = []string{activities.HandedBack}
		err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue:           step.Pool,
			Summary:             step.Title,
			StartToCloseTimeout: timeout,
			HeartbeatTimeout:    activities.HeartbeatTimeout,
			RetryPolicy:         policy,
			// An undo should not start while the create that it undoes is still running.
			WaitForCancellation: true,
		}), step.Activity, operationID, step.Subject).Get(ctx, nil)
		failure, _ := errors.AsType[*temporal.ApplicationError](err)
		var back activities.HandBack
		if failure == nil || failure.Type() != activities.HandedBack || failure.Details(&back) != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if back.Pool != step.Pool {
			if moves++; moves > maxMoves {
				return temporal.NewApplicationError("the workers disagree on its pool: give them all the same configuration", activities.Refused)
			}
		}
		if step.Pool = back.Pool; attempts > 0 {
			attempts = max(attempts-(back.Attempt-1), 1)
		}
	}
}

func runChild(ctx workflow.Context, o activities.Operation, step activities.Step) error {
	return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            ChildID(o, step.Node, step.Instance),
		TaskQueue:             step.Pool,
		StaticSummary:         step.Title,
		TypedSearchAttributes: searchAttributes(o),
		WaitForCancellation:   true,
		// Should someone terminate the operation's workflow, the child still clears up after itself.
		ParentClosePolicy: enumspb.PARENT_CLOSE_POLICY_REQUEST_CANCEL,
	}), step.Activity, o.ID, step.Subject).Get(ctx, nil)
}

// stopAfter calls stop when a time limit is up, unless ctx ends first. timedOut then reports true.
func stopAfter(ctx workflow.Context, limit time.Duration, title string, stop func()) (timedOut func() bool) {
	up := false
	timer := workflow.NewTimerWithOptions(ctx, limit, workflow.TimerOptions{Summary: title})
	workflow.Go(ctx, func(ctx workflow.Context) {
		if up = timer.Get(ctx, nil) == nil; up {
			stop()
		}
	})
	return func() bool { return up }
}

// record runs a short step in the store. Cancellation does not skip it. Should
// the store stay down, the workflow fails, and the sweeper starts it again later.
func record(ctx workflow.Context, summary string, result any, activity string, args ...any) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	return workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		Summary:                summary,
		StartToCloseTimeout:    time.Minute,
		ScheduleToCloseTimeout: time.Hour,
		RetryPolicy:            retryPolicy(0),
	}), activity, args...).Get(ctx, result)
}

func retryPolicy(attempts int32) *temporal.RetryPolicy {
	return &temporal.RetryPolicy{
		InitialInterval:    time.Second,
		BackoffCoefficient: 2,
		MaximumInterval:    15 * time.Second,
		MaximumAttempts:    attempts,
	}
}

// reason strips Temporal's wrapping from the error of a step.
func reason(err error) string {
	var (
		timeout     *temporal.TimeoutError
		application *temporal.ApplicationError
	)
	switch {
	case temporal.IsCanceledError(err):
		return "cancelled"
	case errors.As(err, &application):
		return application.Message()
	case temporal.IsTerminatedError(err):
		return "its workflow was terminated"
	case errors.As(err, &timeout):
		return "its worker stopped answering"
	}
	return "it broke down; its workflow in Temporal has the details"
}
