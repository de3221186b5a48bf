package configbinding

import (
	"encoding/json"
	"hash/maphash"
	"sync/atomic"
	"unicode/utf8"
)

// vetted remembers, by a seeded hash, the values that it has found to be plain JSON.
// They are read far more often than they change, and hashing is much faster than parsing.
type vetted struct {
	seed   maphash.Seed
	hashes [1 << 16]atomic.Uint64
}

func newVetted() *vetted { return &vetted{seed: maphash.MakeSeed()} }

func (v *vetted) isJSON(value []byte) bool {
	hash := maphash.Bytes(v.seed, value)
	slot := &v.hashes[hash%uint64(len(v.hashes))]
	if hash != 0 && slot.Load() == hash {
		return true
	}
	if !json.Valid(value) || !utf8.Valid(value) {
		return false
	}
	slot.Store(hash)
	return true
}
