package byon

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/clock"
)

const (
	cleanTimeout = 10 * time.Minute
	// cleanerLease is how long a worker that died while cleaning keeps others from it.
	cleanerLease = 30 * time.Second
)

// Release cleans the host and frees it. A host that cannot be cleaned stays
// dirty, and that is no error: a dead host must not hold up its replacement.
func (d *Driver) Release(ctx context.Context, ref cloud.Ref) (bool, error) {
	held, found, err := d.pool.heldBy(ctx, ref.ID)
	if err != nil || !found {
		return false, err
	}
	if held.phase == probing {
		// No machine has ended yet, and the Start that is probing may go on to another host.
		if freed, err := d.pool.unclaim(ctx, held); err != nil || freed {
			return false, err
		}
	}
	err = d.reclaim(ctx, held)
	return err == nil, err
}

// reclaim cleans a host unless another call is doing so. With two at it, the
// slower could wipe what the next holder has installed.
func (d *Driver) reclaim(ctx context.Context, held record) error {
	cleaner := rand.Text()
	if leased, err := d.pool.lease(ctx, held, cleaner, cleanerLease); err != nil || !leased {
		return err
	}
	problem := d.cleanUnderLease(ctx, held, cleaner)
	afterwards, cancel := aftermath(ctx)
	defer cancel()
	if problem != nil {
		return d.pool.leaveDirty(afterwards, held, cleaner, fmt.Errorf("not cleaned: %w", problem))
	}
	return d.pool.markClean(afterwards, held, cleaner)
}

func (d *Driver) cleanUnderLease(ctx context.Context, held record, cleaner string) error {
	if d.clean == nil {
		return nil
	}
	ctx, stop := share(ctx, cleanTimeout, 0.9)
	var renewal sync.WaitGroup
	defer renewal.Wait()
	defer stop()
	renewal.Go(func() {
		defer stop()
		d.keepLease(ctx, held, cleaner)
	})
	// A dead host is known in seconds, however long a login would wait for it.
	if err := probe(ctx, held.address); err != nil {
		return err
	}
	return d.clean(ctx, d.cleaningTemplate(held), d.machine(held), held.holder)
}

// keepLease returns when ctx ends or a renewal fails, which it knows while the lease still lasts.
func (d *Driver) keepLease(ctx context.Context, held record, cleaner string) {
	for clock.Sleep(ctx, cleanerLease/3) == nil {
		renewal, cancel := context.WithTimeout(ctx, cleanerLease/3)
		leased, err := d.pool.lease(renewal, held, cleaner, cleanerLease)
		cancel()
		if err != nil || !leased {
			return
		}
	}
}

// cleaningTemplate is the one that made the mess, as long as that still exists.
func (d *Driver) cleaningTemplate(held record) string {
	if _, exists := d.templates[held.template]; exists {
		return held.template
	}
	return d.templateOf(held)
}
