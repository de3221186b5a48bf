package layout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv"
)

// Read implements kv.Reader.
func (k Keys) Read(ctx context.Context, name string, only ...string) (kv.Snapshot, error) {
	if !usable(name) {
		return kv.Snapshot{}, nil
	}
	held, err := k.load(ctx, name, only...)
	if err != nil {
		return kv.Snapshot{}, fmt.Errorf("read the keys of %q: %w", name, err)
	}
	var snapshot kv.Snapshot
	if len(held.config.Value) > 0 {
		if snapshot.Config = held.config.Value; held.config.marked() {
			snapshot.Mark = held.config.Flags
		}
	}
	for _, record := range held.others {
		entry := kv.Entry{Key: record.Key[len(name)+1:], Value: record.Value}
		switch {
		case len(entry.Value) == 0, len(only) > 0 && !slices.Contains(only, entry.Key):
		case !strings.HasPrefix(entry.Key, policyFolder):
			snapshot.Extras = append(snapshot.Extras, entry)
		case snapshot.Config == nil: // policies that are still arriving, or already leaving
		case entry.Key == eventKey:
			snapshot.Event = entry.Value
		case strings.HasPrefix(entry.Key, itemFolder):
			snapshot.Policies = append(snapshot.Policies, entry)
		}
	}
	return snapshot, nil
}

// holding is what a store has under one name.
type holding struct {
	// config has version 0 if there is no configuration key.
	config Record
	// others are in key order.
	others []Record
}

func (h holding) vacant() bool { return h.config.Version == 0 }

// record returns one of the others, with version 0 if it is absent.
func (h holding) record(key string) Record {
	if i, found := slices.BinarySearchFunc(h.others, Record{Key: key}, byKey); found {
		return h.others[i]
	}
	return Record{Key: key}
}

// load reads the configuration key, and the keys under name that start with one
// of prefixes. With none, it reads them all.
func (k Keys) load(ctx context.Context, name string, prefixes ...string) (holding, error) {
	full := make([]string, max(len(prefixes), 1))
	full[0] = under(name, "")
	for i, prefix := range prefixes {
		full[i] = under(name, prefix)
	}
	records, err := k.backend.Read(ctx, name, full)
	if err != nil {
		return holding{}, err
	}
	slices.SortFunc(records, byKey)
	records = slices.CompactFunc(records, func(a, b Record) bool { return a.Key == b.Key }) // prefixes may overlap
	if len(records) > 0 && records[0].Key == name {
		return holding{config: records[0], others: records[1:]}, nil
	}
	return holding{config: Record{Key: name}, others: records}, nil
}

func byKey(a, b Record) int { return strings.Compare(a.Key, b.Key) }
