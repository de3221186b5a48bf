package crash_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/tests/harness"
)

// step is an activity in a workflow.
type step struct {
	workflow, activity string
	// turningBack is set once the workflow's operation is doomed, so that the way back counts apart from the way out.
	turningBack bool
}

type mishap string

const (
	refused mishap = "refused"
	// After replyLost, the step is tried again. After lostForGood, it counts as failed.
	replyLost   mishap = "reply lost"
	lostForGood mishap = "reply lost for good"
	cancelled   mishap = "cancelled"
)

var mishaps = []mishap{refused, replyLost, lostForGood, cancelled}

type fault struct {
	step
	mishap mishap
}

func (f fault) String() string {
	if f.turningBack {
		f.workflow += " turning back"
	}
	return f.activity + " in " + f.workflow + ": " + string(f.mishap)
}

func failure(final bool) error {
	return temporal.NewApplicationErrorWithOptions("a planted fault", "Planted", temporal.ApplicationErrorOptions{NonRetryable: final, NextRetryDelay: 50 * time.Millisecond})
}

// intercept finds the trial that an activity is run for. A workflow's id starts with its deployment's, or else with its own type.
func (l *laboratory) intercept(ctx context.Context, run func() error) error {
	info := activity.GetInfo(ctx)
	parts := strings.Split(info.WorkflowExecution.ID, ":")
	found, watched := l.trials.Load(parts[0])
	if !watched {
		return run()
	}
	t, at, operationID := found.(*trial), step{workflow: info.WorkflowType.Name, activity: info.ActivityType.Name}, "none"
	if len(parts) > 2 {
		operationID = parts[2]
		o, _ := l.Store.Operation(ctx, operationID) // not every workflow has one
		at.turningBack = o.Cause != ""
	}
	switch t.reach(at) {
	case refused:
		return failure(true)
	case replyLost:
		_ = run() // this is the reply that is lost
		return failure(false)
	case lostForGood:
		_ = run()
		return failure(true)
	case cancelled:
		// What the API will not cancel, someone may yet cancel in Temporal.
		if reply, _ := harness.Try(t.t, http.MethodPost, l.URL("/api/v1/operations/"+operationID+"/cancel"), "{}"); reply.Status != http.StatusAccepted {
			_ = l.Temporal.CancelWorkflow(ctx, info.WorkflowExecution.ID, "") // it may have just ended
		} else {
			t.mutex.Lock()
			t.cancelled = operationID
			t.mutex.Unlock()
		}
	}
	if hinder := t.hindrance.Load(); hinder != nil {
		return (*hinder)(ctx, run)
	}
	return run()
}

// reach notes a step, and returns the mishap that is due there, if any. Faults strike in their order, once each.
func (t *trial) reach(at step) (due mishap) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.pending) == 0 && !slices.Contains(t.reached, at) {
		t.reached = append(t.reached, at)
	} else if len(t.pending) > 0 && t.pending[0].step == at {
		due, t.pending = t.pending[0].mishap, t.pending[1:]
	}
	return due
}
