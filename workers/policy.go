package workers

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/workflows"
)

// wakeInterval spaces the signals of a burst of notices.
const wakeInterval = 50 * time.Millisecond

// DeliverPolicies catches up, and then keeps the policy-update workflow running
// whenever the ledger has work, until ctx ends. Every server may do so at once.
func DeliverPolicies(ctx context.Context, temporalClient client.Client, inbox *delivery.Inbox, log *slog.Logger) {
	persist(ctx, log, "catch up on policies", inbox.CatchUp)
	for {
		persist(ctx, log, "start the policy-update workflow", func(ctx context.Context) error {
			due, err := inbox.Ledger.Due(ctx)
			if due {
				err = workflows.WakePolicyUpdate(ctx, temporalClient)
			}
			return err
		})
		if clock.Sleep(ctx, wakeInterval) != nil {
			return
		}
		select {
		case <-inbox.Queued():
		case <-time.After(sweepInterval):
		case <-ctx.Done():
		}
	}
}

// persist tries something until it succeeds or ctx ends. Only the first failure is logged.
func persist(ctx context.Context, log *slog.Logger, what string, try func(context.Context) error) {
	for attempt := 1; ; attempt++ {
		attemptCtx, cancel := context.WithTimeout(ctx, sweepTimeout)
		err := try(attemptCtx)
		cancel()
		if err == nil || ctx.Err() != nil {
			return
		}
		if attempt == 1 {
			log.Warn("could not "+what+"; trying again shortly", "error", err)
		}
		if clock.Sleep(ctx, sweepInterval) != nil {
			return
		}
	}
}
