package workflows

import (
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

// install builds a deployment, or the part of one that is in the operation's scope,
// and undoes all of that if it fails, takes too long or is cancelled.
func install(ctx workflow.Context, o activities.Operation) error {
	var outline activities.Outline
	if err := record(ctx, "Read the plan", &outline, activities.BeginInstall, o.ID); err != nil {
		return err
	}
	setback := activities.Setback{Cause: outline.Cause}
	if setback.Cause == "" {
		setback = build(ctx, o, outline)
	}
	if setback.Cause == "" {
		var outcome activities.Outcome
		if err := record(ctx, "Record the "+o.Kind+" as done", &outcome, activities.FinishInstall, o.ID); err != nil || outcome.Cause == "" {
			return err
		}
	}

	undoCtx, _ := workflow.NewDisconnectedContext(ctx)
	err := undo(undoCtx, o, setback)
	if ctx.Err() != nil && hasType(err, failedOperation) {
		return temporal.NewCanceledError()
	}
	return err
}

// build runs the steps of an install against the clock. The limit is a timer
// because a workflow timeout would end the workflow with nothing undone.
func build(ctx workflow.Context, o activities.Operation, outline activities.Outline) activities.Setback {
	if len(outline.Tasks) == 0 {
		return activities.Setback{}
	}
	buildCtx, stop := workflow.WithCancel(ctx)
	defer stop()
	timedOut := stopAfter(buildCtx, outline.Timeout, "Time limit of the "+o.Kind, stop)

	// The first failure stops the other steps, since all will be undone.
	failures := walk(buildCtx, o, outline, stop)
	switch {
	case ctx.Err() != nil:
		return activities.Setback{Cause: "cancelled in Temporal"}
	case len(failures) == 0:
		return activities.Setback{}
	case timedOut():
		return activities.Setback{Cause: fmt.Sprintf("not done within the install timeout of %s", outline.Timeout), Stalled: true}
	}
	return activities.Setback{Cause: failures[0]}
}
