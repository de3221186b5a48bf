package kv

import (
	"crypto/sha256"
	"encoding/binary"
)

// An owner's mark is markBit over 52 bits of hash. That tells it from the flags
// that people and other tools set, and survives tools that hold numbers as doubles.
const markBit = 1 << 52

// MarkOf returns the flags that an owner's keys carry.
func MarkOf(owner string) uint64 {
	hash := sha256.Sum256([]byte(owner))
	return markBit | binary.BigEndian.Uint64(hash[:])%markBit
}

// IsMark reports whether a key's flags are the mark of some owner.
func IsMark(flags uint64) bool { return flags/markBit == 1 }
