// Package metrics exports what a process does, and what the installation has
// yet to do, to Prometheus. No label holds anything that a caller chose.
package metrics

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/telemetry"
	"github.com/loopwright/loopwright/internal/version"
)

// Metrics are those of one process.
type Metrics struct {
	log      *slog.Logger
	store    *store.Store
	registry *prometheus.Registry

	requests, steps, operations                      *prometheus.CounterVec
	requestDuration, stepDuration, operationDuration *prometheus.HistogramVec
	stepsRunning                                     *prometheus.GaugeVec
}

// New returns metrics with a registry of their own.
func New(records *store.Store, log *slog.Logger) *Metrics {
	m := &Metrics{log: log, store: records, registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	quick, slow := []float64{.005, .025, .1, .25, 1, 2.5, 10}, []float64{.1, .5, 1, 2.5, 5, 15, 30, 60, 120, 300, 900, 1800, 3600}

	gauge("loopwright_build_info", "Always 1.", "version").WithLabelValues(version.Current().Version).Set(1)
	m.requests = counter("loopwright_http_requests_total", "Requests that this process answered.", "method", "route", "code")
	m.requestDuration = histogram("loopwright_http_request_duration_seconds", "Time to answer a request.", quick, "method", "route")
	m.steps = counter("loopwright_steps_total", "Attempts at steps that ended in this process.", "pool", "outcome")
	m.stepDuration = histogram("loopwright_step_duration_seconds", "Time that an attempt at a step took.", slow, "pool")
	m.stepsRunning = gauge("loopwright_steps_running", "Steps that this process is running.", "pool")
	m.operations = counter("loopwright_operations_finished_total", "Operations that this process finished.", "kind", "status")
	m.operationDuration = histogram("loopwright_operation_duration_seconds", "Time from accepting an operation to its end.", slow, "kind")
	// increase() misses the first event of a series that did not begin at 0.
	for _, kind := range store.Kinds() {
		m.operations.WithLabelValues(string(kind), string(store.Succeeded))
		m.operations.WithLabelValues(string(kind), string(store.Failed))
	}
	return m
}

// Handler answers scrapes.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(m.log.Handler(), slog.LevelWarn),
	})
}

// Request is middleware that counts and times requests.
func (m *Metrics) Request(c *gin.Context) {
	began, status := time.Now(), http.StatusInternalServerError // what a panic is answered with
	defer func() {
		method, route := telemetry.Route(c.Request.Method, c.FullPath())
		m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
		if c.Writer.Header().Get("Content-Type") != "text/event-stream" { // a stream lasts as long as its operation
			m.requestDuration.WithLabelValues(method, route).Observe(time.Since(began).Seconds())
		}
	}()
	c.Next()
	status = c.Writer.Status()
}
