package sampletca

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
)

const keptAlerts = 100

// analyzer holds the thresholds in force and the alerts that they raised.
type analyzer struct {
	name   string
	source source
	log    *slog.Logger

	mu sync.Mutex
	// settings is nil until the first read.
	settings *settings
	// problem is what was wrong with the last read, if anything.
	problem string
	alerts  []alert
	raised  int
}

// adopt puts settings in force, unless they have problems and the present ones have none.
func (a *analyzer) adopt(next settings) {
	a.report(strings.Join(next.problems, "; "))
	a.mu.Lock()
	defer a.mu.Unlock()
	present := a.settings
	if present != nil && len(present.problems) == 0 && len(next.problems) > 0 {
		return
	}
	if present == nil || !present.same(next) {
		a.log.Info("configured", "policies", len(next.Policies), "thresholds", len(next.Thresholds), "from", next.Origin)
	}
	a.settings = &next
}

// report logs a problem once, however often it recurs.
func (a *analyzer) report(problem string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if problem != "" && problem != a.problem {
		a.log.Warn("the configuration cannot be used; trying again", "error", problem)
	}
	a.problem = problem
}

// analyze raises an alert for each threshold that the measurement crosses.
func (a *analyzer) analyze(m measurement) []alert {
	a.mu.Lock()
	defer a.mu.Unlock()
	alerts := []alert{}
	for _, t := range a.settings.Thresholds {
		value, crossed := t.crossedBy(m)
		if !crossed {
			continue
		}
		next := newAlert(a.name, t, m, value)
		if next.EventStatus == abated && !a.abate(&next) {
			continue
		}
		a.log.Warn("alert", "loop", next.ControlLoop, "status", next.EventStatus, "severity", next.Severity,
			"source", next.SourceName, "value", next.Value, "direction", next.Direction, "threshold", next.ThresholdValue.String())
		alerts = append(alerts, next)
		a.alerts = append(a.alerts[max(len(a.alerts)+1-keptAlerts, 0):], next)
		a.raised++
	}
	return alerts
}

// abate ties an all-clear to the alarm that it ends, and reports whether there is one.
func (a *analyzer) abate(end *alert) bool {
	for _, earlier := range slices.Backward(a.alerts) {
		if earlier.ControlLoop == end.ControlLoop && earlier.SourceName == end.SourceName {
			end.RequestID, end.AlarmStart, end.AlarmEnd = earlier.RequestID, earlier.AlarmStart, end.AlarmStart
			return earlier.EventStatus == onset
		}
	}
	return false
}

type status struct {
	Component  string `json:"component"`
	ConfigURL  string `json:"config_url"`
	Configured bool   `json:"configured"`
	Error      string `json:"error,omitempty"`
	settings
	AlertsRaised int     `json:"alerts_raised"`
	Alerts       []alert `json:"alerts"`
}

func (a *analyzer) status() status {
	a.mu.Lock()
	defer a.mu.Unlock()
	current := a.settings
	if current == nil {
		current = new(settingsOf(binding{}))
	}
	return status{
		Component:    a.name,
		ConfigURL:    a.source.shown(),
		Configured:   a.settings != nil,
		Error:        a.problem,
		settings:     *current,
		AlertsRaised: a.raised,
		Alerts:       append([]alert{}, a.alerts...),
	}
}

func (a *analyzer) configured() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.settings != nil
}
