package workers

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/clock"
)

// Steps get as long again as the drain, within these bounds, to wind down and be handed back.
// One that takes longer is repeated as after a crash.
const (
	shortestHandBack = time.Second
	longestHandBack  = 5 * time.Second
)

// drain interrupts the steps that are still running some time after their worker
// was told to stop, and hands them back to their workflows.
type drain struct {
	interceptor.WorkerInterceptorBase
	timeout time.Duration
	over    context.Context
	end     context.CancelFunc
}

func newDrain(working context.Context, timeout time.Duration) *drain {
	d := &drain{timeout: timeout}
	d.over, d.end = context.WithCancel(context.WithoutCancel(working))
	context.AfterFunc(working, func() {
		defer d.end()
		_ = clock.Sleep(d.over, timeout) // cut short once the workers have stopped
	})
	return d
}

// patience is how long a worker waits for its steps in all.
func (d *drain) patience() time.Duration {
	return d.timeout + min(max(d.timeout, shortestHandBack), longestHandBack)
}

func (d *drain) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &drainedStep{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, drain: d}
}

type drainedStep struct {
	interceptor.ActivityInboundInterceptorBase
	drain *drain
}

func (s *drainedStep) ExecuteActivity(ctx context.Context, input *interceptor.ExecuteActivityInput) (any, error) {
	if activity.GetInfo(ctx).IsLocalActivity {
		return s.Next.ExecuteActivity(ctx, input)
	}
	stepCtx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	defer context.AfterFunc(s.drain.over, interrupt)()
	result, err := s.Next.ExecuteActivity(stepCtx, input)
	if err != nil && stepCtx.Err() != nil && ctx.Err() == nil {
		return nil, activities.GiveUp(ctx, "its worker was stopped")
	}
	return result, err
}
