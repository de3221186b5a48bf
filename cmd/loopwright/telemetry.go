package main

import (
	"context"
	"io"
	"log/slog"

	"github.com/gin-gonic/gin"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/health"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/telemetry/metrics"
	"github.com/loopwright/loopwright/internal/telemetry/tracing"
	"github.com/loopwright/loopwright/workers"
)

func newLogger(out io.Writer, settings config.Telemetry) *slog.Logger {
	levels := map[string]slog.Level{"debug": slog.LevelDebug, "warn": slog.LevelWarn, "error": slog.LevelError}
	options := &slog.HandlerOptions{Level: levels[settings.LogLevel]}
	if settings.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

// instruments are a process's metrics and traces.
type instruments struct {
	metrics *metrics.Metrics
	// tracing is nil unless the configuration names a collector.
	tracing *tracing.Tracing
}

func (s *server) startTelemetry(ctx context.Context) (instruments, error) {
	i, traces := instruments{metrics: metrics.New(s.store, s.log)}, s.settings.Telemetry.Traces
	if traces == nil {
		return i, nil
	}
	trusted, err := certs.Client("telemetry.traces", traces.CAFile, traces.CertFile, traces.KeyFile)
	if err != nil {
		return i, err
	}
	ratio := 1.0
	if traces.SampleRatio != nil {
		ratio = *traces.SampleRatio
	}
	i.tracing, err = tracing.Start(ctx, outbound.Endpoint{
		URL: traces.URL, Username: traces.Username, Password: traces.Password, Headers: traces.Headers, TLS: trusted, Timeout: traces.Timeout,
	}, ratio, s.log)
	return i, err
}

func (i instruments) instrument(options *client.Options) {
	if i.tracing != nil {
		options.Interceptors = append(options.Interceptors, i.tracing.Interceptor)
	}
	workers.Identify(options)
	options.Interceptors = append(options.Interceptors, i.metrics.Interceptor())
}

func (i instruments) middleware() []gin.HandlerFunc {
	if i.tracing == nil {
		return []gin.HandlerFunc{i.metrics.Request}
	}
	return []gin.HandlerFunc{i.metrics.Request, i.tracing.Request}
}

func (i instruments) Close() {
	if i.tracing != nil {
		i.tracing.Close()
	}
}

// healthRoutes is called once, when all that the routes report on is there.
func (s *server) healthRoutes() []apiserver.Part {
	monitor, measured, pools := s.monitor(), s.telemetry.metrics, s.settings.Pools()
	measured.Expect(pools)
	measured.WatchDependencies(monitor.Answering)
	// Workers leave the shared figures to API servers, so that adding workers adds no queries.
	if !s.flags.worker {
		measured.WatchRecords(s.site.inbox.Ledger, fleet.New(s.db))
		measured.WatchPools(func(ctx context.Context) ([]workers.PoolStatus, error) {
			return workers.Survey(ctx, s.temporal.client, pools)
		})
	}
	return []apiserver.Part{health.Routes{Monitor: monitor, Metrics: measured.Handler()}}
}
