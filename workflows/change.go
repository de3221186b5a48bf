package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

// yieldSignal tells a change on its way back that an uninstall has taken over. Its cancellation may be used up by then.
const yieldSignal = "yield"

// change takes a deployment to another revision, or back if that fails. The store
// says which leg comes next, so a new run carries on where a terminated one stopped.
func change(ctx workflow.Context, o activities.Operation) error {
	steady, _ := workflow.NewDisconnectedContext(ctx)
	var walked activities.Walked
	for {
		var leg activities.Leg
		if err := record(ctx, "Read what comes next", &leg, activities.NextLeg, o.ID, walked); err != nil {
			return err
		}
		walked = activities.Walked{Stage: leg.Stage}
		switch leg.Gait {
		case activities.Build:
			outlast(ctx, leg)
			walked.Setback = build(ctx, o, leg.Outline)
		case activities.Remove:
			walked.Cause = summarize(walk(steady, o, leg.Outline, func() {}))
		case activities.Restore:
			walked.Setback = restore(steady, o, leg)
		default:
			return verdict(ctx, leg.Outline.Cause)
		}
	}
}

// restore does not stop at a failure, so that as much as possible is as it was.
func restore(ctx workflow.Context, o activities.Operation, leg activities.Leg) activities.Setback {
	ctx, stop := workflow.WithCancel(ctx)
	defer stop()
	workflow.Go(ctx, func(ctx workflow.Context) {
		workflow.NewSelector(ctx).
			AddReceive(workflow.GetSignalChannel(ctx, yieldSignal), func(workflow.ReceiveChannel, bool) { stop() }).
			AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {}).
			Select(ctx)
	})
	outlast(ctx, leg)
	timedOut := stopAfter(ctx, leg.Outline.Timeout, "Time limit of the way back", stop)
	failures := walk(ctx, o, leg.Outline, func() {})
	if len(failures) > 0 && timedOut() {
		return activities.Setback{Cause: fmt.Sprintf("not done within the install timeout of %s", leg.Outline.Timeout), Stalled: true}
	}
	return activities.Setback{Cause: summarize(failures)}
}

func outlast(ctx workflow.Context, leg activities.Leg) {
	if leg.Delay > 0 {
		// Cancellation ends the wait, and the walk that follows sees it too.
		_ = workflow.NewTimerWithOptions(ctx, leg.Delay, workflow.TimerOptions{Summary: "Wait until no unanswered call can take effect"}).Get(ctx, nil)
	}
}

// verdict is the result of a workflow whose operation has ended with the given cause.
func verdict(ctx workflow.Context, cause string) error {
	if cause == "" {
		return nil
	}
	return cmp.Or(ctx.Err(), temporal.NewNonRetryableApplicationError(cause, failedOperation, nil))
}
