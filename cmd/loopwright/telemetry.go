package main

import (
	"context"
	"io"
	"log/slog"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/health"
	"github.com/loopwright/loopwright/internal/config"
)

func newLogger(out io.Writer, _ config.Telemetry) *slog.Logger {
	return slog.New(slog.NewTextHandler(out, nil))
}

// instruments are a process's metrics and traces.
type instruments struct{}

func (s *server) startTelemetry(context.Context) (instruments, error) { return instruments{}, nil }

func (instruments) instrument(*client.Options)    {}
func (instruments) middleware() []gin.HandlerFunc { return nil }
func (instruments) Close()                        {}

func (s *server) healthRoutes() []apiserver.Part {
	return []apiserver.Part{health.Routes{Monitor: s.monitor(), Metrics: promhttp.HandlerFor(prometheus.NewRegistry(), promhttp.HandlerOpts{})}}
}
