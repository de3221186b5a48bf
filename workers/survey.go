package workers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/activities"
)

const poolsAtOnce = 8

// PoolStatus is what Temporal knows of a pool.
type PoolStatus struct {
	Name string
	// Pollers is sorted by identity. Temporal remembers one for some minutes after it has died.
	Pollers []Poller
	// Backlog is about how many tasks wait for a worker, and BacklogAge how long the oldest has.
	Backlog    int64
	BacklogAge time.Duration
}

// Poller is a worker that asked for work. An idle one does so once a minute, and a full one not at all.
type Poller struct {
	Identity string
	LastSeen time.Time
}

// Survey asks Temporal about each pool, and answers in the same order.
func Survey(ctx context.Context, temporal client.Client, pools []string) ([]PoolStatus, error) {
	statuses := make([]PoolStatus, len(pools))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(poolsAtOnce)
	for i, pool := range pools {
		group.Go(func() (err error) {
			if statuses[i], err = survey(ctx, temporal, pool); err != nil {
				return fmt.Errorf("ask Temporal about pool %s: %w", pool, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return statuses, nil
}

func survey(ctx context.Context, temporal client.Client, pool string) (PoolStatus, error) {
	types := []client.TaskQueueType{client.TaskQueueTypeActivity}
	if pool == activities.WorkflowPool {
		types = append(types, client.TaskQueueTypeWorkflow)
	}
	// Its result is deprecated, but no other call of the client reports a backlog.
	described, err := temporal.DescribeTaskQueueEnhanced(ctx, client.DescribeTaskQueueEnhancedOptions{
		TaskQueue: pool, TaskQueueTypes: types, ReportPollers: true, ReportStats: true,
	})
	status, seen := PoolStatus{Name: pool}, map[string]time.Time{}
	for _, queue := range described.VersionsInfo[""].TypesInfo {
		if stats := queue.Stats; stats != nil && stats.ApproximateBacklogCount > 0 {
			status.Backlog += stats.ApproximateBacklogCount
			status.BacklogAge = max(status.BacklogAge, stats.ApproximateBacklogAge)
		}
		for _, poller := range queue.Pollers {
			if poller.LastAccessTime.After(seen[poller.Identity]) {
				seen[poller.Identity] = poller.LastAccessTime
			}
		}
	}
	for _, identity := range slices.Sorted(maps.Keys(seen)) {
		status.Pollers = append(status.Pollers, Poller{Identity: identity, LastSeen: seen[identity]})
	}
	return status, err
}
