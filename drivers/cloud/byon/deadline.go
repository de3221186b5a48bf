package byon

import (
	"context"
	"time"
)

// share gives a step at most limit, and at most a part of the time left, so that a host that hangs cannot use it all.
func share(ctx context.Context, limit time.Duration, part float64) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		limit = min(limit, time.Duration(float64(time.Until(deadline))*part))
	}
	return context.WithTimeout(ctx, limit)
}

// aftermath is for recording how a step went, even if the caller has given up.
func aftermath(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
}
