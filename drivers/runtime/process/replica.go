package process

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// markVariable is in the environment of every replica and of all that it
// starts. It finds a process whose id was never recorded.
const markVariable = "LOOPWRIGHT_REPLICA"

// replica is one copy of a component.
type replica struct {
	dir  string
	mark string
}

func newReplica(folder string, owner runtime.Owner, number string) replica {
	return replica{dir: filepath.Join(folder, number), mark: markVariable + "=" + owner.ID + "/" + number}
}

// record is what is known of a replica's latest process.
type record struct {
	// Process is zero from just before the start until just after it.
	Process proc.Identity `json:"process"`
	Port    int           `json:"port"`
	Started time.Time     `json:"started"`
	// Starts counts those of this make since the replica was last ready.
	Starts int `json:"starts"`
	// KnownPort is where an earlier process was last ready, and so where others look for it.
	KnownPort int `json:"known_port"`
	// Make is the digest of its recipe.
	Make string `json:"make"`
	// Image and Env are for scripts. Of secret variables, only the names are kept.
	Image     string            `json:"image"`
	Env       map[string]string `json:"env"`
	SecretEnv []string          `json:"secret_env"`
}

func (r replica) path(name string) string { return filepath.Join(r.dir, name) }

// name is that of its component and its number, as in "sensor/0".
func (r replica) name() string {
	component, _, _ := strings.Cut(filepath.Base(filepath.Dir(r.dir)), "@")
	return component + "/" + filepath.Base(r.dir)
}

// load returns the zero record for a replica that never started. One that a
// power cut tore counts as that too, since its process did not survive either.
func (r replica) load() (record, error) { return readJSON[record](r.path("record.json")) }

func (r replica) save(rec record) error { return writeJSON(r.path("record.json"), rec) }

// ensure starts the replica unless it is running.
func (r replica) ensure(ctx context.Context, wanted recipe) error {
	last, err := r.load()
	if err != nil || last.Process.Running() {
		return err
	}
	if last.Starts > 0 {
		// Whatever the last start left, recorded or not, must not run beside the new one.
		if err := end(ctx, r); err != nil {
			return err
		}
	}
	rec, err := r.successor(ctx, last, wanted)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.path("work"), 0o700); err != nil {
		return err
	}
	if err := errors.Join(ctx.Err(), r.save(rec), os.RemoveAll(r.path("ready"))); err != nil {
		return err
	}
	if rec.Process, err = r.spawn(ctx, wanted.Command, r.environment(wanted.Env, rec.Port)); err != nil {
		return err
	}
	return r.save(rec)
}

// successor is the record of the process that follows the last one.
func (r replica) successor(ctx context.Context, last record, wanted recipe) (next record, err error) {
	next = record{
		Make: wanted.digest(), KnownPort: last.KnownPort, Started: time.Now(), Starts: 1,
		Image: wanted.Image, Env: maps.Clone(wanted.Env), SecretEnv: wanted.secretEnv,
	}
	for _, name := range wanted.secretEnv {
		delete(next.Env, name)
	}
	if _, err := os.Stat(r.path("ready")); err == nil {
		next.KnownPort = last.Port
	} else if last.Make == next.Make {
		next.Starts = last.Starts%maxStarts + 1 // after a failure for good, a heal has all its tries again
	}
	// Only the first start tries the known port, which may be the very reason why that one fails.
	if next.Starts == 1 {
		if next.Port, err = freePort(ctx, next.KnownPort); err == nil {
			return next, nil
		}
	}
	next.Port, err = freePort(ctx, 0)
	return next, err
}

// noteReady earns the replica a fresh count of starts, and its port again. It can do without either.
func (r replica) noteReady() { _ = os.WriteFile(r.path("ready"), nil, 0o600) }

// environment passes on nothing of the controller's but PATH.
func (r replica) environment(given map[string]string, port int) []string {
	env := map[string]string{}
	maps.Copy(env, given)
	env["PATH"], env["HOME"], env["POD_IP"], env["PORT"] = os.Getenv("PATH"), r.path("work"), loopback, strconv.Itoa(port)
	lines := []string{r.mark}
	for name, value := range env {
		lines = append(lines, name+"="+value)
	}
	return lines
}

func (r replica) spawn(ctx context.Context, command, env []string) (proc.Identity, error) {
	output, err := os.OpenFile(r.path("output.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return proc.Identity{}, err
	}
	defer output.Close()
	// A new file, held open: an earlier process cannot write to it, and this one's end cannot race a removal.
	if err := os.RemoveAll(r.path("exit")); err != nil {
		return proc.Identity{}, err
	}
	exit, err := os.Create(r.path("exit"))
	if err != nil {
		return proc.Identity{}, err
	}

	cmd := exec.CommandContext(context.WithoutCancel(ctx), command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.path("work"), env, output, output
	// In a session of its own, it hears neither Ctrl-C nor the end of the controller.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return proc.Identity{}, errors.Join(fault.Permanentf("run %s: %w", command[0], err), exit.Close())
	}
	started, err := proc.Inspect(cmd.Process.Pid)
	go func() {
		defer exit.Close()
		_ = cmd.Wait() // ProcessState says the same
		_, _ = fmt.Fprint(exit, cmd.ProcessState)
	}()
	return started.Identity, err
}

// freePort returns the wanted port if that is free, or any free one for 0.
func freePort(ctx context.Context, wanted int) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, strconv.Itoa(wanted)))
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
