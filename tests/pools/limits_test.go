package pools_test

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/workers"
	"github.com/loopwright/loopwright/workflows"
)

const stepsEach, atOnce, perSecond = 12, 3, 2

// counted stands for the steps of one process. An operation runs stepsEach of them at once, in the pool that its id names.
type counted struct {
	// Steps in the SSH pool last until release is closed.
	release        <-chan struct{}
	running, ended atomic.Int32
	overfull       atomic.Bool
}

func (c *counted) Register(registry worker.ActivityRegistry) {
	for name, run := range map[string]any{
		activities.BeginInstall: func(_ context.Context, pool string) (activities.Outline, error) {
			task := activities.Task{Steps: []activities.Step{{Activity: "Work", Pool: pool}}}
			return activities.Outline{Tasks: slices.Repeat([]activities.Task{task}, stepsEach), Timeout: time.Hour}, nil
		},
		activities.FinishInstall: func(context.Context, string) (activities.Outcome, error) { return activities.Outcome{}, nil },
		"Work":                   c.work,
	} {
		registry.RegisterActivityWithOptions(run, activity.RegisterOptions{Name: name})
	}
}

func (c *counted) work(ctx context.Context, pool string, _ activities.Subject) error {
	if pool != config.SSHPool {
		return nil
	}
	if c.running.Add(1) > atOnce {
		c.overfull.Store(true)
	}
	defer c.running.Add(-1)
	for {
		select {
		case <-c.release:
			c.ended.Add(1)
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
			activity.RecordHeartbeat(ctx)
		}
	}
}

func (g ground) limitsHold(t *testing.T) {
	g.cluster(t, "").AddAPI().Drain() // it sets the namespace up
	temporal, release := g.temporal.Client(namespaceOf(t)), make(chan struct{})
	options := workers.Options{Pools: config.Default().Pools(), Settings: config.Workers{
		DrainTimeout: time.Minute,
		Pools:        map[string]config.Pool{config.SSHPool: {Concurrency: atOnce}, config.ServicePool: {Rate: perSecond}},
	}}
	working, stop := context.WithCancel(t.Context())
	defer stop()
	var stopped sync.WaitGroup
	both := []*counted{{release: release}, {release: release}}
	for _, steps := range both {
		stopped.Go(func() {
			assert.NoError(t, workers.Run(working, temporal, steps, options, slog.New(slog.DiscardHandler)))
		})
	}
	start := func(pool string) (wait func()) {
		o := activities.Operation{ID: pool, DeploymentID: "d", Kind: "install"}
		require.NoError(t, workflows.Start(t.Context(), temporal, o))
		return func() {
			require.NoError(t, temporal.GetWorkflow(t.Context(), workflows.ID(o), "").Get(t.Context(), nil))
		}
	}

	start(config.SSHPool)
	full := func() bool { return both[0].running.Load()+both[1].running.Load() >= 2*atOnce }
	harness.Until(t, "SSH is full", full)
	start(config.RuntimePool)()

	// A slow machine only makes this longer. Two workers that each had the rate would take under 3 seconds.
	began := time.Now()
	start(config.ServicePool)()
	assert.Greater(t, time.Since(began), 7*time.Second/2)

	harness.Until(t, "SSH is still full", full)
	stop()
	close(release)
	stopped.Wait()
	for _, steps := range both {
		assert.False(t, steps.overfull.Load())
		assert.Positive(t, steps.ended.Load(), "a drain lets running steps finish")
	}
}
