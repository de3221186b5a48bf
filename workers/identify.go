package workers

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/telemetry"
)

const requestHeader = "request-id"

// Identify carries the id of a request into the workflow that it starts, its steps and their
// log lines, and logs the steps that fail. To label their spans too, it must be added after tracing.
func Identify(options *client.Options) {
	options.ContextPropagators = append(options.ContextPropagators, requestCarrier{})
	options.Interceptors = append(options.Interceptors, &identifier{})
}

// requestCarrier uses a header, which replay does not compare. An id that cannot be read is left out, and fails nothing.
type requestCarrier struct{}

func (requestCarrier) Inject(ctx context.Context, to workflow.HeaderWriter) error {
	return writeRequest(requestid.From(ctx), to)
}

func (requestCarrier) InjectFromWorkflow(ctx workflow.Context, to workflow.HeaderWriter) error {
	return writeRequest(requestOf(ctx), to)
}

func (requestCarrier) Extract(ctx context.Context, from workflow.HeaderReader) (context.Context, error) {
	return requestid.With(ctx, readRequest(from)), nil
}

func (c requestCarrier) ExtractToWorkflow(ctx workflow.Context, from workflow.HeaderReader) (workflow.Context, error) {
	return workflow.WithValue(ctx, c, readRequest(from)), nil
}

func requestOf(ctx workflow.Context) string {
	id, _ := ctx.Value(requestCarrier{}).(string)
	return id
}

func writeRequest(id string, to workflow.HeaderWriter) error {
	if id == "" {
		return nil
	}
	payload, err := converter.GetDefaultDataConverter().ToPayload(id)
	if err == nil {
		to.Set(requestHeader, payload)
	}
	return err
}

func readRequest(from workflow.HeaderReader) (id string) {
	if payload, ok := from.Get(requestHeader); ok {
		_ = converter.GetDefaultDataConverter().FromPayload(payload, &id)
	}
	return id
}

func withRequest(logger log.Logger, id string) log.Logger {
	return log.With(logger, telemetry.IDs{Request: id}.Pairs(context.Background())...)
}

type identifier struct{ interceptor.InterceptorBase }

func (*identifier) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &identifiedStep{interceptor.ActivityInboundInterceptorBase{Next: next}}
}

func (*identifier) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &identifiedWorkflow{interceptor.WorkflowInboundInterceptorBase{Next: next}}
}

type identifiedStep struct {
	interceptor.ActivityInboundInterceptorBase
}

func (s *identifiedStep) Init(next interceptor.ActivityOutboundInterceptor) error {
	return s.Next.Init(&stepLogs{interceptor.ActivityOutboundInterceptorBase{Next: next}})
}

func (s *identifiedStep) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	telemetry.IDs{Request: requestid.From(ctx)}.Label(ctx)
	result, err := s.Next.ExecuteActivity(ctx, in)
	if err == nil || ctx.Err() != nil {
		return result, err
	}
	// A step makes an ApplicationError of what another system has said or done. Anything else is our own trouble.
	switch failure, expected := errors.AsType[*temporal.ApplicationError](err); {
	case !expected:
		activity.GetLogger(ctx).Error("a step failed unexpectedly", "error", err)
	case failure.Type() == activities.HandedBack:
		activity.GetLogger(ctx).Debug("a step was handed back", "reason", failure.Message())
	default:
		activity.GetLogger(ctx).Warn("a step failed", "error", failure.Message(), "permanent", failure.NonRetryable())
	}
	return result, err
}

type stepLogs struct {
	interceptor.ActivityOutboundInterceptorBase
}

func (s *stepLogs) GetLogger(ctx context.Context) log.Logger {
	return withRequest(s.Next.GetLogger(ctx), requestid.From(ctx))
}

type identifiedWorkflow struct {
	interceptor.WorkflowInboundInterceptorBase
}

func (w *identifiedWorkflow) Init(next interceptor.WorkflowOutboundInterceptor) error {
	return w.Next.Init(&workflowLogs{interceptor.WorkflowOutboundInterceptorBase{Next: next}})
}

type workflowLogs struct {
	interceptor.WorkflowOutboundInterceptorBase
}

func (w *workflowLogs) GetLogger(ctx workflow.Context) log.Logger {
	return withRequest(w.Next.GetLogger(ctx), requestOf(ctx))
}
