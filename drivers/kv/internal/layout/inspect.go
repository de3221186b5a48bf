package layout

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	otherValue = "its value is not the one that was published"
	notWanted  = "the component is not meant to have it"
)

// Inspect implements kv.Keeper.
func (k Keys) Inspect(ctx context.Context, s kv.Settings, policies map[string]json.RawMessage) (findings []drift.Finding, err error) {
	if !usable(s.Name) {
		return nil, fault.Permanentf("%q cannot be the name of a component", s.Name)
	}
	held, err := k.load(ctx, s.Name)
	if err != nil {
		return nil, fmt.Errorf("read the keys of %q: %w", s.Name, err)
	}
	if held.lostBy(kv.MarkOf(s.Owner)) {
		return []drift.Finding{finding(Record{Key: s.Name, Version: 1}, "another component has taken the name")}, nil
	}
	for _, op := range slices.Backward(held.corrections(s)) {
		detail := otherValue
		if op.Verb == Delete {
			detail = notWanted
		}
		findings = append(findings, finding(op.Record, detail))
	}
	if policies != nil {
		findings = append(findings, folderOf(held).findings(policies)...)
	}
	return findings, nil
}

func (f folder) findings(policies map[string]json.RawMessage) (findings []drift.Finding) {
	name, unwanted := f.config.Key, maps.Clone(f.items)
	maps.DeleteFunc(unwanted, func(key string, _ Record) bool { return !strings.HasPrefix(key, under(name, policyFolder)) })
	for _, id := range slices.Sorted(maps.Keys(policies)) {
		key := under(name, itemKey(id))
		delete(unwanted, key)
		if stored := f.items[key]; !kv.SameValue(stored.Value, policies[id]) {
			findings = append(findings, finding(Record{Key: key, Version: stored.Version}, otherValue))
		}
	}
	for _, stored := range slices.SortedFunc(maps.Values(unwanted), byKey) {
		findings = append(findings, finding(stored, notWanted))
	}
	// No update would replace an event from the future, and none is needed until there is a policy.
	_, count, readable := f.announced()
	if truthful := count == len(policies) && (readable || f.event.Version == 0); !truthful && !f.laterThan(time.Now()) {
		findings = append(findings, finding(f.event, "it does not announce the policies that were published"))
	}
	return findings
}

// finding describes a key that is not as it should be. The detail is for one that exists.
func finding(stored Record, detail string) drift.Finding {
	if stored.Version == 0 {
		return drift.Finding{Object: "Key " + stored.Key, Problem: drift.Missing, Detail: "it is not in the key-value store"}
	}
	return drift.Finding{Object: "Key " + stored.Key, Problem: drift.Edited, Detail: detail}
}
