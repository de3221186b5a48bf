// Package version says which build this is.
package version

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker: -X github.com/loopwright/loopwright/internal/version.release=v1.2.3.
var release string

// Build is what the Go toolchain stamped into the binary.
type Build struct {
	Version    string
	Commit     string
	CommitTime string
}

// Current returns this binary's stamp. Parts that were not stamped are empty.
func Current() (b Build) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return Build{Version: release}
	}
	b.Version = cmp.Or(release, info.Main.Version)
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.Commit = setting.Value
		case "vcs.time":
			b.CommitTime = setting.Value
		}
	}
	return b
}
