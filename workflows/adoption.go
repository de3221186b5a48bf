package workflows

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

const (
	surveyWorkflow = "survey"
	// A caller waits for a survey. The workflow outlasts its steps, so that it can say why they failed.
	surveyStepTimeout = 25 * time.Second
	surveyTimeout     = 30 * time.Second
	surveyAttempts    = 3
)

// An adoption and a disown differ from an install and an uninstall only in the steps that they are given.
func registerAdoption(register func(definition any, names ...string)) {
	register(install, "adopt")
	register(uninstall, "disown")
	register(survey, surveyWorkflow)
}

// survey has each pool look for what Cloudify installed. The question and the answers are in the store.
func survey(ctx workflow.Context, incarnation string, pools []string) error {
	looks := make([]workflow.Future, len(pools))
	for i, pool := range pools {
		looks[i] = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue:              pool,
			Summary:                "Look for what Cloudify installed",
			ScheduleToCloseTimeout: surveyStepTimeout,
			HeartbeatTimeout:       activities.HeartbeatTimeout,
			RetryPolicy:            retryPolicy(surveyAttempts),
		}), activities.SurveyClusters, incarnation)
	}
	var failures []string
	for i, look := range looks {
		err := look.Get(ctx, nil)
		if failure, told := errors.AsType[*temporal.ApplicationError](err); told {
			failures = append(failures, failure.Message())
		} else if err != nil {
			failures = append(failures, fmt.Sprintf("no worker of pool %s answered within %s: see whether one runs, and reaches its cluster", pools[i], surveyStepTimeout))
		}
	}
	return verdict(ctx, strings.Join(failures, "; "))
}

// Survey has some pools answer a survey that is open in the store, and waits for them.
func Survey(ctx context.Context, temporalClient client.Client, deploymentID, incarnation string, pools []string) error {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	o := activities.Operation{ID: incarnation, DeploymentID: deploymentID, Kind: surveyWorkflow}
	run, err := temporalClient.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       ID(o),
		TaskQueue:                activities.WorkflowPool,
		WorkflowExecutionTimeout: surveyTimeout,
		WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		TypedSearchAttributes:    searchAttributes(o),
		StaticSummary:            fmt.Sprintf("look for `%s`", deploymentID),
	}, surveyWorkflow, incarnation, pools)
	if err != nil {
		return fmt.Errorf("start a workflow in Temporal: %w", err)
	}
	err = run.Get(ctx, nil)
	if failure, told := errors.AsType[*temporal.ApplicationError](err); told {
		return errors.New(failure.Message())
	} else if err != nil {
		return fmt.Errorf("its workflow did not end within %s: see whether a worker of pool %s runs (%w)", surveyTimeout, activities.WorkflowPool, err)
	}
	return nil
}
