package kv

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"
)

// An owner's mark is markBit over 52 bits of hash. That tells it from the flags
// that people and other tools set, and survives tools that hold numbers as doubles.
// The upper 20 of those bits stand for the installation, and the rest for the owner.
const (
	markBit   = 1 << 52
	ownerBits = 32
	// signatureDigits end an owner, and are the same throughout an installation.
	signatureDigits = 6
)

// OwnerIn makes an owner of 32 hex digits, by putting the installation's signature in the place of the last few.
func OwnerIn(installation, digits string) string {
	return digits[:len(digits)-signatureDigits] + signature(installation)
}

// MarkOf returns the flags that an owner's keys carry.
func MarkOf(owner string) uint64 {
	signed := owner[max(len(owner)-signatureDigits, 0):]
	return markBit | (hash(signed)<<ownerBits)%markBit | hash(owner)%(1<<ownerBits)
}

// IsMark reports whether a key's flags are the mark of some owner.
func IsMark(flags uint64) bool { return flags/markBit == 1 }

// MayBeOf is true for every mark of an installation, and for those of one in a million others.
func (m Marked) MayBeOf(installation string) bool {
	return m.Mark>>ownerBits == MarkOf(signature(installation))>>ownerBits
}

// MayBeOf is that of Marked, for an entry in the catalog.
func (s Service) MayBeOf(installation string) bool {
	owner, _, _ := strings.Cut(s.Owner, "-")
	return strings.HasSuffix(owner, signature(installation))
}

func signature(installation string) string {
	sum := sha256.Sum256([]byte(installation))
	return hex.EncodeToString(sum[:signatureDigits/2])
}

func hash(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}
