package local

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	loginKeyFile = "login_key"
	hostKeyFile  = "host_key"
	processFile  = "process"
	portFile     = "port"
	logFile      = "server.log"
	homeFolder   = "home"
	tmpFolder    = "tmp"

	loopback       = "127.0.0.1"
	shell          = "/bin/sh"
	searchPath     = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	maxReasonBytes = 500
)

// machine is a machine's folder, as both the driver and the server see it.
type machine struct{ dir string }

func (m machine) path(name string) string { return filepath.Join(m.dir, name) }

// mark is in the environment of the server and of all that it starts.
func (m machine) mark() string { return "LOOPWRIGHT_LOCAL_MACHINE=" + filepath.Base(m.dir) }

// environment holds nothing of the controller's.
func (m machine) environment() []string {
	name := userName()
	return []string{
		m.mark(), "HOME=" + m.path(homeFolder), "TMPDIR=" + m.path(tmpFolder),
		"PATH=" + searchPath, "SHELL=" + shell, "USER=" + name, "LOGNAME=" + name,
	}
}

// userName falls back on the number, which is all that a user in a container may have.
func userName() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
}

// ensure starts the server unless one was recorded. A machine whose server has died stays failed.
func (m machine) ensure(ctx context.Context, program string, arguments []string) error {
	if server, err := m.server(); err != nil || server.PID != 0 {
		return err
	}
	// An earlier call may have died between starting a server and recording it.
	if err := m.end(ctx); err != nil {
		return err
	}
	err := errors.Join(ctx.Err(), os.RemoveAll(m.path(portFile)), m.newKey(loginKeyFile), m.newKey(hostKeyFile),
		os.MkdirAll(m.path(homeFolder), 0o700), os.MkdirAll(m.path(tmpFolder), 0o700))
	if err != nil {
		return err
	}
	server, err := m.spawn(ctx, program, arguments)
	if err != nil {
		return err
	}
	return m.save(processFile, server)
}

func (m machine) spawn(ctx context.Context, program string, arguments []string) (proc.Identity, error) {
	output, err := os.OpenFile(m.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return proc.Identity{}, err
	}
	defer output.Close()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, slices.Concat(arguments, []string{m.dir})...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = m.dir, m.environment(), output, output
	// In a session of its own, it hears neither Ctrl-C nor the end of the controller.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return proc.Identity{}, err
	}
	started, err := proc.Inspect(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }() // the log says why it ended
	return started.Identity, err
}

// server is zero until a Start has finished.
func (m machine) server() (proc.Identity, error) {
	var server proc.Identity
	err := m.load(processFile, &server)
	return server, err
}

func (m machine) describe() (cloud.Machine, error) {
	if _, err := os.Stat(m.dir); err != nil {
		return cloud.Machine{}, err
	}
	var port int
	server, err := m.server()
	switch err = errors.Join(err, m.load(portFile, &port)); {
	case err != nil:
		return cloud.Machine{}, err
	case server.PID != 0 && !server.Running():
		return cloud.Machine{State: cloud.Failed, Reason: m.lastWords()}, nil
	case server.PID == 0 || port == 0:
		return cloud.Machine{State: cloud.Booting}, nil
	}
	login := cloud.Login{Port: port, User: userName(), Directory: m.path(homeFolder)}
	if login.PrivateKey, err = os.ReadFile(m.path(loginKeyFile)); err != nil {
		return cloud.Machine{}, err
	}
	hostKey, err := m.publicKey(hostKeyFile)
	if err != nil {
		return cloud.Machine{}, err
	}
	login.HostKeys = []string{hostKey}
	return cloud.Machine{State: cloud.Running, PrivateAddress: loopback, Login: login}, nil
}

// lastWords quotes the server's log, which holds no output of scripts.
func (m machine) lastWords() string {
	reason := "the machine's process has ended"
	log, err := os.Open(m.path(logFile))
	if err != nil {
		return reason
	}
	defer log.Close()
	if said, _ := io.ReadAll(io.LimitReader(log, maxReasonBytes)); len(said) > 0 {
		reason += ": " + text.OneLine(string(said), maxReasonBytes)
	}
	return reason
}

// save is atomic, since readers take no lock.
func (m machine) save(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.WriteFile(m.path(name+".new"), data, 0o600); err != nil {
		return err
	}
	return os.Rename(m.path(name+".new"), m.path(name))
}

// load leaves value alone if the file is missing, or was torn by a power cut.
func (m machine) load(name string, value any) error {
	data, err := os.ReadFile(m.path(name))
	if errors.Is(err, fs.ErrNotExist) || err == nil && !json.Valid(data) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
