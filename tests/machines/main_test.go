// Package machines_test runs the real binary against real OpenSSH hosts, local machines
// and emulated clouds, and judges it by what is then on the hosts and in the clouds.
package machines_test

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/loopwright/loopwright/tests/harness"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are cores. -parallel still wins.
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
	defer programs.Remove()
	m.Run()
}

func loopwright(t *testing.T) string {
	if runtime.GOOS != "linux" {
		t.Skip("these tests look for processes in /proc, which needs Linux")
	}
	return programs.Path(t, "./cmd/loopwright")
}

// unwatched leaves the watch and the sweep to run when a test triggers them.
const unwatched = "{watch_interval: 1000h, sweep_interval: 1000h}"

// site is one scenario's view of a server. Its cloud and its deployment both have its name.
type site struct {
	*harness.Server
	t    *testing.T
	name string
	// serve adds the scenario's cloud to the configuration, and returns once the server runs.
	serve func(cloud string)
}

// together runs scenarios side by side on one server, with those settings under machines.
func together(t *testing.T, machines string, scenarios map[string]func(*site)) {
	t.Parallel()
	server := harness.New(t, loopwright(t), harness.Options{})
	var clouds []string
	for _, name := range slices.Sorted(maps.Keys(scenarios)) {
		t.Run(name, func(t *testing.T) {
			s := &site{t: t, name: name}
			s.serve = func(cloud string) {
				clouds = append(clouds, fmt.Sprintf("  %s: %s\n", name, cloud))
				t.Parallel()
				s.Server = server.For(t)
			}
			scenarios[name](s)
		})
	}
	server.Configure("machines: " + machines + "\nclouds:\n" + strings.Join(clouds, ""))
	server.Start()
}
