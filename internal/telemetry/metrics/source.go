package metrics

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// readTimeout is well under the 10 seconds that Prometheus gives a scrape. Sources are read at once.
	readTimeout = 4 * time.Second
	freshFor    = 2 * time.Second
)

// source is figures that are read from another system when a scrape asks.
// While it fails they are absent, and not stale or 0.
type source struct {
	name string
	read func(context.Context, *gauges) error
	log  *slog.Logger

	mutex   sync.Mutex
	last    gauges
	readAt  time.Time
	failing bool
}

func (m *Metrics) watch(name string, read func(context.Context, *gauges) error) {
	m.registry.MustRegister(&source{name: name, read: read, log: m.log})
}

// Describe promises no series, since they come and go.
func (*source) Describe(chan<- *prometheus.Desc) {}

func (s *source) Collect(to chan<- prometheus.Metric) {
	for _, gauge := range s.current() {
		to <- gauge
	}
}

func (s *source) current() gauges {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.readAt) < freshFor {
		return s.last
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	var read gauges
	err := s.read(ctx, &read)
	if err != nil {
		read = nil
		if !s.failing {
			s.log.Warn("some metrics cannot be read, and are left out", "source", s.name, "error", err)
		}
	}
	read.add("loopwright_metrics_source_up", "Whether a group of figures could be read.", bit(err == nil), prometheus.Labels{"source": s.name})
	s.last, s.readAt, s.failing = read, time.Now(), err != nil
	return read
}

type gauges []prometheus.Metric

func (g *gauges) add(name, help string, value float64, labels prometheus.Labels) {
	description := prometheus.NewDesc(name, help, nil, labels)
	gauge, err := prometheus.NewConstMetric(description, prometheus.GaugeValue, value)
	if err != nil {
		gauge = prometheus.NewInvalidMetric(description, err)
	}
	*g = append(*g, gauge)
}

func bit(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

// age is 0 for the zero time, and for one that another machine's clock put in the future.
func age(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return max(time.Since(t), 0).Seconds()
}
