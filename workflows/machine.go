package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

const (
	longestBackoff = 5 * time.Minute
	// quotaPatience multiplies the backoff: a quota is raised by people.
	quotaPatience = 6
	// windDown lets a step end by itself once its attempt has timed out.
	windDown = 5 * time.Minute
	// releaseTimeout is a backstop. The step has a deadline of its own.
	releaseTimeout = 30 * time.Minute
	// partingTries is how often a cancelled workflow tries its release, before it leaves that to its operation's undo.
	partingTries = 5
)

// provisionMachine ends with one machine that is ready, or with none. Whatever goes
// wrong with an attempt, its machine is released before the request is issued again.
func provisionMachine(ctx workflow.Context, operationID string, subject activities.Subject) error {
	p := provisioning{operationID: operationID, subject: subject}
	for number := 1; ; number++ {
		var attempt activities.MachineAttempt
		if err := record(ctx, fmt.Sprintf("Record request %d", number), &attempt, activities.RecordMachine, operationID, subject, number); err != nil {
			return err
		}
		p.subject.Machine = attempt.ID
		p.machinePool, p.sshPool = cmp.Or(attempt.Pools.Machines, activities.MachinePool), cmp.Or(attempt.Pools.SSH, activities.SSHPool)
		setback := p.bringUp(ctx, attempt)
		if setback == nil {
			return nil
		}
		if err := p.release(ctx, setback.cause); err != nil || ctx.Err() != nil {
			return temporal.NewCanceledError()
		}
		if setback.hopeless {
			return temporal.NewNonRetryableApplicationError(setback.cause, failedOperation, nil)
		}
		if number >= attempt.Attempts {
			return temporal.NewNonRetryableApplicationError(fmt.Sprintf("attempt %d of %d failed: %s", number, attempt.Attempts, setback.cause), failedOperation, nil)
		}
		wait := backoff(attempt.Backoff, number)
		if setback.overQuota {
			wait *= quotaPatience
		}
		if err := workflow.NewTimerWithOptions(ctx, wait, workflow.TimerOptions{Summary: "Back off, then issue the request again"}).Get(ctx, nil); err != nil {
			return err
		}
	}
}

func backoff(first time.Duration, failures int) time.Duration {
	wait := first
	for ; failures > 1 && wait < longestBackoff; failures-- {
		wait = min(2*wait, longestBackoff)
	}
	return wait
}

type provisioning struct {
	operationID string
	subject     activities.Subject
	// These are the pools of the machine's cloud.
	machinePool, sshPool string
}

// machineSetback is why an attempt failed.
type machineSetback struct {
	cause string
	// hopeless is set when the cloud refused the request itself, as it would again.
	hopeless  bool
	overQuota bool
}

// bringUp runs one attempt against the clock. It returns only when none of its steps is running any more.
func (p provisioning) bringUp(ctx workflow.Context, attempt activities.MachineAttempt) *machineSetback {
	attemptCtx, stop := workflow.WithCancel(ctx)
	defer stop()
	timedOut := stopAfter(attemptCtx, attempt.Timeout, "Time limit of the attempt", stop)
	for _, step := range []struct{ activity, pool, title string }{
		{activities.StartMachine, p.machinePool, "Start the machine"},
		{activities.ReachMachine, p.sshPool, "Wait for SSH"},
		{activities.InstallMachine, p.sshPool, "Run the install"},
		{activities.VerifyMachine, p.sshPool, "Verify the machine"},
	} {
		err := attemptCtx.Err()
		if err == nil {
			err = p.run(attemptCtx, step.activity, step.pool, step.title, attempt.Timeout+windDown, 0)
		}
		switch {
		case err == nil:
			continue
		case ctx.Err() != nil:
			return &machineSetback{cause: "cancelled"}
		case timedOut():
			return &machineSetback{cause: fmt.Sprintf("not ready within the timeout of %s (at: %s)", attempt.Timeout, step.title)}
		}
		return &machineSetback{
			cause:     step.title + ": " + reason(err),
			hopeless:  step.activity == activities.StartMachine && hasType(err, activities.Refused),
			overQuota: hasType(err, activities.QuotaUsedUp),
		}
	}
	return nil
}

// release tries until the cloud confirms. It gives up only once cancelled, and the release then stays pending in the undo log.
func (p provisioning) release(ctx workflow.Context, cause string) error {
	const title = "Release the machine"
	p.subject.Cause = cause
	if ctx.Err() == nil && p.run(ctx, activities.ReleaseMachine, p.machinePool, title, releaseTimeout, 0) == nil {
		return nil
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	return p.run(ctx, activities.ReleaseMachine, p.machinePool, title, releaseTimeout, partingTries)
}

func (p provisioning) run(ctx workflow.Context, activity, pool, title string, timeout time.Duration, attempts int32) error {
	step := activities.Step{Activity: activity, Pool: pool, Subject: p.subject}
	step.Title = title
	return runStep(ctx, p.operationID, step, timeout, attempts)
}

func hasType(err error, name string) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == name
}
