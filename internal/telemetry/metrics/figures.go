package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workers"
)

// stuckAfter is how long a cleanup may try before it probably needs a person.
const stuckAfter = 15 * time.Minute

// WatchDependencies exports whether each system answers this process.
func (m *Metrics) WatchDependencies(check func(context.Context) map[string]bool) {
	m.watch("dependencies", func(ctx context.Context, g *gauges) error {
		for name, up := range check(ctx) {
			g.add("loopwright_dependency_up", "Whether a system answers this process.", bit(up), prometheus.Labels{"dependency": name})
		}
		return nil
	})
}

// WatchRecords exports what the store says is left to do. Every replica says the same.
func (m *Metrics) WatchRecords(policies *delivery.Ledger, machines *fleet.Fleet) {
	m.watch("operations", m.readOperations)
	m.watch("drift", m.readDrift)
	m.watch("policies", func(ctx context.Context, g *gauges) error {
		figures, err := policies.Figures(ctx)
		for _, kind := range []delivery.Kind{delivery.Look, delivery.Search, delivery.Write, delivery.Script} {
			queue, labels := figures.Queues[kind], prometheus.Labels{"kind": string(kind)}
			g.add("loopwright_policy_work_pending", "Policy work that remains.", float64(queue.Count), labels)
			g.add("loopwright_policy_lag_seconds", "How long the oldest policy work has been queued.", age(queue.Oldest), labels)
		}
		g.add("loopwright_policy_catch_up_timestamp_seconds", "When a catch-up last succeeded, or 0.", float64(max(figures.CaughtUpAt.Unix(), 0)), nil)
		return err
	})
	m.watch("machines", func(ctx context.Context, g *gauges) error {
		figures, err := machines.Figures(ctx)
		g.add("loopwright_machine_releases_pending", "Machines whose release the cloud has not confirmed.", float64(figures.PendingReleases), nil)
		g.add("loopwright_machine_releases_failing", "Pending releases whose last try met a problem.", float64(figures.FailingReleases), nil)
		g.add("loopwright_machine_strays", "Machines with this installation's label that no record holds.", float64(figures.Strays), nil)
		return err
	})
}

func (m *Metrics) readOperations(ctx context.Context, g *gauges) error {
	workloads, err := m.store.Workloads(ctx, time.Now().Add(-stuckAfter))
	byKind := map[store.Kind]store.Workload{}
	for _, w := range workloads {
		byKind[w.Kind] = w
	}
	for _, kind := range store.Kinds() {
		labels := prometheus.Labels{"kind": string(kind)}
		g.add("loopwright_operations_unfinished", "Operations that are accepted and have not ended.", float64(byKind[kind].Count), labels)
		g.add("loopwright_operations_oldest_age_seconds", "Age of the oldest unfinished operation.", age(byKind[kind].Oldest), labels)
	}
	g.add("loopwright_cleanups_stuck", "Cleanups that have been trying for more than 15 minutes.", float64(byKind[store.Cleanup].Overdue), nil)
	return err
}

// WatchPools exports what Temporal says of each pool. Every replica says the same.
func (m *Metrics) WatchPools(survey func(context.Context) ([]workers.PoolStatus, error)) {
	m.watch("pools", func(ctx context.Context, g *gauges) error {
		pools, err := survey(ctx)
		for _, pool := range pools {
			labels := prometheus.Labels{"pool": pool.Name}
			g.add("loopwright_pool_backlog", "About how many tasks wait for a worker.", float64(pool.Backlog), labels)
			g.add("loopwright_pool_backlog_age_seconds", "About how long the oldest task has waited.", pool.BacklogAge.Seconds(), labels)
			g.add("loopwright_pool_pollers", "Workers that asked Temporal for work in the last few minutes.", float64(len(pool.Pollers)), labels)
		}
		return err
	})
}
