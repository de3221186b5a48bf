// Package workers runs the worker pools, and the sweeper that makes sure that
// every accepted operation has a workflow.
package workers

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/workflows"
)

// heartbeatInterval is how soon a step learns of its cancellation: by default that takes 8 seconds.
// It is also how long a busy Temporal may take to answer a heartbeat before the SDK stops the step.
const heartbeatInterval = 3 * time.Second

// Options say what one process works for, and how hard.
type Options struct {
	Identity string
	Pools    []string
	Settings config.Workers
}

// Names returns the sorted names of a site's pools.
func Names(settings config.Config) []string { return settings.Pools() }

// Run works for the pools until ctx ends, and then drains them.
func Run(ctx context.Context, temporal client.Client, steps interface{ Register(worker.ActivityRegistry) }, options Options) error {
	group, ctx := errgroup.WithContext(ctx)
	drain := newDrain(ctx, options.Settings.DrainTimeout)
	defer drain.end()
	for _, pool := range options.Pools {
		limits := options.Settings.Limits(pool)
		w := worker.New(temporal, pool, worker.Options{
			Identity:                           options.Identity,
			DisableWorkflowWorker:              pool != activities.WorkflowPool,
			MaxConcurrentActivityExecutionSize: limits.Concurrency,
			TaskQueueActivitiesPerSecond:       limits.Rate,
			WorkerStopTimeout:                  drain.patience(),
			MaxHeartbeatThrottleInterval:       heartbeatInterval,
			Interceptors:                       []interceptor.WorkerInterceptor{drain},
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
