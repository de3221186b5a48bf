//go:build linux

package process_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/process"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/harness"
)

func newRuntime(t *testing.T, dir string, images map[string][]string) *process.Runtime {
	scripts := map[string]map[string][]string{"app": {"sh": {"sh"}}, "probe:*": {"sh": {"sh"}, "/app": images["probe:*"]}}
	r, err := process.New(process.Options{
		Dir: dir, FailureLog: filepath.Join(dir, "failures.log"), Images: images, Scripts: scripts,
		Discovery: runtime.Discovery{Host: "127.0.0.1", HTTPPort: 1},
	})
	require.NoError(t, err)
	return r
}

// running finds processes by their working folder, which the driver never looks at.
func running(dir string) (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if folder, _ := os.Readlink(link); strings.Contains(folder, dir) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestConformance(t *testing.T) {
	var programs harness.Programs
	t.Cleanup(programs.Remove)
	dir, images := t.TempDir(), map[string][]string{"probe:*": {programs.Path(t, "./tests/testbed/probeapp")}}
	subject := conformance.RuntimeSubject{
		New:      func(t *testing.T) runtime.Runtime { return newRuntime(t, dir, images) },
		Image:    "probe:1",
		Replicas: func(_ *testing.T, owner runtime.Owner) int { return len(running("@" + owner.ID)) },
	}
	conformance.Runtime(t, subject)
	conformance.Keeper(t, conformance.KeeperSubject{
		RuntimeSubject: subject,
		Destroy:        func(t *testing.T, c runtime.Component) { kill(t, "@"+c.Owner.ID) },
		Runs: func(_ *testing.T, owner runtime.Owner) (pids []string) {
			for _, pid := range running("@" + owner.ID) {
				pids = append(pids, strconv.Itoa(pid))
			}
			return pids
		},
	})
}

// shell returns a runtime that runs a script as the component, and the folder of its replica.
func shell(t *testing.T, script string) (*process.Runtime, runtime.Component, string) {
	t.Parallel()
	dir := t.TempDir()
	t.Cleanup(func() {
		for _, pid := range running(dir) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	c := runtime.Component{Owner: runtime.Owner{ID: strings.ToLower(t.Name())}, Name: "app", Image: "app", Replicas: 1}
	return newRuntime(t, dir, map[string][]string{"app": {"sh", "-c", script}}), c, filepath.Join(dir, "app@"+c.Owner.ID, "0")
}

func rewriteProcess(t *testing.T, replica string, identity map[string]any) {
	record, err := json.Marshal(map[string]any{"process": identity, "starts": 1})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(replica, "record.json"), record, 0o600))
}

func TestCrashBeforeTheProcessWasRecordedLeavesNoSecondCopy(t *testing.T) {
	r, c, replica := shell(t, "exec sleep 600")
	require.NoError(t, r.Start(t.Context(), c))
	rewriteProcess(t, replica, nil)
	require.NoError(t, r.Start(t.Context(), c))
	assert.Len(t, running(replica), 1)

	rewriteProcess(t, replica, nil)
	require.NoError(t, r.Remove(t.Context(), c.Owner))
	assert.Empty(t, running(replica))
}

func TestStrangerWithTheRecordedIDIsSpared(t *testing.T) {
	r, c, replica := shell(t, "exec sleep 600")
	stranger := c
	stranger.Name, stranger.Owner.ID = "stranger", "stranger-of-"+c.Owner.ID
	require.NoError(t, r.Start(t.Context(), stranger))
	require.NoError(t, r.Start(t.Context(), c))
	rewriteProcess(t, replica, map[string]any{"pid": running(stranger.Owner.ID)[0], "birth": "before the reboot"})

	require.NoError(t, r.Remove(t.Context(), c.Owner))
	assert.Len(t, running(stranger.Owner.ID), 1)
}

func TestRemoveEndsChildrenThatHideOrResist(t *testing.T) {
	r, c, replica := shell(t, `setsid sleep 600 & env -i sh -c 'trap "" TERM; : >trapped; exec sleep 600' & wait`)
	require.NoError(t, r.Start(t.Context(), c))
	harness.Until(t, "all three run", func() bool {
		_, err := os.Stat(filepath.Join(replica, "work", "trapped"))
		return err == nil && len(running(replica)) == 3
	})
	require.NoError(t, r.Remove(t.Context(), c.Owner))
	assert.Empty(t, running(replica))
	assert.NoDirExists(t, filepath.Dir(replica))
}

func TestProcessThatKeepsEndingFailsForGood(t *testing.T) {
	r, c, replica := shell(t, `env -i sleep 600 & echo "cannot log in with hunter2"; exit 7`)
	c.Readiness = &runtime.Probe{Path: "/"}
	for _, permanent := range []bool{false, false, true} {
		require.NoError(t, r.Start(t.Context(), c))
		_, err := r.Await(t.Context(), c, func(runtime.Status) {})
		require.ErrorContains(t, err, "exit status 7; its last output is in failures.log")
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Equal(t, permanent, fault.IsPermanent(err))
	}
	require.NoError(t, r.Remove(t.Context(), c.Owner))
	assert.Empty(t, running(replica), "the children of each start are gone too")
	kept, err := os.ReadFile(filepath.Join(replica, "..", "..", "failures.log"))
	require.NoError(t, err)
	assert.Contains(t, string(kept), "cannot log in")
}

func TestBlueprintCannotChooseWhatRuns(t *testing.T) {
	r, c, replica := shell(t, "exec sleep 600")
	c.Readiness = &runtime.Probe{Command: []string{"touch", filepath.Join(replica, "probed")}}
	require.NoError(t, r.Start(t.Context(), c))
	_, err := r.Await(t.Context(), c, func(runtime.Status) {})
	require.NoError(t, err)
	assert.NoFileExists(t, filepath.Join(replica, "probed"))

	c.Image, c.Env = "other", map[string]string{"LD_PRELOAD": "x.so", "PYTHONPATH": ".", "A=B": "", "JAVA_OPTS": "fine"}
	assert.Len(t, r.Check(c), 4)
	assert.True(t, fault.IsPermanent(r.Start(t.Context(), c)))
}

func TestMostSpecificPatternWins(t *testing.T) {
	r := newRuntime(t, t.TempDir(), map[string][]string{"*/sensor:*": {"broad"}, "example.org/lab/sensor:*": {"narrow"}})
	for image, program := range map[string]string{"example.org/lab/sensor:1": "narrow", "exampleXorg/lab/sensor:1": "broad"} {
		assert.ErrorContains(t, r.Check(runtime.Component{Image: image})[0], `"`+program+`"`)
	}
	assert.False(t, r.Serves("sensor:1"))
}
