package e2e_test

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
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

// onState runs a command on a server's configuration and data directory.
func onState(t *testing.T, s *harness.Server, args ...string) (string, error) {
	config := filepath.Join(filepath.Dir(s.DataDir()), "config.yaml")
	output, err := exec.CommandContext(t.Context(), loopwright(t), append(args, "--config", config, "--data-dir", s.DataDir())...).CombinedOutput()
	return string(output), err
}

func TestInstallationSurvivesBackupRestoreAndTheMoveToPostgres(t *testing.T) {
	t.Parallel()
	s, postgres, file := serve(t, ""), postgrestest.Start(t), filepath.Join(t.TempDir(), "backup.zip")
	succeeds := func(args ...string) string {
		output, err := onState(t, s, args...)
		require.NoError(t, err, output)
		return output
	}
	refused := func(want string, args ...string) {
		output, err := onState(t, s, args...)
		assert.Error(t, err)
		assert.Contains(t, output, want)
	}
	held := func() bool { return harness.Get[struct{ Held bool }](t, s.URL("/api/v1/restore")).Held }
	another := []string{"serve"}
	for _, flag := range []string{"--listen", "--cbs-listen", "--cbs-tls-listen", "--ui-listen", "--temporal-listen"} {
		another = append(another, flag, harness.FreeAddress(t, "127.0.0.1"))
	}

	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPut, s.URL("/api/v1/secrets/db"), `{"value": "kept"}`).Status)
	typeID := s.RegisterType(blueprint)
	s.Succeeds(s.Install("loop", typeID, harness.Inputs{"name": "tca", "password": map[string]string{"get_secret": "db"}}))
	succeeds("backup", file)
	refused("another Loopwright is using", another...)
	refused("another Loopwright is using", "restore", file)
	assert.False(t, held())
	s.Stop()
	refused("is not empty", "restore", file)

	lost := s.DataDir() + " lost"
	require.NoError(t, os.Rename(s.DataDir(), lost))
	assert.Contains(t, succeeds("restore", file), "move processes/ and processes.id")
	for _, name := range []string{"processes", "processes.id"} {
		require.NoError(t, os.Rename(filepath.Join(lost, name), filepath.Join(s.DataDir(), name)))
	}
	s.Start()
	assert.True(t, held())
	assert.Contains(t, s.Output(), "SWEEPS ARE ON HOLD")
	assert.False(t, harness.Decode[struct{ Held bool }](t, harness.Do(t, http.MethodPost, s.URL("/api/v1/restore/confirm"), ""), http.StatusOK).Held)
	unfinished := s.Install("stuck", typeID, neverReady())
	harness.Until(t, "the second component runs", func() bool { return len(s.Processes()) == 2 })
	s.Kill()

	onPostgres := withImages(t, fmt.Sprintf("database: {url: 'postgres://postgres@%s/postgres', password: %s}\nsecrets: {key_file: %q}",
		postgres.Address, postgres.Password, filepath.Join(lost, "secret.key")))
	s.Configure(onPostgres)
	refused("run loopwright move-to-postgres", another...)
	assert.Contains(t, succeeds("move-to-postgres"), "Unfinished operations: 1.")
	s.Configure("")
	refused("has moved to PostgreSQL", another...)
	s.Configure(onPostgres)
	succeeds("hold-sweeps")

	// Without the old directory's workflows, as on another Temporal.
	for _, suffix := range []string{"", "-wal", "-shm"} {
		require.NoError(t, os.RemoveAll(filepath.Join(s.DataDir(), "temporal.db"+suffix)))
	}
	s.Start()
	assert.True(t, held())
	assert.Equal(t, "kept", harness.Get[map[string]string](t, "http://"+s.CBS+"/service_component/tca")["password"])
	s.Succeeds(s.Uninstall("stuck"))
	s.Fails(unfinished)
	s.Succeeds(s.Uninstall("loop"))
	requireNothingLeft(t, s, s, "tca")
	assert.NotContains(t, s.Output(), postgres.Password)
}
