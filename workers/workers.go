// Package workers runs the worker pools, and the sweeper that makes sure that
// every accepted operation has a workflow.
package workers

import (
	"context"
	"fmt"
	"log/slog"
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

// pollers is twice the default: a task that finds none waiting is first written to Temporal's database.
const pollers = 4

// Options say what one process works for, and how hard.
type Options struct {
	Identity string
	Pools    []string
	Settings config.Workers
}

// Steps is what the workers of every pool run.
type Steps interface{ Register(worker.ActivityRegistry) }

// Run works for the pools until ctx ends, and then drains them. It waits for a Temporal that does not answer.
func Run(ctx context.Context, temporal client.Client, steps Steps, options Options, log *slog.Logger) error {
	group, ctx := errgroup.WithContext(ctx)
	drain := newDrain(ctx, options.Settings.DrainTimeout)
	defer drain.end()
	for _, pool := range options.Pools {
		group.Go(func() error {
			var w worker.Worker
			fatal := make(chan error, 1)
			persist(ctx, log, "start the workers of pool "+pool, func(context.Context) error {
				// A worker that failed to start cannot be started again.
				candidate := newWorker(temporal, pool, options, drain, fatal)
				steps.Register(candidate)
				err := candidate.Start()
				if err == nil {
					w = candidate
				}
				return err
			})
			if w == nil {
				return nil
			}
			defer w.Stop()
			select {
			case err := <-fatal:
				return fmt.Errorf("worker pool %s: %w", pool, err)
			case <-ctx.Done():
				return nil
			}
		})
	}
	return group.Wait()
}

func newWorker(temporal client.Client, pool string, options Options, drain *drain, fatal chan<- error) worker.Worker {
	limits := options.Settings.Limits(pool)
	w := worker.New(temporal, pool, worker.Options{
		Identity:                           options.Identity,
		DisableWorkflowWorker:              pool != activities.WorkflowPool,
		MaxConcurrentActivityExecutionSize: limits.Concurrency,
		MaxConcurrentActivityTaskPollers:   pollers,
		MaxConcurrentWorkflowTaskPollers:   2 * pollers, // half of them poll the worker's own queue
		TaskQueueActivitiesPerSecond:       limits.Rate,
		WorkerStopTimeout:                  drain.patience(),
		MaxHeartbeatThrottleInterval:       heartbeatInterval,
		Interceptors:                       []interceptor.WorkerInterceptor{drain},
		OnFatalError: func(err error) {
			select {
			case fatal <- err:
			default:
			}
		},
	})
	if pool == activities.WorkflowPool {
		workflows.Register(w)
	}
	return w
}
