package testbed

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

var (
	//go:embed supervise.sh
	superviseScript string
	//go:embed furnish.sh
	furnishScript string
)

// unavailable returns why no box can be made here.
func unavailable() error {
	if os.Geteuid() != 0 {
		return errors.New("it needs root, to make namespaces and cgroups")
	}
	if _, err := os.Stat("/sys/fs/cgroup/cgroup.controllers"); err == nil {
		return errors.New("it needs cgroup v1 or the hybrid layout, and this machine has only cgroup v2")
	}
	if err := unix.Access("/sys/fs/cgroup/memory", unix.W_OK); err != nil {
		return fmt.Errorf("it needs to write to /sys/fs/cgroup/memory: %w", err)
	}
	for _, program := range []string{"bash", "setpriv", "unshare", "mount", "ip", "tini-static"} {
		if _, err := tools.Look(program); err != nil {
			return err
		}
	}
	if out, err := command("unshare", "--net", "--mount", "--pid", "--cgroup", "--fork", "true").CombinedOutput(); err != nil {
		return fmt.Errorf("it needs to make namespaces: %w: %s", err, bytes.TrimSpace(out))
	}
	return nil
}

// runInBox runs this test binary again, with the same flags and output.
func runInBox() int {
	self, err := os.Executable()
	if err != nil {
		fmt.Fprintln(os.Stderr, "testbed:", err)
		return 1
	}
	supervisor := command("bash", slices.Concat(
		[]string{"-c", superviseScript, "testbed"},
		[]string{"bash", "-c", furnishScript, "testbed", stateDir, nodeIP},
		// These tests mostly wait, so more run at once than there are cores. A later flag overrides it.
		[]string{self, "-test.parallel=4"}, os.Args[1:],
	)...)
	supervisor.Env = boxEnv()
	supervisor.Stdout, supervisor.Stderr = os.Stdout, os.Stderr
	// In a group of its own the supervisor survives whatever kills us, and is told.
	// Linux tells it when the starting thread ends, so that thread must last.
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	err = supervisor.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "testbed:", err)
		return 1
	}
	return 0
}

// boxEnv puts the tools first on PATH, and drops proxies, which the box cannot reach.
func boxEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(strings.ToLower(name), "_proxy")
	})
	return append(env, "GOPROXY=off", "PATH="+filepath.Join(tools.Dir(), "bin")+":"+os.Getenv("PATH"))
}
