package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

// Each round kills the server just as an operation reports a given step, while
// the operations accepted before it are at whatever step they have reached.
func TestKillAtEveryStep(t *testing.T) {
	t.Parallel()
	s := serve(t, "operations: {call_timeout: 5s, visibility_lag: 0s}")
	s.PutPolicy("cpu", harness.PolicyConfig(t))
	typeID := s.RegisterType(blueprint)

	var operations []harness.Operation
	var names []string
	for i, step := range []string{"", "Register", "Fetch policy", "Publish", "Start tca", "is ready as"} {
		names = append(names, fmt.Sprint("tca", i))
		operations = append(operations, s.KillAt(s.Install(names[i], typeID, harness.Inputs{"name": names[i]}), step))
	}
	for i, install := range operations {
		s.Succeeds(install)
		assert.Equal(t, "policy", tcaStatus(t, s, names[i]).ThresholdsFrom)
	}
	var running []string
	for _, process := range s.Processes() {
		running = append(running, process.Env["HOSTNAME"])
	}
	assert.ElementsMatch(t, names, running, "one process for each")
	assert.Equal(t, len(names), s.Services())

	operations = nil
	for i, step := range []string{"", "Stop and remove", "Remove the configuration", "from Inventory"} {
		operations = append(operations, s.KillAt(s.Uninstall(names[i]), step))
	}
	operations = append(operations, s.Uninstall(names[4]), s.Uninstall(names[5]))
	rolledBack := s.KillAt(s.Install("broken", typeID, named("broken", crashing())), "Undoing the install")
	for _, uninstall := range operations {
		s.Succeeds(uninstall)
	}
	assert.Contains(t, s.Fails(rolledBack), "Start tca")
	requireNothingLeft(t, s, s, append(names, "broken")...)
}

func TestComponentOutlivesTheServer(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	s.Succeeds(s.Install("loop", s.RegisterType(blueprint), nil))
	waiting := s.Install("waiting", s.RegisterType(blueprint), neverReady())
	s.AwaitEvent(waiting, "health check")
	before := s.Processes()
	require.Len(t, before, 2)

	s.Stop()
	s.Start()
	assert.Equal(t, before, s.Processes())
	assert.Equal(t, "processing", s.Poll(waiting).Status, "an orderly stop fails no operation")
	s.Succeeds(s.Uninstall("loop"))
	s.Succeeds(s.Uninstall("waiting"))
	requireNothingLeft(t, s, s)
}

func TestOperatorEndsAWorkflowInTemporal(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	typeID := s.RegisterType(blueprint)
	for action, cause := range map[string]string{"cancel": "cancelled in Temporal", "terminate": "its workflow ended early in Temporal: terminated"} {
		install := s.Install(action, typeID, named(action, neverReady()))
		s.AwaitEvent(install, "health check")
		reply := harness.Do(t, http.MethodPost, workflowAPI(s, action, "install", install)+"/"+action, "{}")
		require.Equal(t, http.StatusOK, reply.Status, reply.Body)
		assert.Equal(t, cause, s.Fails(install))
		requireNothingLeft(t, s, s, action)
	}
}

func TestTerminatedUninstallIsFinished(t *testing.T) {
	t.Parallel()
	s, inventory, proxy := withExternalInventory(t, "")
	s.Succeeds(s.Install("loop", inventory.RegisterType(blueprint), nil))
	proxy.Set(harness.Answer(http.MethodDelete, http.StatusServiceUnavailable))
	uninstall := s.Uninstall("loop")
	s.AwaitEvent(uninstall, "will be tried again")
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPost, workflowAPI(s, "loop", "uninstall", uninstall)+"/terminate", "{}").Status)
	proxy.Set(nil)
	s.Succeeds(uninstall)
	requireNothingLeft(t, s, inventory)
}

func TestOperationsSurviveTheLossOfTemporalsData(t *testing.T) {
	t.Parallel()
	s, inventory, proxy := withExternalInventory(t, "")
	proxy.Set(harness.Answer(http.MethodPut, http.StatusServiceUnavailable))
	install := s.Install("loop", inventory.RegisterType(blueprint), nil)
	s.AwaitEvent(install, "will be tried again")
	s.Kill()
	for _, file := range []string{"temporal.db", "temporal.db-wal", "temporal.db-shm"} {
		require.NoError(t, os.Remove(filepath.Join(s.DataDir(), file)))
	}
	proxy.Set(nil)
	s.Start()
	s.Succeeds(install)
	assert.Len(t, s.Processes(), 1)
}
