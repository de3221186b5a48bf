// Package workers runs the worker pools, and the sweeper that makes sure that
// every accepted operation has a workflow.
package workers

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/workflows"
)

// stopGrace lets short steps finish at shutdown. Longer ones go on after the restart.
const stopGrace = 2 * time.Second

// heartbeatInterval is how soon a step learns of its cancellation: by default that takes 8 seconds.
// It is also how long a busy Temporal may take to answer a heartbeat before the SDK stops the step.
const heartbeatInterval = 3 * time.Second

// Run works for every pool until ctx ends.
func Run(ctx context.Context, temporal client.Client, steps *activities.Activities) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, pool := range []string{
		activities.WorkflowPool, activities.PolicyPool, activities.RuntimePool, activities.ServicePool, activities.MachinePool, activities.SSHPool,
	} {
		w := worker.New(temporal, pool, worker.Options{
			DisableWorkflowWorker:        pool != activities.WorkflowPool,
			WorkerStopTimeout:            stopGrace,
			MaxHeartbeatThrottleInterval: heartbeatInterval,
		})
		if pool == activities.WorkflowPool {
			workflows.Register(w)
		}
		steps.Register(w)
		group.Go(func() error {
			stop := make(chan any)
			defer context.AfterFunc(ctx, func() { close(stop) })()
			if err := w.Run(stop); err != nil {
				return fmt.Errorf("worker pool %s: %w", pool, err)
			}
			return nil
		})
	}
	return group.Wait()
}
