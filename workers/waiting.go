package workers

import (
	"context"
	"errors"
	"slices"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/store"
)

// staffed lists the pools that have a worker.
func (s *sweeper) staffed(ctx context.Context) ([]string, error) {
	workers, err := s.store.Workers(ctx)
	pools := slices.Clone(s.ownPools)
	for pool := range workers {
		pools = append(pools, pool)
	}
	return pools, err
}

// noteWaiting records which of the pools that a running workflow needs now are not staffed.
func (s *sweeper) noteWaiting(ctx context.Context, o store.Operation, running *workflowservice.DescribeWorkflowExecutionResponse, staffed []string) error {
	needed := queuedOn(running)
	for _, child := range running.GetPendingChildren() {
		described, err := s.temporal.DescribeWorkflowExecution(ctx, child.GetWorkflowId(), child.GetRunId())
		if _, unknown := errors.AsType[*serviceerror.NotFound](err); err != nil && !unknown {
			return err
		}
		needed = append(needed, queuedOn(described)...)
	}
	needed = slices.DeleteFunc(append(needed, activities.WorkflowPool), func(pool string) bool { return pool == "" || slices.Contains(staffed, pool) })
	slices.Sort(needed)
	return s.store.SetWaiting(ctx, o.ID, slices.Compact(needed))
}

// queuedOn returns the pool of each step that no worker has taken.
func queuedOn(workflow *workflowservice.DescribeWorkflowExecutionResponse) (pools []string) {
	for _, step := range workflow.GetPendingActivities() {
		if step.GetState() == enumspb.PENDING_ACTIVITY_STATE_SCHEDULED {
			pools = append(pools, step.GetActivityOptions().GetTaskQueue().GetName())
		}
	}
	return pools
}
