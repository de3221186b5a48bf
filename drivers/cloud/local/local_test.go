package local_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/internal/fault"
)

const daemon = "sleep 600 >/dev/null 2>&1 & echo $!"

func TestConformance(t *testing.T) {
	t.Parallel()
	conformance.Cloud(t, func(t *testing.T) conformance.CloudSite {
		t.Parallel()
		s := newSite(t)
		return conformance.CloudSite{Objects: s.objects, Open: func(installation string) cloud.Driver {
			s.Installation = installation
			return s.driver()
		}}
	})
}

func TestAMachineOutlivesItsController(t *testing.T) {
	t.Parallel()
	s, id := newSite(t), newID()
	output, err := exec.CommandContext(t.Context(), os.Args[0], "start", s.Dir, id).CombinedOutput()
	require.NoError(t, err, "%s", output)
	s.await(id, cloud.Running)
	s.release(id)
	assert.Empty(t, s.objects())
}

func TestAMachineWhoseServerDiedIsFailedAndStillReleased(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.run()
	left := m.process(daemon)
	require.NoError(t, m.server().Signal(syscall.SIGKILL))
	s.await(m.id, cloud.Failed)
	s.start(m.id)
	assert.Equal(t, []proc.Identity{left}, s.processes(), "failed is final")

	s.release(m.id)
	assert.Empty(t, s.objects())
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	s, id := newSite(t), newID()
	s.Command = []string{"sh", "-c", "echo out of luck >&2"}
	s.start(id)
	assert.Equal(t, "the machine's process has ended: out of luck", s.await(id, cloud.Failed).Reason)
}

func TestWhatACrashedStartLeavesIsReleasedOrResumed(t *testing.T) {
	t.Parallel()
	for name, crash := range map[string]func(m running){
		"before the server was recorded": func(m running) { require.NoError(m.t, os.Remove(filepath.Join(m.folder, "process"))) },
		"with only the folder made": func(m running) {
			server := m.server()
			require.NoError(m.t, server.Signal(syscall.SIGKILL))
			eventually(m.t, "the server is gone", func() bool { return !server.Running() })
			require.NoError(m.t, errors.Join(os.RemoveAll(m.folder), os.Mkdir(m.folder, 0o700)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			released, resumed := s.run(), s.run()
			crash(released)
			crash(resumed)
			s.await(released.id, cloud.Booting)
			ids, err := s.driver().List(t.Context())
			require.NoError(t, err)
			assert.ElementsMatch(t, []string{released.id, resumed.id}, ids)

			s.release(released.id)
			s.start(resumed.id)
			s.await(resumed.id, cloud.Running)
			assert.Len(t, s.objects(), 2, "one folder and one server")
		})
	}
}

func TestReleaseSparesAStrangerWithTheServersID(t *testing.T) {
	t.Parallel()
	stranger := exec.CommandContext(t.Context(), "sleep", "600")
	require.NoError(t, stranger.Start())
	t.Cleanup(func() { _ = stranger.Wait() })
	entry, err := proc.Inspect(stranger.Process.Pid)
	require.NoError(t, err)

	s := newSite(t)
	m := s.run()
	record, err := json.Marshal(proc.Identity{PID: entry.PID, Birth: "long ago"})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(m.folder, "process"), record, 0o600))
	s.await(m.id, cloud.Failed)
	s.release(m.id)
	assert.True(t, entry.Running())
	assert.Empty(t, s.objects())
}

// Root is not held up by read-only folders, so only another user's run of this tests them.
func TestReleaseRemovesReadOnlyFoldersAndFollowsNoLink(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "kept")
	require.NoError(t, os.Mkdir(outside, 0o500))
	s := newSite(t)
	m := s.run()
	m.output("mkdir -p a/b && touch a/b/c && ln -s '" + outside + "' a/link && chmod 0 a/b && chmod 500 a .")
	s.release(m.id)
	assert.NoDirExists(t, m.folder)
	info, err := os.Stat(outside)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o500), info.Mode().Perm())
}

func TestAServerThatIsStoppedOrLosesItsFolderTakesItsDaemonsAlong(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	stopped, deleted := s.run(), s.run()
	stopped.process(daemon)
	deleted.process(daemon)
	require.NoError(t, stopped.server().Signal(syscall.SIGTERM))
	require.NoError(t, os.RemoveAll(deleted.folder))
	eventually(t, "no process is left", func() bool { return len(s.processes()) == 0 })
}

func TestRefusalsMakeNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, err := s.driver().Start(t.Context(), cloud.Request{ID: "/../elsewhere"})
	assert.True(t, fault.IsPermanent(err))

	s.Command = []string{filepath.Join(s.Dir, "missing")}
	assert.ErrorContains(t, errors.Join(s.driver().Validate(t.Context(), cloud.Template{})...), "cannot be run")
	_, err = s.driver().Start(t.Context(), cloud.Request{ID: newID()})
	assert.True(t, fault.IsPermanent(err))
	assert.NoDirExists(t, s.Dir)
}

func TestTheNumberOfMachinesIsLimited(t *testing.T) {
	t.Parallel()
	s, id := newSite(t), newID()
	folder := s.start(id)
	for range 255 {
		other := strings.TrimSuffix(folder, id) + newID()
		require.NoError(t, os.Mkdir(other, 0o700))
		t.Cleanup(func() { assert.NoError(t, os.Remove(other)) })
	}
	_, err := s.driver().Start(t.Context(), cloud.Request{ID: newID()})
	assert.ErrorIs(t, err, cloud.ErrQuota)
	assert.Equal(t, folder, s.start(id))
}
