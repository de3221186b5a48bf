package machines_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestMachineNewerThanTheBackupStaysUntilTheRestoreIsConfirmed(t *testing.T) {
	t.Parallel()
	s := &site{Server: harness.New(t, loopwright(t), harness.Options{}), t: t, name: "restored"}
	s.serve = func(cloud string) {
		s.Configure(fmt.Sprintf("machines: {watch_interval: 1000h, sweep_interval: 1s, sweep_grace: 1s}\nclouds:\n  %s: %s\n", s.name, cloud))
		s.Start()
	}
	file := filepath.Join(t.TempDir(), "backup.zip")
	run := func(command string) {
		output, err := exec.CommandContext(t.Context(), loopwright(t), command, file, "--data-dir", s.DataDir()).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	account, _ := s.serveEC2(1)
	run("backup")
	s.Succeeds(s.install(s.bare(1, "")))
	newer := s.machines("ready")[0]
	s.Kill()
	require.NoError(t, os.RemoveAll(s.DataDir()))
	run("restore")
	s.Start()

	harness.Until(t, "a sweep has ended well after the grace period", func() bool {
		sweep := s.cloud().Sweep
		return len(sweep.Strays) > 0 && sweep.SucceededAt.Sub(sweep.Strays[0].FirstSeen).Seconds() > 2
	})
	assert.Equal(t, []string{newer.CloudID}, instanceIDs(account))
	assert.Contains(t, harness.Do(t, http.MethodGet, s.URL("/api/v1/restore"), "").Body, newer.ID)
	assert.Contains(t, s.Output(), "differs from the restored record")

	require.Equal(t, http.StatusOK, s.post("/restore/confirm", "").Status)
	harness.Until(t, "the machine is released", func() bool { return len(account.Instances()) == 0 })
}
