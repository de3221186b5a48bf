package layout

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/kv"
)

// Remove implements kv.Writer.
func (k Keys) Remove(ctx context.Context, claim kv.Claim) error {
	if !usable(claim.Name) {
		return nil // Publish refused it
	}
	if err := untilSettled(ctx, func() error { return k.remove(ctx, claim.Name, kv.MarkOf(claim.Owner), claim.Confirmed) }); err != nil {
		return fmt.Errorf("remove the keys of %q: %w", claim.Name, err)
	}
	return nil
}

func (k Keys) remove(ctx context.Context, name string, mark uint64, confirmed bool) error {
	held, err := k.load(ctx, name)
	if err != nil {
		return err
	}
	claimed := held.coveredBy(mark, confirmed)
	var deletions []Op
	// The configuration key goes first, which hides the policies.
	for _, record := range append([]Record{held.config}, held.others...) {
		if record.Version != 0 && claimed(record) {
			deletions = append(deletions, deleteUnchanged(record))
		}
	}
	unchanged := check(name, held.config.Version)
	if confirmed && len(deletions) == 1+len(held.others) {
		// Nobody else can have begun to publish while the configuration key stands.
		_, err := k.backend.Apply(ctx, []Op{unchanged, deletions[0], deleteTree(under(name, ""))})
		return err
	}
	for lead := []Op{unchanged}; len(deletions) > 0; lead = nil {
		n := k.batch(lead, deletions)
		if _, err := k.backend.Apply(ctx, slices.Concat(lead, deletions[:n])); err != nil {
			return err
		}
		deletions = deletions[n:]
	}
	if !held.vacant() && claimed(held.config) {
		// An update may have added keys since they were read. None can any more.
		return k.remove(ctx, name, mark, confirmed)
	}
	return nil
}

// claimedBy returns a test for the keys that a claim covers: those with its mark
// and, once it is confirmed, those with none, unless the name has a new owner.
func (h holding) claimedBy(claim kv.Claim) func(Record) bool {
	return h.coveredBy(kv.MarkOf(claim.Owner), claim.Confirmed)
}

func (h holding) coveredBy(mark uint64, confirmed bool) func(Record) bool {
	succeeded := h.lostBy(mark)
	return func(r Record) bool {
		return r.Flags == mark || confirmed && !succeeded && !r.marked()
	}
}

// lostBy reports whether the name has an owner with another mark.
func (h holding) lostBy(mark uint64) bool {
	foreign := func(r Record) bool { return r.marked() && r.Flags != mark }
	return h.config.Flags != mark && (foreign(h.config) || slices.ContainsFunc(h.others, foreign))
}
