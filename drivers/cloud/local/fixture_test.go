package local_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/local"
	"github.com/loopwright/loopwright/drivers/internal/proc"
)

// TestMain lets the test program play a machine's server, and a controller that starts one and ends.
func TestMain(m *testing.M) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	var err error
	var arguments [3]string
	copy(arguments[:], os.Args[1:])
	switch arguments[0] {
	case "serve":
		err = local.Serve(ctx, arguments[1])
	case "start":
		var driver *local.Driver
		if driver, err = local.New(options(arguments[1])); err == nil {
			_, err = driver.Start(ctx, cloud.Request{ID: arguments[2]})
		}
	default:
		stop()
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func options(dir string) local.Options {
	return local.Options{Installation: "ours", Dir: dir, Command: []string{os.Args[0], "serve"}}
}

func newID() string { return strings.ReplaceAll(uuid.NewString(), "-", "") }

// site makes each call on a new driver, and releases what the test leaves.
type site struct {
	t *testing.T
	local.Options
}

func newSite(t *testing.T) *site {
	s := &site{t, options(filepath.Join(t.TempDir(), "it's a $folder"))}
	t.Cleanup(func() {
		ids, err := s.driver().List(context.Background())
		assert.NoError(t, err)
		for _, id := range ids {
			_, err := s.driver().Release(context.Background(), cloud.Ref{ID: id})
			assert.NoError(t, err)
		}
	})
	return s
}

func (s *site) driver() *local.Driver {
	driver, err := local.New(s.Options)
	require.NoError(s.t, err)
	return driver
}

// start returns the machine's folder.
func (s *site) start(id string) string {
	cloudID, err := s.driver().Start(s.t.Context(), cloud.Request{ID: id})
	require.NoError(s.t, err)
	return filepath.Join(s.Dir, cloudID)
}

func (s *site) await(id string, state cloud.State) (machine cloud.Machine) {
	eventually(s.t, "the machine is "+string(state), func() bool {
		var err error
		machine, err = s.driver().Find(s.t.Context(), cloud.Ref{ID: id})
		require.NoError(s.t, err)
		return machine.State == state
	})
	return machine
}

func (s *site) release(id string) {
	ended, err := s.driver().Release(s.t.Context(), cloud.Ref{ID: id})
	require.NoError(s.t, err)
	require.True(s.t, ended)
}

// processes asks the system for all that have a home in the site.
func (s *site) processes() (found []proc.Identity) {
	table, err := proc.Table()
	require.NoError(s.t, err)
	for _, p := range table {
		if slices.ContainsFunc(proc.Environment(p.PID), func(line string) bool { return strings.HasPrefix(line, "HOME="+s.Dir) }) {
			found = append(found, p.Identity)
		}
	}
	return found
}

func (s *site) objects() (names []string) {
	folders, _ := os.ReadDir(s.Dir) // it is missing until the first start
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	for _, p := range s.processes() {
		names = append(names, fmt.Sprint("process ", p))
	}
	return names
}

// running is a machine with a client logged in.
type running struct {
	cloud.Machine
	t          *testing.T
	id, folder string
	client     *ssh.Client
}

func (s *site) run() running {
	r := running{t: s.t, id: newID()}
	r.folder = s.start(r.id)
	r.Machine = s.await(r.id, cloud.Running)
	var err error
	r.client, err = ssh.Dial("tcp", r.address(), r.config())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = r.client.Close() })
	return r
}

func (r running) address() string {
	return net.JoinHostPort(r.PrivateAddress, strconv.Itoa(r.Login.Port))
}

func (r running) config() *ssh.ClientConfig {
	key, err := ssh.ParsePrivateKey(r.Login.PrivateKey)
	require.NoError(r.t, err)
	hostKey, _, _, _, err := ssh.ParseAuthorizedKey([]byte(r.Login.HostKeys[0]))
	require.NoError(r.t, err)
	return &ssh.ClientConfig{User: r.Login.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: ssh.FixedHostKey(hostKey)}
}

func (r running) session() *ssh.Session {
	session, err := r.client.NewSession()
	require.NoError(r.t, err)
	return session
}

func (r running) output(command string) string {
	output, err := r.session().CombinedOutput(command)
	require.NoError(r.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// process runs a command that prints a process's id.
func (r running) process(command string) proc.Identity {
	pid, err := strconv.Atoi(r.output(command))
	require.NoError(r.t, err)
	entry, err := proc.Inspect(pid)
	require.NoError(r.t, err)
	return entry.Identity
}

func (r running) server() proc.Identity { return r.process("echo $PPID") }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ticks, patience := time.Tick(5*time.Millisecond), time.After(time.Minute)
	for !holds() {
		select {
		case <-ticks:
		case <-patience:
			require.FailNow(t, "gave up waiting until "+what)
		}
	}
}
