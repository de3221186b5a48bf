package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// The pools that every site has. A location or a cloud may add its own, named after a colon.
const (
	WorkflowPool = "workflows"
	PolicyPool   = "policy"
	ServicePool  = "services"
	RuntimePool  = "runtime"
	MachinePool  = "machines"
	SSHPool      = "ssh"
)

// maxPoolBytes leaves room for what Temporal adds to the name of a task queue.
const maxPoolBytes = 200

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

func defaultWorkers() Workers {
	return Workers{DrainTimeout: 20 * time.Second, MaxPendingOperations: 1000}
}

func defaultPools() map[string]Pool {
	return map[string]Pool{
		WorkflowPool: {Concurrency: 100},
		PolicyPool:   {Concurrency: 50},
		ServicePool:  {Concurrency: 100},
		// Most of these steps only wait for a component to be ready.
		RuntimePool: {Concurrency: 250},
		MachinePool: {Concurrency: 100, Rate: 50},
		SSHPool:     {Concurrency: 100},
	}
}

// Limits returns those of a pool. What runtime:edge leaves out it takes from runtime. A Rate of 0 is no limit.
func (w Workers) Limits(pool string) Pool {
	family, _, _ := strings.Cut(pool, ":")
	own, shared, standard := w.Pools[pool], w.Pools[family], defaultPools()[family]
	return Pool{
		Concurrency: cmp.Or(own.Concurrency, shared.Concurrency, standard.Concurrency),
		Rate:        cmp.Or(own.Rate, shared.Rate, standard.Rate),
	}
}

// Pools returns the sorted names of the site's pools.
func (c Config) Pools() []string {
	names := slices.Collect(maps.Keys(defaultPools()))
	if c.Kubernetes != nil {
		for location := range c.Kubernetes.Locations {
			names = append(names, c.PoolAt(location))
		}
	}
	for _, host := range c.Docker.Hosts {
		names = append(names, c.PoolOfHost(host))
	}
	for name, cloud := range c.Clouds {
		names = append(names, cloud.Pool(MachinePool, name), cloud.Pool(SSHPool, name))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// PoolAt returns the pool that runs components at a location.
func (c Config) PoolAt(location string) string {
	if location == "" || location == cmp.Or(c.Kubernetes, &Kubernetes{}).Home() {
		return RuntimePool
	}
	return RuntimePool + ":" + location
}

// PoolOfHost returns the pool of a Docker host, which is that of its first location.
func (c Config) PoolOfHost(host DockerHost) string { return c.PoolAt(cmp.Or(host.Locations...)) }

// Pool returns what stands for MachinePool or SSHPool in the cloud of the given name.
func (c Cloud) Pool(family, name string) string {
	if c.OwnPools {
		return family + ":" + name
	}
	return family
}

func (p *problems) checkWorkers(c *Config) {
	const slowestRate, fastestRate, mostSteps = 0.01, 100_000, 100_000
	p.unless(c.Workers.DrainTimeout >= 0, "workers.drain_timeout must not be negative")
	p.unless(c.Workers.MaxPendingOperations > 0, "workers.max_pending_operations must be 1 or more")
	known := c.Pools()
	for _, name := range known {
		p.unless(len(name) <= maxPoolBytes && !strings.Contains(name, ","),
			"pool %q must have no comma and at most %d bytes: rename its location or cloud", name, maxPoolBytes)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Workers.Pools)) {
		pool := c.Workers.Pools[name]
		p.unless(slices.Contains(known, name), "workers.pools.%s must be one of the pools: %s", name, strings.Join(known, ", "))
		p.unless(pool.Concurrency >= 0 && pool.Concurrency <= mostSteps, "workers.pools.%s.concurrency must be from 1 to %d", name, mostSteps)
		p.unless(pool.Rate == 0 || pool.Rate >= slowestRate && pool.Rate <= fastestRate,
			"workers.pools.%s.rate must be from %v to %d steps a second", name, slowestRate, fastestRate)
	}
}
