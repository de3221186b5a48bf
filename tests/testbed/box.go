// Package testbed runs tests against real servers, inside a box: private
// namespaces and cgroups with no route out, which vanish with the test binary.
//
//	func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }
//
// It needs Linux with cgroup v1 (hybrid is fine), root, and .ci/install.
// Elsewhere, pure cgroup v2 included, tests that ask for a server are skipped.
//
// A failed test shows the tail of each server's log. To keep the whole logs,
// set LOOPWRIGHT_TESTBED_LOGS to a folder.
package testbed

import (
	"os"
	"testing"
)

const (
	// stateDir is in memory, and exists only inside a box.
	stateDir = "/run/loopwright-testbed"
	nodeIP   = "10.99.0.1"
)

// Main runs the tests inside a new box, or where they are if none can be made, and returns the exit code.
func Main(m *testing.M) int {
	if inBox() || unavailable() != nil {
		return m.Run()
	}
	return runInBox()
}

func inBox() bool {
	_, err := os.Stat(stateDir)
	return err == nil
}

func requireBox(t testing.TB) {
	t.Helper()
	if inBox() {
		return
	}
	if err := unavailable(); err != nil {
		t.Skipf("no testbed: %v", err)
	}
	t.Fatal("no testbed: this package's TestMain must call testbed.Main")
}
