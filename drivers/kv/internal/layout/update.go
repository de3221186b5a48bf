package layout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// UpdatePolicies implements kv.PolicyWriter.
func (k Keys) UpdatePolicies(ctx context.Context, update kv.PolicyUpdate) error {
	var err error
	if problems := slices.Concat(claimProblems(update.Claim), policyProblems(update.Policies)); len(problems) > 0 {
		err = fault.Permanentf("%s", strings.Join(problems, "; "))
	} else {
		err = untilSettled(ctx, func() error { return k.update(ctx, update) })
	}
	if err != nil {
		return fmt.Errorf("update the policies of %q: %w", update.Name, err)
	}
	return nil
}

// Updated returns what a read would find after an update of a snapshot has succeeded.
func Updated(before kv.Snapshot, update kv.PolicyUpdate) (after kv.Snapshot, err error) {
	after = before
	after.Policies = nil
	for id, body := range update.Policies {
		after.Policies = append(after.Policies, kv.Entry{Key: itemKey(id), Value: body})
	}
	slices.SortFunc(after.Policies, func(a, b kv.Entry) int { return strings.Compare(a.Key, b.Key) })
	if slices.EqualFunc(before.Policies, after.Policies, func(a, b kv.Entry) bool { return a.Key == b.Key && bytes.Equal(a.Value, b.Value) }) {
		return before, nil
	}
	after.Event, err = encodeEvent("updated", update.UpdateID, update.Time, len(update.Policies))
	return after, err
}

func (k Keys) update(ctx context.Context, update kv.PolicyUpdate) error {
	held, err := k.load(ctx, update.Name, policyFolder)
	if err != nil {
		return err
	}
	if len(held.config.Value) == 0 || !held.claimedBy(update.Claim)(held.config) {
		return fault.Permanent(kv.ErrNotPublished)
	}
	r := revision{keys: k, update: update, folder: folderOf(held)}
	sets, deletions := r.difference(update)
	equal, superseded := len(sets)+len(deletions) == 0, r.laterThan(update.Time)
	switch {
	case equal && (superseded || r.finished()):
		return nil
	case superseded:
		return fault.Permanent(kv.ErrSuperseded)
	}
	if err = r.write(ctx, sets, deletions); errors.Is(err, ErrTooLarge) && len(sets) > 0 {
		return r.refuse(ctx, sets[0].Record)
	}
	return err
}

// revision is one attempt at an update. Its folder is as it was read, except
// that the marker follows the attempt's own writes.
type revision struct {
	keys   Keys
	update kv.PolicyUpdate
	folder
}

// guard holds for as long as nobody else has removed the component or begun an update.
func (r *revision) guard() []Op {
	return []Op{check(r.config.Key, r.config.Version), check(r.event.Key, r.event.Version), check(r.marker.Key, r.marker.Version)}
}

// write keeps the order of sets, largest first, so that a store which refuses
// a value for its size does so before any policy has changed.
func (r *revision) write(ctx context.Context, sets, deletions []Op) error {
	closing, err := r.closing(len(r.update.Policies))
	if err != nil {
		return err
	}
	var rest []Op
	for _, set := range sets {
		ops := []Op{set}
		if r.threatened(set.Key) {
			// Writing the same value again would not give the key a new version.
			ops = []Op{deleteUnchanged(r.items[set.Key]), set}
		}
		if r.keys.backend.Fits(slices.Concat(r.opening(), ops)) {
			rest = append(rest, ops...)
		} else if err := r.writeAlone(ctx, set.Record); err != nil {
			return err
		}
	}
	rest = append(rest, deletions...)
	for len(rest) > 0 && !r.keys.backend.Fits(slices.Concat(r.guard(), rest, closing)) {
		n := r.keys.batch(r.opening(), rest)
		if _, err := r.stage(ctx, rest[:n]...); err != nil {
			return err
		}
		rest = rest[n:]
	}
	_, err = r.keys.backend.Apply(ctx, slices.Concat(r.guard(), rest, closing))
	return err
}

// opening starts every transaction that leaves the update unfinished.
func (r *revision) opening() []Op {
	return append(r.guard(), owned(r.update.Claim, r.marker.Key, r.progress.encode()))
}

// closing ends the last transaction.
func (r *revision) closing(count int) ([]Op, error) {
	updated, err := encodeEvent("updated", r.update.UpdateID, r.update.Time, count)
	return []Op{deleteTree(r.marker.Key), owned(r.update.Claim, r.event.Key, updated)}, err
}

func (r *revision) stage(ctx context.Context, ops ...Op) (map[string]uint64, error) {
	versions, err := r.keys.backend.Apply(ctx, append(r.opening(), ops...))
	if err == nil {
		r.marker.Version = versions[r.marker.Key]
	}
	return versions, err
}

// writeAlone writes a value that fits in no transaction, and so can be conditional
// only on its own key. A key that changes keeps its old value for readers until then,
// and the marker warns later updates of the write. Any other is emptied under the guard.
func (r *revision) writeAlone(ctx context.Context, item Record) error {
	var create []Op
	if stored, exists := r.items[item.Key]; exists && !bytes.Equal(stored.Value, item.Value) {
		item.Version = stored.Version
		r.progress.Replacing[item.Key] = stored.Version
	} else {
		create = []Op{owned(r.update.Claim, item.Key, nil)}
	}
	versions, err := r.stage(ctx, create...)
	if err != nil {
		return err
	}
	if create != nil {
		item.Version = versions[item.Key]
	}
	_, err = r.keys.backend.Apply(ctx, []Op{{Replace, item}})
	delete(r.progress.Replacing, item.Key)
	return err
}

// refuse tidies up after the store has turned an item down for its size.
func (r *revision) refuse(ctx context.Context, item Record) error {
	if r.marker.Version != 0 {
		if err := r.abandon(ctx); err != nil {
			return err
		}
	}
	refusal := &kv.TooLargeError{Bytes: len(item.Value)}
	for id := range r.update.Policies {
		if under(r.update.Name, itemKey(id)) == item.Key {
			refusal.PolicyID = id
		}
	}
	return fault.Permanent(refusal)
}

// abandon deletes the marker and the keys that were never filled. If an earlier
// update was left unfinished, it also makes the event true to what is there.
func (r *revision) abandon(ctx context.Context) error {
	held, err := r.keys.load(ctx, r.update.Name, policyFolder)
	if err != nil {
		return err
	}
	count := 0
	for _, item := range folderOf(held).items {
		if len(item.Value) > 0 {
			count++
		} else if _, err := r.stage(ctx, deleteUnchanged(item)); err != nil {
			return err
		}
	}
	closing := []Op{deleteTree(r.marker.Key)}
	if r.interrupted {
		if closing, err = r.closing(count); err != nil {
			return err
		}
	}
	_, err = r.keys.backend.Apply(ctx, append(r.guard(), closing...))
	return err
}
