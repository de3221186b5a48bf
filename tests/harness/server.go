package harness

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Server is one loopwright process and its data directory.
type Server struct {
	t       testing.TB
	program string
	dir     string
	flags   []string
	process *exec.Cmd
	exited  chan struct{}

	// These are host:port.
	API, CBS, CBSTLS, UI, Temporal string
}

// Options set a server up.
type Options struct {
	// Config is the text of the configuration file.
	Config string
	// CBSHost is where config binding listens, if not on 127.0.0.1.
	CBSHost string
}

// New prepares a server without starting it. When the test ends, it and all
// that it started are killed.
func New(t testing.TB, program string, options Options) *Server {
	t.Helper()
	host := cmp.Or(options.CBSHost, "127.0.0.1")
	s := &Server{
		t: t, program: program, dir: t.TempDir(),
		API: FreeAddress(t, "127.0.0.1"), UI: FreeAddress(t, "127.0.0.1"), Temporal: FreeAddress(t, "127.0.0.1"),
		CBS: FreeAddress(t, host), CBSTLS: FreeAddress(t, host),
	}
	s.flags = []string{
		"--config", filepath.Join(s.dir, "config.yaml"), "--data-dir", s.DataDir(), "--listen", s.API,
		"--cbs-listen", s.CBS, "--cbs-tls-listen", s.CBSTLS, "--ui-listen", s.UI, "--temporal-listen", s.Temporal,
	}
	s.Configure(options.Config)
	t.Cleanup(func() {
		s.Kill()
		for _, p := range s.Processes() {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
		if t.Failed() {
			t.Logf("the server's output:\n%s", s.Output())
		}
	})
	return s
}

// Client returns a Server that only calls the API at a host:port.
func Client(t testing.TB, address string) *Server { return &Server{t: t, API: address} }

// Serve starts a new server and waits until it is ready.
func Serve(t testing.TB, program string, options Options) *Server {
	t.Helper()
	s := New(t, program, options)
	s.Start()
	return s
}

// DataDir is the server's data directory. Its name has characters that a URI gives a meaning to.
func (s *Server) DataDir() string { return filepath.Join(s.dir, "data #1 100%?") }

// Configure replaces the configuration for the next start.
func (s *Server) Configure(config string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, "config.yaml"), []byte(config), 0o600))
}

// Launch runs a command of the program with the server's flags and any others, and does not wait.
func (s *Server) Launch(command string, flags ...string) {
	s.t.Helper()
	output, err := os.OpenFile(filepath.Join(s.dir, "output"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(s.t, err)
	defer output.Close()
	process := exec.CommandContext(context.WithoutCancel(s.t.Context()), s.program, append(append([]string{command}, s.flags...), flags...)...)
	process.Dir, process.Stdout, process.Stderr = s.dir, output, output
	require.NoError(s.t, process.Start())
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // Wait reads the exit code
		close(exited)
	}()
	s.process, s.exited = process, exited
}

// Start runs serve, with any further flags, and waits until it is ready.
func (s *Server) Start(flags ...string) {
	s.t.Helper()
	s.Launch("serve", flags...)
	Until(s.t, "the server is ready", func() bool {
		select {
		case <-s.exited:
			require.FailNow(s.t, "the server ended at its start")
		default:
		}
		reply, err := Try(s.t, http.MethodGet, "http://"+s.API+"/healthcheck", "")
		return err == nil && reply.Status == http.StatusOK
	})
}

// Revive launches a command again and again, as a service manager would, until it answers.
func (s *Server) Revive(command string) {
	s.t.Helper()
	Until(s.t, command+" is back", func() bool {
		select {
		case <-s.exited:
			s.Launch(command)
		default:
		}
		reply, err := Try(s.t, http.MethodGet, s.URL("/livez"), "")
		return err == nil && reply.Status == http.StatusOK
	})
}

// Wait returns the exit code once the process has ended.
func (s *Server) Wait() int {
	s.t.Helper()
	select {
	case <-s.exited:
	case <-time.After(Patience):
		require.FailNow(s.t, "the process did not end")
	}
	return s.process.ProcessState.ExitCode()
}

// Stop presses Ctrl-C, and expects an orderly end.
func (s *Server) Stop() {
	s.t.Helper()
	require.NoError(s.t, s.process.Process.Signal(os.Interrupt))
	assert.Zero(s.t, s.Wait(), "exit code after Ctrl-C")
}

// Kill is kill -9.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill() // it may have ended already
		<-s.exited
	}
}

// PID is that of the process that was launched last.
func (s *Server) PID() int { return s.process.Process.Pid }

// Output is all that the server has printed, over all its runs.
func (s *Server) Output() string {
	output, _ := os.ReadFile(filepath.Join(s.dir, "output"))
	return string(output)
}

// FreeAddress returns a port that stays free while a server restarts: it is
// below those that the system hands out, and its neighbour is held as a claim on it.
func FreeAddress(t testing.TB, host string) string {
	t.Helper()
	const first, pairs = 12000, 8000
	for range 100 {
		port := first + 2*rand.IntN(pairs)
		claim, err := new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprintf("127.0.0.1:%d", port+1))
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		address := net.JoinHostPort(host, strconv.Itoa(port))
		if probe, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address); err == nil {
			require.NoError(t, probe.Close())
			return address
		}
	}
	require.FailNow(t, "found no free port")
	return ""
}

// Process is a component that runs as a local process.
type Process struct {
	PID int
	Env map[string]string
}

// Processes asks the operating system, not the product, for this server's
// components. It knows them by their home inside the data directory.
func (s *Server) Processes() []Process { return ProcessesUnder(s.DataDir()) }

// ProcessesUnder returns the components whose home is inside a folder.
func ProcessesUnder(dir string) []Process {
	var processes []Process
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		environment, _ := os.ReadFile(file)
		env := map[string]string{}
		for line := range strings.SplitSeq(string(environment), "\x00") {
			name, value, _ := strings.Cut(line, "=")
			env[name] = value
		}
		if strings.HasPrefix(env["HOME"], dir) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			processes = append(processes, Process{PID: pid, Env: env})
		}
	}
	return processes
}
