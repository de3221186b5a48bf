// Package cli_test uses the real binary's command line against a real server: from scripts, on a terminal, and as the tutorial does.
package cli_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	defer programs.Remove()
	m.Run()
}

func loopwright(t *testing.T) string {
	if runtime.GOOS != "linux" {
		t.Skip("these tests look for processes in /proc, which needs Linux")
	}
	return programs.Path(t, "./cmd/loopwright")
}

const configuration = `
process:
  images:
    test/tca:*: {command: [%q, sample-tca]}
    test/tca:broken: {command: [/bin/sh, -c, exit 3]}
clouds:
  here: {driver: local, templates: {small: {}}}
operations: {start_grace: 100ms, visibility_lag: 100ms}
`

// site is the server that the scripts and the terminals share. Each uses ids of its own.
type site struct {
	*harness.Server
	program string
	// files holds the blueprints that several tests use.
	files string
	dmaap *harness.Proxy
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	s := site{program: loopwright(t), dmaap: harness.NewProxy(t, dmaaptest.Start(t).Address)}
	s.files = filepath.Join(harness.Root(), "tests", "cli", "testdata", "files")
	s.Server = harness.Serve(t, s.program, harness.Options{Config: fmt.Sprintf(configuration, s.program) + dmaaptest.Config(s.dmaap.Address)})
	t.Run("scripts", s.testScripts)
	t.Run("progress on a terminal", s.testLiveProgress)
	t.Run("questions on a terminal", s.testQuestions)
	t.Run("Ctrl-C in a pipe", s.testInterruptedPipe)
}

// crash kills the processes of a component.
func (s site) crash(component string) (killed int) {
	for _, p := range s.Processes() {
		if p.Env["HOSTNAME"] == component && syscall.Kill(p.PID, syscall.SIGKILL) == nil {
			killed++
		}
	}
	return killed
}
