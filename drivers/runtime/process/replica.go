package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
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
	Starts  int           `json:"starts"`
	// Image and Env are for scripts. Of secret variables, only the names are kept.
	Image     string            `json:"image"`
	Env       map[string]string `json:"env"`
	SecretEnv []string          `json:"secret_env"`
}

func (r replica) path(name string) string { return filepath.Join(r.dir, name) }

// load returns the zero record for a replica that never started. One that a
// power cut tore counts as that too, since its process did not survive either.
func (r replica) load() (record, error) {
	var loaded record
	data, err := os.ReadFile(r.path("record.json"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return loaded, err
	}
	if json.Valid(data) {
		err = json.Unmarshal(data, &loaded)
		return loaded, err
	}
	return loaded, nil
}

func (r replica) save(rec record) error {
	data, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	if err := os.WriteFile(r.path("record.new"), data, 0o600); err != nil {
		return err
	}
	return os.Rename(r.path("record.new"), r.path("record.json"))
}

// ensure starts the replica unless it is running.
func (r replica) ensure(ctx context.Context, c runtime.Component, command []string, env map[string]string) error {
	rec, err := r.load()
	if err != nil || rec.Process.Running() {
		return err
	}
	if rec.Starts > 0 {
		// Whatever the last start left, recorded or not, must not run beside the new one.
		if err := end(ctx, r); err != nil {
			return err
		}
	}
	port, err := freePort(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.path("work"), 0o700); err != nil {
		return err
	}
	rec = record{Port: port, Started: time.Now(), Starts: rec.Starts + 1, Image: c.Image, Env: maps.Clone(env), SecretEnv: c.SecretEnv}
	for _, name := range c.SecretEnv {
		delete(rec.Env, name)
	}
	if err := errors.Join(ctx.Err(), r.save(rec)); err != nil {
		return err
	}
	if rec.Process, err = r.spawn(ctx, command, r.environment(env, port)); err != nil {
		return err
	}
	return r.save(rec)
}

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

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
