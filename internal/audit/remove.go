package audit

import (
	"context"
	"errors"
	"slices"
	"sync"
)

const removalsAtOnce = 8

var (
	errInUse      = errors.New("a deployment has taken it into use since")
	errTakenUp    = errors.New("a deployment took it into use just as it was removed: heal that deployment")
	errOnlyByHand = errors.New("it may be someone else's: look at it, and deal with it by hand")
)

// Removal deletes leaks.
type Removal struct {
	// Only, unless empty, holds the keys of those that are to go.
	Only map[string]bool
	// Allowed is asked before every few. Its error ends the removal.
	Allowed func(context.Context) error
	// Note is told how each went.
	Note func(ctx context.Context, leak Finding, failure error) error
}

// Run reads the records again right before each deletion, and spares what they hold by then.
func (r Removal) Run(ctx context.Context, s System, findings []Finding) error {
	leaks := slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return len(f.leak.IDs) == 0 || len(r.Only) > 0 && !r.Only[f.Key]
	})
	if len(leaks) == 0 {
		return nil
	}
	for batch := range slices.Chunk(leaks, removalsAtOnce) {
		if err := r.Allowed(ctx); err != nil {
			return err
		}
		if err := r.remove(ctx, s, batch); err != nil {
			return err
		}
	}
	return nil
}

func (r Removal) remove(ctx context.Context, s System, batch []Finding) error {
	before, err := s.ledger(ctx)
	if err != nil {
		return err
	}
	failures := make([]error, len(batch))
	var removing sync.WaitGroup
	for i, f := range batch {
		switch {
		case before.holds(f.leak):
			failures[i] = errInUse
		case f.leak.Remove == nil:
			failures[i] = errOnlyByHand
		default:
			removing.Go(func() { failures[i] = f.leak.Remove(ctx) })
		}
	}
	removing.Wait()

	// What was deleted goes on record even if the worker is stopping.
	ctx = context.WithoutCancel(ctx)
	after, err := s.ledger(ctx)
	for i, f := range batch {
		if failures[i] == nil && after.holds(f.leak) {
			failures[i] = errTakenUp
		}
		err = errors.Join(err, r.Note(ctx, f, failures[i]))
	}
	if !slices.ContainsFunc(failures, func(failure error) bool { return !errors.Is(failure, context.DeadlineExceeded) }) {
		return errors.Join(err, errors.New("it stopped answering while leaks were being removed"))
	}
	return err
}
