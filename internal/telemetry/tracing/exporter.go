package tracing

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	tracesPath    = "/v1/traces"
	sendTimeout   = 10 * time.Second
	maxErrorRunes = 300
)

// exporter logs an outage once. Left alone, OpenTelemetry would print each failure through a global logger.
type exporter struct {
	sdktrace.SpanExporter
	log     *slog.Logger
	failing atomic.Bool
}

func newExporter(ctx context.Context, collector outbound.Endpoint, log *slog.Logger) (*exporter, error) {
	headers := map[string]string{}
	if collector.Username != "" {
		headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(collector.Username+":"+collector.Password))
	}
	maps.Copy(headers, collector.Headers)
	otlp, err := otlptracehttp.New(ctx,
		otlptracehttp.WithEndpointURL(strings.TrimSuffix(strings.TrimRight(collector.URL, "/"), tracesPath)+tracesPath),
		otlptracehttp.WithHeaders(headers),
		otlptracehttp.WithHTTPClient(&http.Client{
			Timeout:   cmp.Or(collector.Timeout, sendTimeout),
			Transport: withoutErrorPages{&http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: collector.TLS, IdleConnTimeout: time.Minute}},
			// A redirect would carry the configured headers to wherever it points.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}))
	if err != nil {
		return nil, fmt.Errorf("telemetry.traces: %w", err)
	}
	return &exporter{SpanExporter: otlp, log: log}, nil
}

func (e *exporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	err := e.SpanExporter.ExportSpans(ctx, spans)
	switch wasFailing := e.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		e.log.Warn("spans are being lost: check telemetry.traces, and the collector", "error", text.OneLine(err.Error(), maxErrorRunes))
	case err == nil && wasFailing:
		e.log.Info("the collector takes spans again")
	}
	return nil
}

// withoutErrorPages keeps them out of the log, since one may echo our credentials.
type withoutErrorPages struct{ http.RoundTripper }

func (w withoutErrorPages) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := w.RoundTripper.RoundTrip(request)
	if err == nil && reply.StatusCode >= http.StatusMultipleChoices {
		_ = reply.Body.Close()
		reply.Body = http.NoBody
	}
	return reply, err
}
