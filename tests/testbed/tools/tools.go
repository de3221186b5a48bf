// Package tools finds the programs that .ci/install provides for tests.
package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Dir returns the folder that .ci/install fills.
func Dir() string {
	if dir := os.Getenv("LOOPWRIGHT_TOOLS"); dir != "" {
		return dir
	}
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(cache, "loopwright", "tools")
}

// Look returns the path of a program: the one in the tools folder, or else the one on PATH.
func Look(name string) (string, error) {
	bin := filepath.Join(Dir(), "bin")
	for _, candidate := range []string{filepath.Join(bin, name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is neither in %s nor on PATH; run .ci/install", name, bin)
}

// Find is Look for a test, which it skips if the program is missing.
func Find(t testing.TB, name string) string {
	t.Helper()
	path, err := Look(name)
	if err != nil {
		t.Skip(err)
	}
	return path
}
