package workers

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	attendInterval = store.WorkerSilence / 4
	partingTimeout = time.Second
)

// Attend tells the other processes that this one's pools have a worker, for as long as it reaches Temporal
// and ctx lasts. Temporal's list of pollers cannot: it keeps the dead for minutes, and drops the busy.
func Attend(ctx context.Context, temporal client.Client, records *store.Store, options Options, log *slog.Logger) {
	if len(options.Pools) == 0 {
		return
	}
	for ctx.Err() == nil {
		persist(ctx, log, "report for work", func(ctx context.Context) error {
			if _, err := temporal.CheckHealth(ctx, nil); err != nil {
				return err
			}
			return records.Attend(ctx, options.Identity, options.Pools)
		})
		_ = clock.Sleep(ctx, attendInterval) // the loop looks at ctx
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTimeout)
	defer cancel()
	_ = records.Attend(ctx, options.Identity, nil) // silence says the same a little later
}
