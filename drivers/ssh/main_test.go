package ssh_test

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

const (
	// patience only bounds a test that has already failed.
	patience = time.Minute
	poll     = 20 * time.Millisecond
	// awkward must reach a script unchanged.
	awkward = "it's \"so\" $(touch pwned) `id` $HOME %PATH% \\n \\ ! ‘é’ 日本\r\n\ttwo\n\n"
)

// machine is a client of a real host.
type machine struct {
	*ssh.Client
	t     *testing.T
	hosts *sshdtest.Hosts
}

func newMachine(t *testing.T, changes ...func(*ssh.Target)) machine {
	t.Helper()
	return machine{t: t, hosts: sshdtest.Start(t)}.redial(changes...)
}

func (m machine) redial(changes ...func(*ssh.Target)) machine {
	m.t.Helper()
	target := m.hosts.Target(0)
	for _, change := range changes {
		change(&target)
	}
	var err error
	m.Client, err = ssh.Dial(bounded(m.t), target)
	require.NoError(m.t, err)
	m.t.Cleanup(func() { _ = m.Close() })
	return m
}

func in(directory string) func(*ssh.Target) {
	return func(target *ssh.Target) { target.Directory = directory }
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func (m machine) run(script ssh.Script) (exitCode int, lines []string) {
	m.t.Helper()
	exitCode, err := m.Run(bounded(m.t), script, func(line string) { lines = append(lines, line) })
	require.NoError(m.t, err, lines)
	return exitCode, lines
}

// must runs a script that is to succeed, and returns its output.
func (m machine) must(script ssh.Script) string {
	m.t.Helper()
	exitCode, lines := m.run(script)
	require.Zero(m.t, exitCode, lines)
	return strings.Join(lines, "\n")
}

func (m machine) sh(inline string) string {
	m.t.Helper()
	return m.must(ssh.Script{Inline: inline})
}

func (m machine) sudo(inline string) string {
	m.t.Helper()
	return m.must(ssh.Script{Inline: inline, Sudo: true})
}

func (m machine) home(name string) string { return filepath.Join(m.hosts.Home(0), name) }

func (m machine) read(name string) string {
	m.t.Helper()
	content, err := os.ReadFile(m.home(name))
	require.NoError(m.t, err)
	return string(content)
}

// awaitNoSleepers waits until the host runs no sleep of the length that tests use for ever.
func (m machine) awaitNoSleepers() {
	m.t.Helper()
	m.sh(`while ps -A -o args= | grep -q '^[a-z/]*sleep 999'; do sleep 0.1; done`)
}

// cable relays connections to an address until it is frozen, after which it is silent without closing them.
type cable struct {
	address string
	frozen  atomic.Bool
}

func newCable(t *testing.T, to string) *cable {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	c := &cable{address: listener.Addr().String()}
	carry := func(from, to net.Conn) {
		defer to.Close()
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if c.frozen.Load() {
				<-t.Context().Done()
				return
			}
			if _, _ = to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := new(net.Dialer).DialContext(t.Context(), "tcp", to); err == nil {
				go carry(near, far)
				go carry(far, near)
			}
		}
	}()
	return c
}

func (c *cable) plug(target *ssh.Target) { target.Address = c.address }

func readAll(t *testing.T, r io.Reader) string {
	content, err := io.ReadAll(r)
	require.NoError(t, err)
	return string(content)
}
