package workers

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/workflows"
)

// Schedule makes sure that Temporal starts the recurring workflows at the configured intervals.
func Schedule(ctx context.Context, temporalClient client.Client, settings config.Config, log *slog.Logger) {
	schedule(ctx, temporalClient, workflows.PolicyCatchUp, settings.Policy.CatchUpInterval, log)
	if len(settings.Clouds) > 0 {
		schedule(ctx, temporalClient, workflows.MachineWatch, settings.Machines.WatchInterval, log)
		schedule(ctx, temporalClient, workflows.MachineSweep, settings.Machines.SweepInterval, log)
	}
	if settings.Drift.Interval > 0 {
		schedule(ctx, temporalClient, workflows.DriftRound, settings.Drift.Interval, log)
	} else {
		unschedule(ctx, temporalClient, workflows.DriftRound, log)
	}
}

// unschedule deletes the schedule of a workflow type, if an earlier configuration has left one.
func unschedule(ctx context.Context, temporalClient client.Client, workflowType string, log *slog.Logger) {
	persist(ctx, log, "delete the schedule "+workflowType, func(ctx context.Context) error {
		err := temporalClient.ScheduleClient().GetHandle(ctx, workflowType).Delete(ctx)
		if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
			return nil
		}
		return err
	})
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
