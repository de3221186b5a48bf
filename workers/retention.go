package workers

import (
	"context"
	"log/slog"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/store"
)

// Expire applies operations.retention until ctx ends. A retention of 0 keeps everything.
func Expire(ctx context.Context, records *store.Store, retention time.Duration, log *slog.Logger) {
	for retention > 0 && clock.Sleep(ctx, min(max(retention, time.Second), time.Minute)) == nil {
		if err := records.Expire(ctx, time.Now().Add(-retention)); err != nil && ctx.Err() == nil {
			log.Warn("old operations could not be expired; trying again shortly", "error", err)
		}
	}
}
