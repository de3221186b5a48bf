package byvalue

import (
	"cmp"
	"fmt"
	"regexp"
	"time"
)

var (
	// timestampPattern is YAML's timestamp, which is looser than RFC 3339.
	timestampPattern = regexp.MustCompile(
		`^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(\.\d+)?[ \t]*(?:[Zz]|([-+])(\d\d?)(?::?(\d\d))?)?)?$`)

	timestamps = newScale("be a timestamp such as 2024-05-31 or 2024-05-31T14:30:00Z", parseTimestamp,
		func(a, b time.Time) (int, bool) { return a.Compare(b), true })
)

// parseTimestamp takes a missing time for midnight, and a missing zone for UTC.
func parseTimestamp(text string) (time.Time, bool) {
	p := timestampPattern.FindStringSubmatch(text)
	if p == nil {
		return time.Time{}, false
	}
	instant, err := time.Parse(time.RFC3339, fmt.Sprintf("%s-%02s-%02sT%02s:%02s:%02s%s%s%02s:%02s",
		p[1], p[2], p[3], p[4], p[5], p[6], p[7], cmp.Or(p[8], "+"), p[9], p[10]))
	return instant, err == nil
}
