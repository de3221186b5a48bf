package testbed

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests watch boxes from outside. They run this binary again, with a
// scene to play: only then does it enter a box.
const sceneVariable = "TESTBED_SCENE"

func TestMain(m *testing.M) {
	if os.Getenv(sceneVariable) != "" {
		os.Exit(Main(m))
	}
	os.Exit(m.Run())
}

func TestTheBoxVanishes(t *testing.T) {
	if scene := os.Getenv(sceneVariable); scene != "" {
		play(t, scene)
		return
	}
	if err := unavailable(); err != nil {
		t.Skipf("no testbed: %v", err)
	}
	for scene, exitCode := range map[string]int{"pass": 0, "fail": 1, "panic": 2, "be killed": -1} {
		t.Run(scene, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestTheBoxVanishes$")
			cmd.Env = append(os.Environ(), sceneVariable+"="+scene)
			stdout, err := cmd.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			line, _ := bufio.NewReader(stdout).ReadString('\n')
			require.Equal(t, "inside\n", line)

			cgroup := boxCgroup(t, cmd.Process.Pid)
			require.DirExists(t, filepath.Join(cgroup, "nested"))
			if scene == "be killed" {
				require.NoError(t, cmd.Process.Kill())
			} else {
				require.NoError(t, os.Mkdir(filepath.Join(cgroup, "proceed"), 0o755))
			}
			_ = cmd.Wait()
			assert.Equal(t, exitCode, cmd.ProcessState.ExitCode())

			// A cgroup cannot be removed while any process is left in it.
			assert.EventuallyWithT(t, func(t *assert.CollectT) { assert.NoDirExists(t, cgroup) }, patience, 20*time.Millisecond)
			assert.NoDirExists(t, stateDir)
			assert.NoFileExists(t, "/etc/loopwright-testbed")
		})
	}
}

// play makes a mess inside the box, waits until the test outside has seen it, and ends.
func play(t *testing.T, scene string) {
	requireBox(t)
	routes, err := output(command("ip", "route", "show", "default"))
	require.NoError(t, err)
	require.Empty(t, routes)
	require.NoError(t, os.WriteFile("/etc/loopwright-testbed", nil, 0o644))
	require.NoError(t, os.Mkdir("/sys/fs/cgroup/memory/nested", 0o755))
	require.NoError(t, command("setsid", "sleep", "3600").Start())
	fmt.Println("inside")

	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.DirExists(t, "/sys/fs/cgroup/memory/proceed") }, patience, 20*time.Millisecond)
	switch scene {
	case "fail":
		t.Fail()
	case "panic":
		panic(scene)
	}
}

// boxCgroup finds the memory cgroup of the box that a test binary made.
func boxCgroup(t *testing.T, pid int) string {
	own, err := os.ReadFile("/proc/self/cgroup")
	require.NoError(t, err)
	_, path, _ := strings.Cut(string(own), ":memory:")
	path, _, _ = strings.Cut(path, "\n")
	boxes, err := filepath.Glob(filepath.Join("/sys/fs/cgroup/memory", path, "loopwright-box-*"))
	require.NoError(t, err)
	for _, box := range boxes {
		supervisor := box[strings.LastIndex(box, "-")+1:]
		status, _ := os.ReadFile("/proc/" + supervisor + "/status")
		if strings.Contains(string(status), "\nPPid:\t"+strconv.Itoa(pid)+"\n") {
			return box
		}
	}
	t.Fatalf("none of %v belongs to process %d", boxes, pid)
	return ""
}
