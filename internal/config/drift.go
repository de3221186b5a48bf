package config

import "time"

// Drift says how often deployments are compared with the outside systems, and what follows.
type Drift struct {
	// Interval is 0 if they are compared only on request.
	Interval time.Duration `yaml:"interval"`
	// Repair has each round heal what it finds.
	Repair bool `yaml:"repair"`
}

func defaultDrift() Drift { return Drift{Interval: 5 * time.Minute} }

func (p *problems) checkDrift(d Drift) {
	p.unless(d.Interval == 0 || d.Interval >= time.Second, "drift.interval must be 1s or more, or 0s to check only on request")
	p.unless(d.Interval != 0 || !d.Repair, "drift.repair needs a drift.interval other than 0s")
}
