package workflows

import (
	"context"
	"slices"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

const (
	// PolicyUpdate is both the type and the id of the workflow that delivers policies.
	// There is at most one, however many servers hear of a change.
	PolicyUpdate = "policy-update"
	// PolicyCatchUp is the type of the workflow that the schedule of the same name starts.
	PolicyCatchUp = "policy-catch-up"

	workQueuedSignal = "work-queued"

	// A batch records its results one by one, and they cause more work while it still runs.
	claimInterval = time.Second
	// Work that is further off than this is left to a later run.
	longestIdle = 35 * time.Second
	// Under unbroken load, a run stops taking work at this length, and hands over when its batches end.
	maxPolicyEvents = 10_000
	// batchTimeout is a backstop. Every call in a batch has a deadline of its own.
	batchTimeout = 30 * time.Minute
)

// WakePolicyUpdate tells the policy-update workflow that there is work, and starts it if need be.
func WakePolicyUpdate(ctx context.Context, temporalClient client.Client) error {
	_, err := temporalClient.SignalWithStartWorkflow(ctx, PolicyUpdate, workQueuedSignal, nil, client.StartWorkflowOptions{
		ID: PolicyUpdate, TaskQueue: activities.WorkflowPool, StaticSummary: "Bring every component's policies up to date",
	}, PolicyUpdate)
	return err
}

// updatePolicies runs the ledger's work until there is none. It holds no state
// of its own, so it may be terminated at any time: the next run carries on.
func updatePolicies(ctx workflow.Context) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	run := policyRun{queued: workflow.GetSignalChannel(ctx, workQueuedSignal)}
	for {
		info := workflow.GetInfo(ctx)
		if info.GetCurrentHistoryLength() >= maxPolicyEvents || info.GetContinueAsNewSuggested() && len(run.running) == 0 {
			if err := workflow.Await(ctx, func() bool { return len(run.running) == 0 }); err != nil {
				return err
			}
			run.takeSignals()
			return workflow.NewContinueAsNewError(ctx, PolicyUpdate)
		}

		run.takeSignals()
		run.ended = false
		var round activities.PolicyRound
		if err := record(ctx, "Take the work that is due", &round, activities.ClaimPolicyWork, slices.Clone(run.running)); err != nil {
			return err
		}
		for _, batch := range round.Batches {
			run.start(ctx, batch)
		}

		wait := claimInterval
		if len(run.running) == 0 && !run.stirred() {
			if !round.Waiting || round.Wait > longestIdle {
				return nil
			}
			wait = max(round.Wait, time.Millisecond)
		}
		if _, err := workflow.AwaitWithTimeout(ctx, wait, run.stirred); err != nil {
			return err
		}
	}
}

type policyRun struct {
	queued  workflow.ReceiveChannel
	running []int64
	// ended is set when a batch has ended since the last claim began.
	ended bool
}

func (r *policyRun) stirred() bool { return r.ended || r.queued.Len() > 0 }

func (r *policyRun) takeSignals() {
	for r.queued.Len() > 0 {
		r.queued.ReceiveAsync(nil)
	}
}

// start runs a batch once. Whatever it leaves undone, the next claim hands out again.
func (r *policyRun) start(ctx workflow.Context, batch activities.PolicyBatch) {
	r.running = append(r.running, batch.ID)
	result := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           batch.Pool,
		Summary:             batch.Title,
		StartToCloseTimeout: batchTimeout,
		// A pool with no worker must not keep a full run from handing over.
		ScheduleToStartTimeout: time.Minute,
		HeartbeatTimeout:       activities.HeartbeatTimeout,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 1},
	}), batch.Activity, batch.ID)
	workflow.Go(ctx, func(ctx workflow.Context) {
		if err := result.Get(ctx, nil); err != nil {
			workflow.GetLogger(ctx).Warn("policy work was cut short, and will be done again", "work", batch.Title, "reason", reason(err))
		}
		r.running = slices.DeleteFunc(r.running, func(id int64) bool { return id == batch.ID })
		r.ended = true
	})
}

// catchUp only queues the checks. The policy-update workflow makes them.
func catchUp(ctx workflow.Context) error {
	return record(ctx, "Queue a check of every policy and component", nil, activities.BeginCatchUp)
}
