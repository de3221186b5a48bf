package byvalue

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

var (
	versionPattern = regexp.MustCompile(`^(0|[1-9]\d{0,17})(?:\.(\d{1,18})(?:\.(\d{1,18})(?:\.(\w+)(?:-(\d{1,18}))?)?)?)?$`)

	versions = newScale("be a version such as 1.2, 1.2.3 or 1.2.3.beta-4", parseVersion, compareVersions)
)

// version is major.minor[.fix[.qualifier[-build]]].
type version struct {
	release   []int64
	qualifier string
	build     int64
}

func parseVersion(text string) (version, bool) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return version{}, false
	}
	return version{release: []int64{whole(parts[1]), whole(parts[2]), whole(parts[3])}, qualifier: parts[4], build: whole(parts[5])}, true
}

// compareVersions puts a qualified version before its release. Two qualifiers
// of one release are branches, and neither is the newer.
func compareVersions(a, b version) (int, bool) {
	switch order := slices.Compare(a.release, b.release); {
	case order != 0:
		return order, true
	case a.qualifier == b.qualifier:
		return cmp.Compare(a.build, b.build), true
	case a.qualifier == "":
		return 1, true
	case b.qualifier == "":
		return -1, true
	}
	return 0, false
}

// whole reads digits that a pattern has matched. A part that was left out is 0.
func whole(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}
