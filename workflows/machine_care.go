package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

// The types of the workflows that the schedules of the same names start.
const (
	MachineWatch = "machine-watch"
	MachineSweep = "machine-sweep"
)

// watchMachines checks each machine's health and metrics, and then acts on them.
func watchMachines(ctx workflow.Context) error {
	checked := chore(ctx, activities.SSHPool, "Check each machine", activities.CheckMachines).Get(ctx, nil)
	return errors.Join(checked, chore(ctx, activities.WorkflowPool, "Replace and scale", activities.TendMachines).Get(ctx, nil))
}

// sweepMachines compares each cloud with the record. One that is down holds up no other.
func sweepMachines(ctx workflow.Context) (failures error) {
	var names []string
	if err := record(ctx, "List the clouds", &names, activities.ListClouds); err != nil {
		return err
	}
	sweeps := make([]workflow.Future, len(names))
	for i, name := range names {
		sweeps[i] = chore(ctx, activities.MachinePool, "Compare cloud "+name+" with the record", activities.SweepCloud, name)
	}
	for _, sweep := range sweeps {
		failures = errors.Join(failures, sweep.Get(ctx, nil))
	}
	return failures
}

// chore is tried once: the schedule's next run is its retry.
func chore(ctx workflow.Context, pool, title, activity string, args ...any) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:              pool,
		Summary:                title,
		ScheduleToCloseTimeout: time.Hour,
		HeartbeatTimeout:       activities.HeartbeatTimeout,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 1},
	}), activity, args...)
}
