package workers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workflows"
)

const (
	sweepInterval = 2 * time.Second
	sweepTimeout  = 10 * time.Second
)

// Sweep looks after unfinished operations until ctx ends. It starts the workflow of one
// that was accepted just before a crash, starts anew one that someone terminated, and notes
// which wait for a pool with no worker. Any number of sweepers may run at once, and they take turns.
func Sweep(ctx context.Context, temporal client.Client, records *store.Store, ownPools []string, log *slog.Logger) {
	s := &sweeper{temporal: temporal, store: records, ownPools: ownPools, log: log}
	// Each pass leaves alone what was accepted since the one before, which the API is still starting.
	for accepted := time.Now(); ctx.Err() == nil; {
		began := time.Now()
		if err := s.sweep(ctx, accepted); err != nil && ctx.Err() == nil {
			log.Warn("some operations could not be checked; trying again shortly", "error", err)
		}
		accepted = began
		select {
		case <-ctx.Done():
		case <-time.After(sweepInterval):
		}
	}
}

type sweeper struct {
	temporal client.Client
	store    *store.Store
	ownPools []string
	log      *slog.Logger
	// cutOff is set while Temporal does not answer.
	cutOff bool
}

func (s *sweeper) sweep(ctx context.Context, acceptedBefore time.Time) error {
	unfinished, err := s.store.Unfinished(ctx, acceptedBefore)
	if err != nil || len(unfinished) == 0 {
		return err
	}
	if mine, err := s.takeTurn(ctx); err != nil || !mine {
		return err
	}
	staffed, err := s.staffed(ctx)
	if err != nil {
		return err
	}
	for _, o := range unfinished {
		if failure := s.lookAfter(ctx, o, staffed); failure != nil {
			err = fmt.Errorf("%s of %s: %w", o.Kind, o.DeploymentID, failure)
		}
	}
	return err
}

// takeTurn leaves the sweep to others while this process cannot reach Temporal,
// and once more after that, so that the workers have time to report back.
func (s *sweeper) takeTurn(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	_, err := s.temporal.CheckHealth(ctx, nil)
	wasCutOff := s.cutOff
	if s.cutOff = err != nil; s.cutOff || wasCutOff {
		return false, err
	}
	return s.store.BeginSweep(ctx, sweepInterval*3/4)
}

func (s *sweeper) lookAfter(ctx context.Context, o store.Operation, staffed []string) error {
	ctx, cancel := context.WithTimeout(requestid.With(ctx, o.Request.ID), sweepTimeout)
	defer cancel()
	described, err := s.temporal.DescribeWorkflowExecution(ctx, workflows.ID(activities.Identify(o)), "")
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown {
		return workflows.Start(ctx, s.temporal, activities.Identify(o))
	} else if err != nil {
		return err
	}

	status := described.GetWorkflowExecutionInfo().GetStatus()
	if status == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enumspb.WORKFLOW_EXECUTION_STATUS_PAUSED {
		if o.Cancelled && !described.GetWorkflowExtendedInfo().GetCancelRequested() {
			return workflows.Cancel(ctx, s.temporal, activities.Identify(o))
		}
		return s.noteWaiting(ctx, o, described, staffed)
	}
	// A workflow records its outcome before it closes, so the operation should have ended by now.
	ended := strings.ToLower(status.String())
	if status == enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED {
		// If not, the store was restored. An undo would miss what was made since the backup; a new run finds it.
		o, err = s.store.Operation(ctx, o.ID)
	} else {
		// If not, the workflow was cut short, and the next run must undo an install.
		o, err = s.store.Abort(ctx, o.ID, "its workflow ended early in Temporal: "+ended)
	}
	if err != nil || o.Status != store.Processing {
		return err
	}
	s.log.Warn("starting a workflow again that ended before its operation did",
		"deployment", o.DeploymentID, "operation", o.ID, "workflow_status", ended)
	return workflows.Start(ctx, s.temporal, activities.Identify(o))
}
