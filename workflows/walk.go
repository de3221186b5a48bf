package workflows

import (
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
		var err error
		if step.IsWorkflow {
			err = runChild(ctx, o, step)
		} else {
			err = runStep(ctx, o.ID, step, outline.Timeout, outline.Attempts)
		}
		if err != nil {
			return step.Title + ": " + reason(err)
		}
	}
	return ""
}
