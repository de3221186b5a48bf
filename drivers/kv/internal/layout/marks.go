package layout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

const readsAtOnce = 8

// Marked implements kv.Keeper. It reads name by name, since a whole store may not fit in a reply.
func (k Keys) Marked(ctx context.Context) ([]kv.Marked, error) {
	names, err := k.backend.Names(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the keys: %w", err)
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !usable(name) })
	found := make([][]kv.Marked, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readsAtOnce)
	for i, name := range names {
		group.Go(func() error {
			held, err := k.load(ctx, name)
			if err != nil {
				return fmt.Errorf("read the keys of %q: %w", name, err)
			}
			for _, record := range append(held.others, held.config) {
				if m := (kv.Marked{Name: name, Mark: record.Flags}); record.marked() && !slices.Contains(found[i], m) {
					found[i] = append(found[i], m)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

// RemoveMarked implements kv.Keeper.
func (k Keys) RemoveMarked(ctx context.Context, m kv.Marked) error {
	if !usable(m.Name) || !kv.IsMark(m.Mark) {
		return fault.Permanentf("%q and %d are not a component's name and mark", m.Name, m.Mark)
	}
	if err := untilSettled(ctx, func() error { return k.remove(ctx, m.Name, m.Mark, false) }); err != nil {
		return fmt.Errorf("remove the keys of %q: %w", m.Name, err)
	}
	return nil
}

// Adopt implements kv.Keeper.
func (k Keys) Adopt(ctx context.Context, claim kv.Claim) error {
	if err := untilSettled(ctx, func() error { return k.adopt(ctx, claim) }); err != nil {
		return fmt.Errorf("adopt the keys of %q: %w", claim.Name, err)
	}
	return nil
}

func (k Keys) adopt(ctx context.Context, claim kv.Claim) error {
	if problems := claimProblems(claim); len(problems) > 0 {
		return fault.Permanentf("%s", strings.Join(problems, "; "))
	}
	mark := kv.MarkOf(claim.Owner)
	held, err := k.load(ctx, claim.Name)
	switch {
	case err != nil:
		return err
	case len(held.config.Value) == 0:
		return fault.Permanent(kv.ErrNotPublished)
	case held.lostBy(mark):
		return fault.Permanentf("they belong to another component of a Loopwright; uninstall or disown that first")
	}
	return k.reflag(ctx, held, mark, func(r Record) bool { return !r.marked() })
}

// Disown implements kv.Keeper.
func (k Keys) Disown(ctx context.Context, claim kv.Claim) error {
	if !usable(claim.Name) {
		return nil // Adopt refused it
	}
	mark := kv.MarkOf(claim.Owner)
	err := untilSettled(ctx, func() error {
		held, err := k.load(ctx, claim.Name)
		if err != nil {
			return err
		}
		return k.reflag(ctx, held, 0, func(r Record) bool { return r.Flags == mark })
	})
	if err != nil {
		return fmt.Errorf("disown the keys of %q: %w", claim.Name, err)
	}
	return nil
}

// reflag gives other flags to the chosen keys.
func (k Keys) reflag(ctx context.Context, held holding, flags uint64, chosen func(Record) bool) error {
	var ops []Op
	for _, record := range append(held.others, held.config) {
		if chosen(record) {
			record.Flags = flags
			ops = append(ops, Op{Replace, record})
		}
	}
	return k.applyUnder(ctx, held.config, ops)
}
