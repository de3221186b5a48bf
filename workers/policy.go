package workers

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/workflows"
)

// wakeInterval spaces the signals of a burst of notices.
const wakeInterval = 50 * time.Millisecond

// DeliverPolicies catches up, and then keeps the policy-update workflow running
// whenever the ledger has work, until ctx ends. Every server may do so at once.
func DeliverPolicies(ctx context.Context, temporalClient client.Client, inbox *delivery.Inbox, log *slog.Logger) {
	persist(ctx, log, "catch up on policies", inbox.CatchUp)
	for {
		persist(ctx, log, "start the policy-update workflow", func(ctx context.Context) error {
			due, err := inbox.Ledger.Due(ctx)
			if due {
				err = workflows.WakePolicyUpdate(ctx, temporalClient)
			}
			return err
		})
		if clock.Sleep(ctx, wakeInterval) != nil {
			return
		}
		select {
		case <-inbox.Queued():
		case <-time.After(sweepInterval):
		case <-ctx.Done():
		}
	}
}

// ScheduleCatchUp makes sure that Temporal starts a catch-up at the given interval.
func ScheduleCatchUp(ctx context.Context, temporalClient client.Client, every time.Duration, log *slog.Logger) {
	schedule(ctx, temporalClient, workflows.PolicyCatchUp, every, log)
}

// schedule creates or adjusts the schedule of a workflow type. One that an operator has paused stays so.
func schedule(ctx context.Context, temporalClient client.Client, workflowType string, every time.Duration, log *slog.Logger) {
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: every}}}
	persist(ctx, log, "schedule "+workflowType, func(ctx context.Context) error {
		schedules := temporalClient.ScheduleClient()
		_, err := schedules.Create(ctx, client.ScheduleOptions{
			ID: workflowType, Spec: spec,
			Action: &client.ScheduleWorkflowAction{ID: workflowType, Workflow: workflowType, TaskQueue: activities.WorkflowPool},
			// What was missed during an outage is not made up for: one run does all that is needed.
			CatchupWindow: time.Minute,
		})
		if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			return err
		}
		return schedules.GetHandle(ctx, workflowType).Update(ctx, client.ScheduleUpdateOptions{
			DoUpdate: func(input client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
				current := input.Description.Schedule
				if current.Spec != nil && len(current.Spec.Intervals) == 1 && current.Spec.Intervals[0].Every == every {
					return nil, temporal.ErrSkipScheduleUpdate
				}
				current.Spec = &spec
				return &client.ScheduleUpdate{Schedule: &current}, nil
			},
		})
	})
}

// persist tries something until it succeeds or ctx ends. Only the first failure is logged.
func persist(ctx context.Context, log *slog.Logger, what string, try func(context.Context) error) {
	for attempt := 1; ; attempt++ {
		attemptCtx, cancel := context.WithTimeout(ctx, sweepTimeout)
		err := try(attemptCtx)
		cancel()
		if err == nil || ctx.Err() != nil {
			return
		}
		if attempt == 1 {
			log.Warn("could not "+what+"; trying again shortly", "error", err)
		}
		if clock.Sleep(ctx, sweepInterval) != nil {
			return
		}
	}
}
