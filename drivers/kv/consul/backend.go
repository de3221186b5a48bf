package consul

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv/internal/layout"
	"github.com/loopwright/loopwright/internal/fault"
)

// backend is the layout.Backend on Consul's transaction and key endpoints.
type backend struct {
	client *client
}

// Read asks for the key and the prefixes apart, because the plain prefix "tca"
// would also fetch all of "tca2". A get of a missing key fails its transaction,
// so the read is then repeated on the condition that the key is missing.
func (b backend) Read(ctx context.Context, name string, prefixes []string) ([]layout.Record, error) {
	reads := []operation{{Key: name}}
	for _, prefix := range prefixes {
		reads = append(reads, operation{Verb: verbGetTree, Key: prefix})
	}
	for _, verb := range slices.Repeat([]string{verbGet, verbCheckAbsent}, 4) {
		reads[0].Verb = verb
		entries, err := b.transact(ctx, reads)
		if errors.Is(err, layout.ErrConflict) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if verb == verbGet && (len(entries) == 0 || entries[0].Key != name) {
			return nil, denied() // Consul leaves out in silence what the token may not read
		}
		records := make([]layout.Record, len(entries))
		for i, e := range entries {
			records[i] = layout.Record{Key: e.Key, Value: e.Value, Flags: e.Flags, Version: e.ModifyIndex}
		}
		return records, nil
	}
	return nil, layout.ErrConflict
}

// Names lists keys only up to their first slash, which no name has.
func (b backend) Names(ctx context.Context) (names []string, err error) {
	answer, err := b.client.call(ctx, http.MethodGet, "/v1/kv/?keys&separator=/", nil)
	if err == nil && answer.status == http.StatusNotFound && answer.index > 0 {
		return nil, nil // there is no key at all
	}
	if err = cmp.Or(err, answer.err(), answer.decode(&names)); err != nil {
		return nil, err
	}
	for i, key := range names {
		names[i], _, _ = strings.Cut(key, ":")
	}
	return names, nil
}

func (backend) Fits(ops []layout.Op) bool {
	// An operation's punctuation, verb and numbers, and the longest JSON for a byte of its key.
	const envelope, perKeyByte = 128, len(`\u0000`)
	size := 0
	for _, op := range ops {
		size += envelope + perKeyByte*len(op.Key) + base64.StdEncoding.EncodedLen(len(op.Value))
	}
	return len(ops) <= maxTransactionOps && size <= maxTransactionBytes
}

func (b backend) Apply(ctx context.Context, ops []layout.Op) (map[string]uint64, error) {
	if len(ops) == 1 && ops[0].Verb == layout.Fill {
		version, err := b.fill(ctx, ops[0].Record)
		return map[string]uint64{ops[0].Key: version}, err
	}
	if len(ops) == 1 && ops[0].Verb == layout.Replace {
		return nil, b.replace(ctx, ops[0].Record)
	}
	operations := make([]operation, len(ops))
	for i, op := range ops {
		operations[i] = operation{Verb: verbOf(op), Key: op.Key, Value: op.Value, Flags: op.Flags, Index: op.Version}
	}
	entries, err := b.transact(ctx, operations)
	versions := make(map[string]uint64, len(entries))
	for _, e := range entries {
		versions[e.Key] = e.ModifyIndex
	}
	return versions, err
}

// replace uses the key endpoint, which takes a value without base64 and so a third more of it.
func (b backend) replace(ctx context.Context, r layout.Record) error {
	key := strings.ReplaceAll(url.PathEscape(r.Key), "%2F", "/")
	answer, err := b.client.call(ctx, http.MethodPut, fmt.Sprintf("/v1/kv/%s?cas=%d&flags=%d", key, r.Version, r.Flags), r.Value)
	if err != nil {
		return err
	}
	if answer.status == http.StatusRequestEntityTooLarge {
		return fault.Permanentf("%w: the key %q would hold %d bytes, over Consul's limit for a value (512 KiB by default); shrink it or raise limits.kv_max_value_size: %w",
			layout.ErrTooLarge, r.Key, len(r.Value), answer.err())
	}
	if err := answer.err(); err != nil {
		return err
	}
	var written bool
	if err := answer.decode(&written); err != nil {
		return err
	}
	if !written {
		return layout.ErrConflict
	}
	return nil
}

func (b backend) fill(ctx context.Context, r layout.Record) (version uint64, err error) {
	if err := b.replace(ctx, r); err != nil {
		return 0, err
	}
	// The key endpoint does not tell the new version, and by now the key may be another writer's.
	entries, err := b.transact(ctx, []operation{{Verb: verbGet, Key: r.Key}})
	if err != nil {
		return 0, err
	}
	if len(entries) != 1 || entries[0].CreateIndex != r.Version {
		return 0, layout.ErrConflict
	}
	return entries[0].ModifyIndex, nil
}
