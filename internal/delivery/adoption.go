package delivery

import (
	"context"

	"github.com/loopwright/loopwright/internal/database"
)

// SubscribeWithin is Subscribe as part of a transaction of the caller's.
func (l *Ledger) SubscribeWithin(ctx context.Context, q database.Querier, incarnation string, all []Subscription) error {
	for _, s := range all {
		if err := l.within(ctx, q, subscribing(incarnation, s)); err != nil {
			return err
		}
	}
	return nil
}

// Writing reports whether a worker may be writing a component's policies right now.
func (l *Ledger) Writing(ctx context.Context, name string) (writing bool, err error) {
	err = l.view(ctx, func(t *tx) {
		writing = t.exists(`SELECT 1 FROM policy_work WHERE kind = $1 AND subject = $2 AND batch <> 0`, Write, name)
	})
	return writing, err
}
