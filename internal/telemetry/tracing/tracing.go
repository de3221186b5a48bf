// Package tracing sends OpenTelemetry traces of requests, workflows and steps to a collector.
package tracing

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"time"

	"github.com/gin-gonic/gin"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.temporal.io/sdk/contrib/opentelemetry"
	"go.temporal.io/sdk/interceptor"

	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/telemetry"
	"github.com/loopwright/loopwright/internal/version"
)

const (
	service = "loopwright"
	// Spans that find the queue full are dropped, so no work ever waits for the collector.
	queuedSpans   = 8192
	sendInterval  = time.Second
	flushPatience = time.Second
)

// Tracing makes and sends the spans of one process.
type Tracing struct {
	// Interceptor traces what a Temporal client starts, and what its workers run.
	Interceptor interceptor.Interceptor

	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// Start calls nothing, so the collector may be down. Of the traces that begin here, it keeps sampleRatio.
func Start(ctx context.Context, collector outbound.Endpoint, sampleRatio float64, log *slog.Logger) (*Tracing, error) {
	exporter, err := newExporter(ctx, collector, log)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // spans are of use without it
	t := &Tracing{provider: sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter, sdktrace.WithMaxQueueSize(queuedSpans), sdktrace.WithBatchTimeout(sendInterval)),
		sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(sampleRatio))),
		sdktrace.WithResource(resource.NewSchemaless(
			attribute.String("service.name", service), attribute.String("service.version", version.Current().Version), attribute.String("host.name", host))),
	)}
	t.tracer = t.provider.Tracer(service)
	// Baggage is whatever a caller likes, and would end up in histories.
	temporal, err := opentelemetry.NewTracer(opentelemetry.TracerOptions{
		Tracer: t.tracer, TextMapPropagator: propagation.TraceContext{},
		DisableBaggage: true, DisableSignalTracing: true, DisableQueryTracing: true, AllowInvalidParentSpans: true,
	})
	if err != nil {
		t.Close()
		return nil, err
	}
	t.Interceptor = interceptor.NewTracingInterceptor(labelling{temporal})
	return t, nil
}

// Close sends what it can in a moment.
func (t *Tracing) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushPatience)
	defer cancel()
	_ = t.provider.Shutdown(ctx) // the exporter logs its own failures
}

// Request is middleware that gives a request a span, in the caller's trace if it sent a traceparent.
// The span holds the route's pattern and the ids, and nothing else that the caller sent.
func (t *Tracing) Request(c *gin.Context) {
	method, route := telemetry.Route(c.Request.Method, c.FullPath())
	switch route {
	case "/livez", "/readyz", "/metrics", "/healthcheck":
		return
	}
	ctx := propagation.TraceContext{}.Extract(c.Request.Context(), propagation.HeaderCarrier(c.Request.Header))
	ctx, span := t.tracer.Start(ctx, method+" "+route, trace.WithSpanKind(trace.SpanKindServer))
	c.Request = c.Request.WithContext(ctx)
	status := http.StatusInternalServerError // what a panic is answered with
	defer func() {
		telemetry.Noted(ctx).Label(ctx)
		span.SetAttributes(attribute.String("http.request.method", method), attribute.String("http.route", route), attribute.Int("http.response.status_code", status))
		if status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, "")
		}
		span.End()
	}()
	c.Next()
	status = c.Writer.Status()
}

// labelling adds the deployment and the operation to the spans of workflows and steps.
type labelling struct{ interceptor.Tracer }

func (l labelling) StartSpan(options *interceptor.TracerStartSpanOptions) (interceptor.TracerSpan, error) {
	maps.Insert(options.Tags, telemetry.OfWorkflow(options.Tags["temporalWorkflowID"]).All())
	return l.Tracer.StartSpan(options)
}
