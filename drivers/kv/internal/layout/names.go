package layout

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/loopwright/loopwright/drivers/kv"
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

func (r Record) marked() bool { return kv.IsMark(r.Flags) }
