package layout

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
)

// maxClockLead is how far ahead an event's time can be and still come from a clock.
const maxClockLead = 24 * time.Hour

// folder is a component's policy keys, as an update finds them.
type folder struct {
	// These have version 0 if they are absent.
	config, event, marker Record
	// items are all the other keys in the folder.
	items map[string]Record
	// interrupted is true if the marker of an earlier update was found.
	interrupted bool
	progress    progress
}

// progress is the value of the marker.
type progress struct {
	// Nonce gives the marker a new version at every write.
	Nonce string `json:"nonce"`
	// Replacing has the keys at which an unguarded write may yet arrive, and the versions that it expects.
	Replacing map[string]uint64 `json:"replacing,omitempty"`
}

func (p progress) encode() []byte {
	p.Nonce = rand.Text()
	encoded, _ := json.Marshal(p) // strings and integers cannot fail
	return encoded
}

func folderOf(held holding) folder {
	name := held.config.Key
	f := folder{
		config: held.config, event: Record{Key: under(name, eventKey)}, marker: Record{Key: under(name, markerKey)},
		items: map[string]Record{},
	}
	for _, record := range held.others {
		switch record.Key {
		case f.event.Key:
			f.event = record
		case f.marker.Key:
			f.marker, f.interrupted = record, true
		default:
			f.items[record.Key] = record
		}
	}
	if json.Unmarshal(f.marker.Value, &f.progress) != nil || f.progress.Replacing == nil {
		f.progress.Replacing = map[string]uint64{}
	}
	return f
}

// threatened reports whether a write of an interrupted update could still change an item.
func (f folder) threatened(key string) bool {
	version, listed := f.progress.Replacing[key]
	return listed && version == f.items[key].Version
}

// difference returns the writes, largest first, and the deletions that bring the items up to date.
func (f folder) difference(update kv.PolicyUpdate) (sets, deletions []Op) {
	unwanted := maps.Clone(f.items)
	for id, body := range update.Policies {
		key := under(update.Name, itemKey(id))
		delete(unwanted, key)
		if !kv.SameValue(f.items[key].Value, body) || f.threatened(key) {
			sets = append(sets, owned(update.Claim, key, body))
		}
	}
	slices.SortFunc(sets, func(a, b Op) int { return cmp.Or(len(b.Value)-len(a.Value), byKey(a.Record, b.Record)) })
	for _, record := range slices.SortedFunc(maps.Values(unwanted), byKey) {
		deletions = append(deletions, deleteUnchanged(record))
	}
	return sets, deletions
}

// announced returns what the event says, if it can be read.
func (f folder) announced() (at time.Time, count int, ok bool) {
	var e event
	if json.Unmarshal(f.event.Value, &e) != nil {
		return at, 0, false
	}
	at, err := time.Parse(time.RFC3339, e.Timestamp)
	return at, e.PoliciesCount, err == nil
}

// finished reports whether the event is true to the items.
func (f folder) finished() bool {
	_, count, ok := f.announced()
	return !f.interrupted && count == len(f.items) && (ok || f.event.Version == 0)
}

// laterThan ignores a time that was mistyped by hand, which would block updates for good.
func (f folder) laterThan(t time.Time) bool {
	at, _, ok := f.announced()
	return ok && at.After(t) && time.Until(at) <= maxClockLead
}
