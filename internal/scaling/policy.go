// Package scaling decides how many machines a node should have, from rules and
// samples of metrics. It reads no clock and does no I/O.
package scaling

import "time"

// Policy bounds the number of machines, and may hold rules that change it.
type Policy struct {
	Min, Max int
	// The cooldowns are how long after any change no rule scales out, or in.
	OutCooldown, InCooldown time.Duration
	Rules                   []Rule
}

// Rule watches one metric. The samples in its Window become one figure for each
// machine by OverTime, and those become one by OverMachines.
type Rule struct {
	Metric string
	// Command, if set, prints the metric on a machine.
	Command                string
	Window                 time.Duration
	OverTime, OverMachines Statistic
	// A figure over Above adds Increase machines, and one under Below removes
	// Decrease. A step of 0 means that the rule has no such threshold.
	Above, Below       float64
	Increase, Decrease int
}

// Sample is one reading of a metric. Machines are numbered from 0.
type Sample struct {
	Metric  string
	Machine int
	Time    time.Time
	Value   float64
}
