// Package lease lets the processes that share a store agree on one holder of
// something. A holder counts up while it lives and a rival watches the count,
// so their clocks need not agree.
package lease

import (
	"context"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/database"
)

// Interval is how often a holder must renew.
const Interval = 3 * time.Second

// lapse is how many intervals a holder may miss.
const lapse = 5

// Lease is one party's wish to hold a name. Processes that give the same Holder hold it together.
type Lease struct {
	DB           *database.DB
	Name, Holder string
}

// HeldError means that a rival has the lease.
type HeldError struct{ Holder string }

func (e *HeldError) Error() string { return "this store is in use with " + e.Holder }

type state struct {
	holder   string
	renewals int64
}

// Take gets the lease. If a rival has it, Take waits for that one to renew, which is a HeldError, or to lapse.
func (l Lease) Take(ctx context.Context) error {
	first, err := l.claim(ctx, state{})
	for missed := 1; err == nil && first.holder != l.Holder; missed++ {
		if err := clock.Sleep(ctx, Interval); err != nil {
			return err
		}
		var lapsed, now state
		if missed >= lapse {
			lapsed = first
		}
		if now, err = l.claim(ctx, lapsed); err == nil && now.holder == l.Holder {
			return nil
		} else if err == nil && now != first {
			return &HeldError{now.holder}
		}
	}
	return err
}

// Renew keeps the lease, or returns a HeldError if it was lost.
func (l Lease) Renew(ctx context.Context) error {
	now, err := l.claim(ctx, state{})
	if err == nil && now.holder != l.Holder {
		return &HeldError{now.holder}
	}
	return err
}

// claim gets the lease if it is free, ours, or still in the state that has lapsed.
func (l Lease) claim(ctx context.Context, lapsed state) (now state, err error) {
	err = l.DB.Update(ctx, func(q database.Querier) error {
		_, err := q.ExecContext(ctx, `INSERT INTO leases VALUES ($1, $2, 0)
			ON CONFLICT (name) DO UPDATE SET holder = $2, renewals = leases.renewals + 1
			WHERE leases.holder = $2 OR leases.holder = $3 AND leases.renewals = $4`, l.Name, l.Holder, lapsed.holder, lapsed.renewals)
		if err != nil {
			return err
		}
		return q.QueryRowContext(ctx, `SELECT holder, renewals FROM leases WHERE name = $1`, l.Name).Scan(&now.holder, &now.renewals)
	})
	if err != nil {
		return now, fmt.Errorf("claim the store's %s lease: %w", l.Name, err)
	}
	return now, nil
}
