package workflows

import (
	"context"
	"errors"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/audit"
)

const (
	auditType = "audit"
	// A pool that has workers may only be busy. One that has none may be restarting.
	staffedWait, unstaffedWait = 5 * time.Minute, 20 * time.Second
	auditAttempts              = 5
)

func registerAudit(register func(definition any, names ...string)) { register(auditSystems, auditType) }

// auditSystems compares every system with the records. One that is down holds up no other.
func auditSystems(ctx workflow.Context, id string) (failures error) {
	var tasks []activities.AuditTask
	if err := record(ctx, "List the systems", &tasks, activities.BeginAudit, id); err != nil {
		return err
	}
	running := workflow.NewWaitGroup(ctx)
	for _, task := range tasks {
		running.Go(ctx, func(ctx workflow.Context) {
			if cause := auditSystem(ctx, id, task); cause != "" {
				err := record(ctx, "Record the failure of "+task.System, nil, activities.FailAuditOfSystem, id, task.System, cause)
				failures = errors.Join(failures, err)
			}
		})
	}
	running.Wait(ctx)
	return errors.Join(failures, record(ctx, "Record the outcome", nil, activities.FinishAudit, id))
}

// auditSystem returns why a system was not checked, or "".
func auditSystem(ctx workflow.Context, id string, task activities.AuditTask) (cause string) {
	wait := unstaffedWait
	if task.Staffed {
		wait = staffedWait
	}
	err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:              task.Pool,
		Summary:                "Compare " + task.System + " with the records",
		ScheduleToStartTimeout: wait,
		ScheduleToCloseTimeout: audit.TimeLimit / 2,
		HeartbeatTimeout:       activities.HeartbeatTimeout,
		RetryPolicy:            retryPolicy(auditAttempts),
	}), activities.AuditSystem, id, task.System).Get(ctx, nil)
	timeout, timedOut := errors.AsType[*temporal.TimeoutError](err)
	switch {
	case err == nil:
		return ""
	case timedOut && timeout.TimeoutType() == enumspb.TIMEOUT_TYPE_SCHEDULE_TO_START:
		return "no worker of pool " + task.Pool + " took it up: start one, and audit again"
	case timedOut && timeout.TimeoutType() != enumspb.TIMEOUT_TYPE_HEARTBEAT:
		return "it was not done in time"
	}
	return reason(err)
}

// Audits runs audits in a Temporal.
type Audits struct{ Temporal client.Client }

// AuditID returns the id of an audit's workflow.
func AuditID(id string) string { return auditType + ":" + id }

// Start starts an audit's workflow, unless that was done before.
func (a Audits) Start(ctx context.Context, id string) error {
	_, err := a.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       AuditID(id),
		TaskQueue:                activities.WorkflowPool,
		WorkflowIDReusePolicy:    enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		WorkflowExecutionTimeout: audit.TimeLimit,
	}, auditType, id)
	return err
}

// Find reports whether an audit's workflow was started and, if it is over, how it ended.
func (a Audits) Find(ctx context.Context, id string) (started bool, ended string, err error) {
	described, err := a.Temporal.DescribeWorkflowExecution(ctx, AuditID(id), "")
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown {
		return false, "", nil
	} else if err != nil {
		return false, "", err
	}
	if info := described.GetWorkflowExecutionInfo(); info.GetCloseTime() != nil {
		ended = strings.ToLower(info.GetStatus().String())
	}
	return true, ended, nil
}
