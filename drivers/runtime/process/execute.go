package process

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/internal/output"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	// pidVariable lets a script signal its replica.
	pidVariable = "LOOPWRIGHT_PID"
	// pipeGrace is how long what a script left running may keep its input or output open.
	pipeGrace = time.Second
	// signalled is added to the number of a signal that ends a script, as containers and shells do.
	signalled = 128
)

// Replicas names each running process by its component and its number, as in "sensor/0".
func (r *Runtime) Replicas(_ context.Context, owner runtime.Owner) ([]string, error) {
	running, err := r.running(owner)
	return slices.Sorted(maps.Keys(running)), err
}

// Execute runs a script that the configuration permits, with the replica's
// environment and working folder. When ctx ends, its process group is killed.
func (r *Runtime) Execute(ctx context.Context, owner runtime.Owner, name string, command runtime.Command) (runtime.Exit, error) {
	running, err := r.running(owner)
	if err != nil {
		return runtime.Exit{}, err
	}
	target, found := running[name]
	if !found {
		return runtime.Exit{}, runtime.ErrReplicaGone
	}
	var (
		script  *exec.Cmd
		written output.Tail
	)
	// Under the lock, a removal either comes first or finds the script by its mark.
	err = proc.Locked(filepath.Dir(target.dir), func() (err error) {
		script, err = r.startScript(ctx, target, command, &written)
		return err
	})
	var exit runtime.Exit
	if err == nil {
		exit.Code, err = exitCode(script)
		exit.Output = written.String()
	}
	if err == nil && exit.Code == 0 {
		return exit, nil
	}
	if ctx.Err() != nil {
		return runtime.Exit{}, ctx.Err()
	}
	if rec, err := target.load(); err == nil && !rec.Process.Running() {
		return runtime.Exit{}, runtime.ErrReplicaGone
	}
	return exit, err
}

func (r *Runtime) startScript(ctx context.Context, target replica, command runtime.Command, written *output.Tail) (*exec.Cmd, error) {
	rec, err := target.load()
	switch {
	case err != nil:
		return nil, err
	case !rec.Process.Running():
		return nil, runtime.ErrReplicaGone
	case len(command.Arguments) == 0:
		return nil, fault.Permanentf("the command names no program")
	}
	local, err := r.script(rec.Image, command.Arguments[0])
	if err != nil {
		return nil, fault.Permanent(err)
	}
	script := exec.CommandContext(ctx, local[0], slices.Concat(local[1:], command.Arguments[1:])...)
	script.Dir, script.Env = target.path("work"), target.scriptEnvironment(rec)
	script.Stdin, script.Stdout, script.Stderr = bytes.NewReader(command.Input), written, written
	script.SysProcAttr, script.WaitDelay = &syscall.SysProcAttr{Setsid: true}, pipeGrace
	script.Cancel = func() error { return syscall.Kill(-script.Process.Pid, syscall.SIGKILL) }
	if err := script.Start(); err != nil {
		return nil, fmt.Errorf("run %s: %w", local[0], err)
	}
	return script, nil
}

// scriptEnvironment takes secrets from the running process, since they are not on disk.
func (r replica) scriptEnvironment(rec record) []string {
	lines := r.environment(rec.Env, rec.Port)
	for _, line := range proc.Environment(rec.Process.PID) {
		if name, _, _ := strings.Cut(line, "="); slices.Contains(rec.SecretEnv, name) {
			lines = slices.Insert(lines, 0, line) // of two with one name the last counts, and that must be ours
		}
	}
	return append(lines, pidVariable+"="+strconv.Itoa(rec.Process.PID))
}

// exitCode waits for the script.
func exitCode(script *exec.Cmd) (int, error) {
	if err := script.Wait(); script.ProcessState == nil {
		return 0, fmt.Errorf("wait for %s: %w", script.Path, err)
	}
	if status, ok := script.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal()), nil
	}
	return script.ProcessState.ExitCode(), nil
}

// running returns the owner's running replicas by name.
func (r *Runtime) running(owner runtime.Owner) (map[string]replica, error) {
	folders, err := r.folders(func(_, id string) bool { return id == owner.ID })
	if err != nil {
		return nil, err
	}
	running := map[string]replica{}
	for _, folder := range folders {
		replicas, err := replicasIn(folder, owner)
		if err != nil {
			return nil, err
		}
		for _, each := range replicas {
			if rec, err := each.load(); err != nil {
				return nil, err
			} else if rec.Process.Running() {
				running[each.name()] = each
			}
		}
	}
	return running, nil
}
