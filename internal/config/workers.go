package config

import "time"

// Workers limits what each process does at once.
type Workers struct {
	DrainTimeout time.Duration   `yaml:"drain_timeout"`
	Pools        map[string]Pool `yaml:"pools"`
	// MaxPendingOperations is how many may be unfinished before new ones are turned away.
	MaxPendingOperations int `yaml:"max_pending_operations"`
}

// Pool protects the system behind a pool.
type Pool struct {
	// Concurrency counts steps in one process, and Rate steps a second in all of them.
	Concurrency int     `yaml:"concurrency"`
	Rate        float64 `yaml:"rate"`
}

func defaultWorkers() Workers { return Workers{} }

func (p *problems) checkWorkers(c *Config) {
	p.unless(c.Workers.DrainTimeout >= 0, "workers.drain_timeout must not be negative")
}
