package workflows

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

const (
	// DriftRound is the type of the workflow that checks every deployment, and the name of its schedule.
	DriftRound = "drift-round"
	// DriftCheck is the type of the one that checks a single deployment on request.
	DriftCheck = "drift-check"

	// These are how long a pool whose workers are all busy is waited for.
	roundPatience, checkPatience = 2 * time.Minute, 20 * time.Second
	driftCheckTimeout            = 3 * time.Minute
	inspectionAttempts           = 3
)

func registerDrift(register func(definition any, names ...string)) {
	register(driftRound, DriftRound)
	register(driftCheck, DriftCheck)
}

// CheckDrift returns once the store has what a fresh look at a deployment found. It passes over one that is busy.
func CheckDrift(ctx context.Context, temporalClient client.Client, deploymentID string) error {
	ctx, cancel := context.WithTimeout(ctx, driftCheckTimeout)
	defer cancel()
	// A check that is under way is not joined, since it may have looked too early.
	o := activities.Operation{DeploymentID: deploymentID, Kind: DriftCheck, ID: uuid.NewString()}
	run, err := temporalClient.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       ID(o),
		TaskQueue:                activities.WorkflowPool,
		WorkflowExecutionTimeout: driftCheckTimeout,
		TypedSearchAttributes:    searchAttributes(o),
		StaticSummary:            fmt.Sprintf("check `%s` for drift", deploymentID),
	}, DriftCheck, deploymentID)
	if err != nil {
		return err
	}
	return run.Get(ctx, nil)
}

func driftCheck(ctx workflow.Context, deploymentID string) error {
	_, err := inspection{deploymentID, checkPatience}.run(ctx)
	return err
}

// driftRound has a few events for each pool, however many deployments there are.
func driftRound(ctx workflow.Context) error {
	all := inspection{patience: roundPatience}
	began, err := all.run(ctx)
	if err != nil {
		return err
	}
	return all.start(ctx, activities.WorkflowPool, "End the round", activities.EndDriftRound, began).Get(ctx, nil)
}

// inspection looks at one deployment, or at all if it names none.
type inspection struct {
	deploymentID string
	patience     time.Duration
}

// run asks all pools side by side, so that none holds up another.
func (i inspection) run(ctx workflow.Context) (began time.Time, err error) {
	var check activities.DriftCheck
	if err := record(ctx, "List the pools", &check, activities.BeginDriftCheck, i.deploymentID); err != nil {
		return began, err
	}
	parts := []workflow.Future{i.start(ctx, activities.WorkflowPool, "Inspect keys and Inventory", activities.InspectRecords, i.deploymentID)}
	for _, pool := range check.Pools {
		part, done := workflow.NewFuture(ctx)
		workflow.Go(ctx, func(ctx workflow.Context) { done.Set(nil, i.inspectPool(ctx, pool)) })
		parts = append(parts, part)
	}
	return check.Began, awaitAll(ctx, parts)
}

func (i inspection) inspectPool(ctx workflow.Context, pool activities.DriftPool) error {
	why := "it has no worker"
	if pool.Attended {
		err := i.start(ctx, pool.Name, "Inspect the components of pool "+pool.Name, activities.InspectComponents, i.deploymentID).Get(ctx, nil)
		if err == nil || ctx.Err() != nil {
			return err
		}
		why = reason(err)
		if _, timedOut := errors.AsType[*temporal.TimeoutError](err); timedOut {
			why = "its workers are busy or gone"
		}
	}
	return i.start(ctx, activities.WorkflowPool, "Note that pool "+pool.Name+" could not be asked",
		activities.NoteUninspected, i.deploymentID, pool.Name, why).Get(ctx, nil)
}

// start differs from chore in trying again, or else each restart of a worker would leave a whole pool unknown.
func (i inspection) start(ctx workflow.Context, pool, title, activity string, args ...any) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:              pool,
		Summary:                title,
		ScheduleToCloseTimeout: time.Hour,
		ScheduleToStartTimeout: i.patience,
		HeartbeatTimeout:       activities.HeartbeatTimeout,
		RetryPolicy:            retryPolicy(inspectionAttempts),
	}), activity, args...)
}
