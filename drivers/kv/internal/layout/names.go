package layout

import (
	"crypto/sha256"
	"encoding/binary"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNameBytes = 255

	policyFolder = "policies/"
	itemFolder   = policyFolder + "items/"
	eventKey     = policyFolder + "event"
	// markerKey exists while an update that takes several transactions is unfinished.
	markerKey = policyFolder + "updating"
)

// usable reports whether name can be a component's. With a colon or a slash it
// would stand for keys of another component, or of another user of the store.
func usable(name string) bool {
	return name != "" && len(name) <= maxNameBytes && utf8.ValidString(name) &&
		!strings.ContainsAny(name, ":/") && !strings.ContainsFunc(name, unicode.IsControl)
}

func under(name, key string) string { return name + ":" + key }

// itemKey percent-encodes all of id but its slashes and unreserved characters.
func itemKey(id string) string {
	return itemFolder + strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(id), "+", "%20"), "%2F", "/")
}

// An owner's mark is markBit over 52 bits of hash. That tells it from the flags
// that people and other tools set, and survives tools that hold numbers as doubles.
const markBit = 1 << 52

func markOf(owner string) uint64 {
	hash := sha256.Sum256([]byte(owner))
	return markBit | binary.BigEndian.Uint64(hash[:])%markBit
}

func (r Record) marked() bool { return r.Flags/markBit == 1 }
