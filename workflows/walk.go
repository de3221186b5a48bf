package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

// maxParallelTasks stays well under Temporal's limit on pending activities.
const maxParallelTasks = 100

// walk runs each task of an outline as soon as those that it waits for have
// succeeded. It returns once nothing is running any more, even when cancelled,
// with a line for each step that failed, earliest first.
func walk(ctx workflow.Context, o activities.Operation, outline activities.Outline, onFailure func()) (failures []string) {
	var ready []int
	waitingFor := make([]int, len(outline.Tasks))
	unblocks := make([][]int, len(outline.Tasks))
	for i, task := range outline.Tasks {
		if waitingFor[i] = len(task.After); waitingFor[i] == 0 {
			ready = append(ready, i)
		}
		for _, earlier := range task.After {
			unblocks[earlier] = append(unblocks[earlier], i)
		}
	}

	type result struct {
		task    int
		failure string
	}
	results := workflow.NewChannel(ctx)
	for running := 0; running > 0 || len(ready) > 0; running-- {
		for ; len(ready) > 0 && running < maxParallelTasks; running++ {
			task := ready[0]
			ready = ready[1:]
			workflow.Go(ctx, func(ctx workflow.Context) {
				results.Send(ctx, result{task, runSteps(ctx, o, outline, outline.Tasks[task].Steps)})
			})
		}
		var done result
		results.Receive(ctx, &done)
		if done.failure != "" {
			failures = append(failures, done.failure)
			onFailure()
			continue
		}
		for _, next := range unblocks[done.task] {
			if waitingFor[next]--; waitingFor[next] == 0 {
				ready = append(ready, next)
			}
		}
	}
	return failures
}

func runSteps(ctx workflow.Context, o activities.Operation, outline activities.Outline, steps []activities.Step) (failure string) {
	for _, step := range steps {
		if ctx.Err() != nil {
			return step.Title + ": cancelled"
		}
		err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue:           step.Pool,
			Summary:             step.Title,
			StartToCloseTimeout: outline.Timeout,
			HeartbeatTimeout:    activities.HeartbeatTimeout,
			RetryPolicy:         retryPolicy(outline.Attempts),
			// An undo should not start while the create that it undoes is still running.
			WaitForCancellation: true,
		}), step.Activity, o.ID, step.Subject).Get(ctx, nil)
		if err != nil {
			return step.Title + ": " + reason(err)
		}
	}
	return ""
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
	case errors.As(err, &timeout):
		return "its worker stopped answering"
	}
	return "it broke down; its workflow in Temporal has the details"
}
