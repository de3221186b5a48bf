package metrics

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/activities"
)

// The outcomes of an attempt at a step. One that is refused is not tried again.
const (
	succeeded  = "succeeded"
	failed     = "failed"
	refused    = "refused"
	cancelled  = "cancelled"
	handedBack = "handed_back"
)

// Interceptor measures the steps that this process runs, and the operations that they finish.
func (m *Metrics) Interceptor() interceptor.Interceptor { return &meter{metrics: m} }

// Expect makes the series of some pools begin at 0.
func (m *Metrics) Expect(pools []string) {
	for _, pool := range pools {
		m.stepsRunning.WithLabelValues(pool)
		for _, outcome := range []string{succeeded, failed, refused, cancelled, handedBack} {
			m.steps.WithLabelValues(pool, outcome)
		}
	}
}

type meter struct {
	interceptor.InterceptorBase
	metrics *Metrics
}

func (m *meter) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &meteredStep{interceptor.ActivityInboundInterceptorBase{Next: next}, m.metrics}
}

type meteredStep struct {
	interceptor.ActivityInboundInterceptorBase
	*Metrics
}

func (s *meteredStep) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	info, began, outcome := activity.GetInfo(ctx), time.Now(), failed // as a panic is
	running := s.stepsRunning.WithLabelValues(info.TaskQueue)
	running.Inc()
	defer func() {
		running.Dec()
		s.steps.WithLabelValues(info.TaskQueue, outcome).Inc()
		s.stepDuration.WithLabelValues(info.TaskQueue).Observe(time.Since(began).Seconds())
	}()
	result, err := s.Next.ExecuteActivity(ctx, in)
	outcome = outcomeOf(ctx, err)
	if err == nil && mayFinishOperation(info.ActivityType.Name) {
		operationID, _ := in.Args[0].(string)
		s.countFinished(ctx, operationID, began)
	}
	return result, err
}

func mayFinishOperation(step string) bool {
	return step == activities.FinishInstall || step == activities.FinishUndo || step == activities.NextLeg
}

func outcomeOf(ctx context.Context, err error) string {
	switch failure, _ := errors.AsType[*temporal.ApplicationError](err); {
	case err == nil:
		return succeeded
	case failure != nil && failure.Type() == activities.HandedBack:
		return handedBack
	case errors.Is(ctx.Err(), context.Canceled):
		return cancelled
	case failure != nil && failure.NonRetryable():
		return refused
	}
	return failed
}

// countFinished counts an operation only if it ended during this step, since a step may be repeated.
func (m *Metrics) countFinished(ctx context.Context, operationID string, since time.Time) {
	o, err := m.store.Operation(ctx, operationID)
	if err != nil || o.FinishedAt.Before(since.Truncate(time.Millisecond)) {
		return
	}
	m.operations.WithLabelValues(string(o.Kind), string(o.Status)).Inc()
	m.operationDuration.WithLabelValues(string(o.Kind)).Observe(max(o.FinishedAt.Sub(o.CreatedAt), 0).Seconds())
}
