package workflows

import (
	"errors"
	"slices"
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

// poolsByCloud marks the histories in which a cloud may have pools of its own.
const poolsByCloud = "pools-by-cloud"

// watchMachines checks each machine's health and metrics, and then acts on them.
func watchMachines(ctx workflow.Context) error {
	clouds := []activities.CloudPools{{SSH: activities.SSHPool}}
	if workflow.GetVersion(ctx, poolsByCloud, workflow.DefaultVersion, 1) > workflow.DefaultVersion {
		if err := record(ctx, "List the clouds", &clouds, activities.ListCloudPools); err != nil {
			return err
		}
	}
	var pools []string
	var checks []workflow.Future
	for _, cloud := range clouds {
		if !slices.Contains(pools, cloud.SSH) {
			pools, checks = append(pools, cloud.SSH), append(checks, chore(ctx, cloud.SSH, "Check each machine", activities.CheckMachines))
		}
	}
	checked := awaitAll(ctx, checks)
	return errors.Join(checked, chore(ctx, activities.WorkflowPool, "Replace and scale", activities.TendMachines).Get(ctx, nil))
}

// sweepMachines compares each cloud with the record. One that is down holds up no other.
func sweepMachines(ctx workflow.Context) error {
	clouds, err := listClouds(ctx)
	if err != nil {
		return err
	}
	sweeps := make([]workflow.Future, len(clouds))
	for i, cloud := range clouds {
		sweeps[i] = chore(ctx, cloud.Machines, "Compare cloud "+cloud.Cloud+" with the record", activities.SweepCloud, cloud.Cloud)
	}
	return awaitAll(ctx, sweeps)
}

func listClouds(ctx workflow.Context) (clouds []activities.CloudPools, err error) {
	if workflow.GetVersion(ctx, poolsByCloud, workflow.DefaultVersion, 1) > workflow.DefaultVersion {
		err = record(ctx, "List the clouds", &clouds, activities.ListCloudPools)
		return clouds, err
	}
	var names []string
	err = record(ctx, "List the clouds", &names, activities.ListClouds)
	for _, name := range names {
		clouds = append(clouds, activities.CloudPools{Cloud: name, Machines: activities.MachinePool})
	}
	return clouds, err
}

func awaitAll(ctx workflow.Context, chores []workflow.Future) (failures error) {
	for _, chore := range chores {
		failures = errors.Join(failures, chore.Get(ctx, nil))
	}
	return failures
}

// chore is tried once: the schedule's next run is its retry.
func chore(ctx workflow.Context, pool, title, activity string, args ...any) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:              pool,
		Summary:                title,
		ScheduleToCloseTimeout: time.Hour,
		// A pool with no worker must not stop the care of the other clouds.
		ScheduleToStartTimeout: 30 * time.Second,
		HeartbeatTimeout:       activities.HeartbeatTimeout,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 1},
	}), activity, args...)
}
