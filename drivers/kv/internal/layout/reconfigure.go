package layout

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// derivedKeys are the extras that follow from a blueprint, and so go when it no longer calls for them.
var derivedKeys = []string{"dmaap", "rels"}

// Reconfigure implements kv.Keeper.
func (k Keys) Reconfigure(ctx context.Context, s kv.Settings) error {
	var err error
	if problems := problemsOf(kv.Component{Claim: s.Claim, Config: s.Config}); len(problems) > 0 {
		err = fault.Permanentf("%s", strings.Join(problems, "; "))
	} else {
		err = untilSettled(ctx, func() error { return k.reconfigure(ctx, s) })
	}
	if err != nil {
		return fmt.Errorf("change the configuration of %q: %w", s.Name, err)
	}
	return nil
}

func (k Keys) reconfigure(ctx context.Context, s kv.Settings) error {
	held, err := k.load(ctx, s.Name)
	if err != nil {
		return err
	}
	if held.lostBy(kv.MarkOf(s.Owner)) || !held.vacant() && !held.claimedBy(s.Claim)(held.config) {
		return inUse(s.Name)
	}
	return k.applyUnder(ctx, held.config, held.corrections(s))
}

// corrections are the Replace and Delete ops that make the keys what the settings say. The configuration's is last.
func (h holding) corrections(s kv.Settings) (ops []Op) {
	mark := kv.MarkOf(s.Owner)
	correct := func(stored Record, value []byte) {
		if !kv.SameValue(stored.Value, value) {
			ops = append(ops, Op{Replace, Record{Key: stored.Key, Value: value, Flags: mark, Version: stored.Version}})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Extras)) {
		correct(h.record(under(s.Name, key)), s.Extras[key])
	}
	for _, key := range derivedKeys {
		if stored := h.record(under(s.Name, key)); stored.Flags == mark && s.Extras[key] == nil {
			ops = append(ops, deleteUnchanged(stored))
		}
	}
	correct(h.config, s.Config)
	return ops
}

// applyUnder applies ops in as few transactions as will hold them, while the configuration
// key is as it was read. Only the last op may change that key. A value that must travel
// alone is conditional on its own key only.
func (k Keys) applyUnder(ctx context.Context, config Record, ops []Op) error {
	guard := []Op{check(config.Key, config.Version)}
	for len(ops) > 0 {
		n := k.batch(guard, ops)
		transaction := slices.Concat(guard, ops[:n])
		if !k.backend.Fits(transaction) {
			transaction = ops[:n]
		}
		if _, err := k.backend.Apply(ctx, transaction); err != nil {
			return err
		}
		ops = ops[n:]
	}
	return nil
}
