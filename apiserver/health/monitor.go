// Package health serves what load balancers and monitoring ask of a process:
// liveness, readiness and metrics.
package health

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	checkTimeout = 3 * time.Second
	// freshFor keeps an open route from being a way to load the systems behind it.
	freshFor = time.Second
	// optionalPatience is short, so that a system that hangs cannot make a probe time out.
	optionalPatience = 250 * time.Millisecond
)

// ErrStarting marks the failure of a check on a system that the process is still connecting to.
// The system counts as down, but the log is left to whatever connects, which knows if that is overdue.
var ErrStarting = errors.New("starting")

// State is all that is told of a dependency. The cause may hold an address, so only the log has it.
type State string

// A dependency is Unknown until its first check has ended.
const (
	Up       State = "up"
	Down     State = "down"
	TimedOut State = "timed_out"
	Unknown  State = "unknown"
)

// Report is the state of every dependency.
type Report struct {
	// Failing are needed for readiness and not up. Degraded are the others that are known not to be up.
	Failing  []string         `json:"failing"`
	Degraded []string         `json:"degraded"`
	Checks   map[string]State `json:"checks"`
}

// Monitor checks dependencies when asked, all at once, and remembers the answers briefly.
type Monitor struct {
	log          *slog.Logger
	dependencies []*dependency
	mutex        sync.Mutex
}

type dependency struct {
	name     string
	check    func(context.Context) error
	required bool

	state     State
	checkedAt time.Time
	// checked is closed once the latest check has ended. It is nil before the first.
	checked  chan struct{}
	checking bool
	// alarmed is set while the last word of the log is that it fails.
	alarmed bool
}

// NewMonitor watches the systems that checks names. The process is ready while the required ones are up.
// A check must return when its context ends.
func NewMonitor(log *slog.Logger, checks map[string]func(context.Context) error, required ...string) *Monitor {
	m := &Monitor{log: log}
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		m.dependencies = append(m.dependencies, &dependency{name: name, check: checks[name], required: slices.Contains(required, name), state: Unknown})
	}
	return m
}

// Check waits for the required dependencies. Any other that is slow is reported as it last was.
func (m *Monitor) Check(ctx context.Context) Report {
	brief, cancel := context.WithTimeout(ctx, optionalPatience)
	defer cancel()
	for i, checked := range m.refresh(ctx) {
		patience := brief
		if m.dependencies[i].required {
			patience = ctx
		}
		select {
		case <-checked:
		case <-patience.Done():
		}
	}
	return m.lastKnown()
}

// Answering is Check in the form that metrics need. It leaves out what is still Unknown.
func (m *Monitor) Answering(ctx context.Context) map[string]bool {
	answering := map[string]bool{}
	for name, state := range m.Check(ctx).Checks {
		if state != Unknown {
			answering[name] = state == Up
		}
	}
	return answering
}

// refresh starts the checks that are due. They outlive the caller, since others share them.
func (m *Monitor) refresh(ctx context.Context) (checked []<-chan struct{}) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, d := range m.dependencies {
		if !d.checking && time.Since(d.checkedAt) >= freshFor {
			d.checking, d.checked = true, make(chan struct{})
			go m.run(context.WithoutCancel(ctx), d)
		}
		checked = append(checked, d.checked)
	}
	return checked
}

func (m *Monitor) run(ctx context.Context, d *dependency) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	state, err := Up, d.check(ctx)
	if err != nil && ctx.Err() != nil {
		state = TimedOut
	} else if err != nil {
		state = Down
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.logChange(d, err)
	d.state, d.checkedAt, d.checking = state, time.Now(), false
	close(d.checked)
}

func (m *Monitor) logChange(d *dependency, err error) {
	if d.alarmed == (err != nil) || errors.Is(err, ErrStarting) {
		return
	}
	switch d.alarmed = err != nil; {
	case err == nil:
		m.log.Info("a dependency answers again", "dependency", d.name)
	case d.required:
		m.log.Error("not ready: a dependency is failing", "dependency", d.name, "error", err)
	default:
		m.log.Warn("degraded: a dependency is failing", "dependency", d.name, "error", err)
	}
}

func (m *Monitor) lastKnown() Report {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	report := Report{Failing: []string{}, Degraded: []string{}, Checks: map[string]State{}}
	for _, d := range m.dependencies {
		report.Checks[d.name] = d.state
		switch {
		case d.state == Up:
		case d.required:
			report.Failing = append(report.Failing, d.name)
		case d.state != Unknown:
			report.Degraded = append(report.Degraded, d.name)
		}
	}
	return report
}
