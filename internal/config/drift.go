package config

import "time"

// Drift says how often deployments are compared with the outside systems, and what follows.
type Drift struct {
	Interval time.Duration `yaml:"interval"`
	Repair   bool          `yaml:"repair"`
}

func defaultDrift() Drift { return Drift{Interval: 5 * time.Minute} }

func (p *problems) checkDrift(d Drift) {}
