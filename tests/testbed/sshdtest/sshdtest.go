// Package sshdtest runs real OpenSSH servers on loopback addresses. Each host is
// a throwaway copy of this machine with its own processes, home and host keys,
// so a script may do as it likes there, even as root. Only the network is shared.
//
// It needs Linux, root and .ci/install. Elsewhere the test is skipped.
package sshdtest

import (
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// Hosts are servers that share a port and a login. They end with the test.
type Hosts struct {
	Port int
	// User may use sudo without a password, and has /home/tester as its home. The key also admits root.
	User, Password string
	PrivateKey     []byte
	KeyFile        string
	Addresses      []string

	t     testing.TB
	hosts []*host
}

// Start starts a host at each address, such as 127.0.5.4, or else one host at an address of its choice.
func Start(t testing.TB, addresses ...string) *Hosts {
	t.Helper()
	if err := unavailable(); err != nil {
		t.Skipf("no sshd hosts: %v", err)
	}
	if len(addresses) == 0 {
		addresses = []string{fmt.Sprintf("127.%d.%d.%d", 100+mathrand.N(100), mathrand.N(256), 1+mathrand.N(250))}
	}
	dir, err := os.MkdirTemp("", "sshd") //nolint:usetesting // a test's name may be too long for a socket's path, or hold a mount option's separators
	require.NoError(t, err)
	h := &Hosts{User: user, Password: rand.Text(), KeyFile: filepath.Join(dir, "key"), Addresses: addresses, t: t}
	t.Cleanup(func() {
		for _, one := range h.hosts {
			one.stop()
			if t.Failed() {
				t.Logf("sshd at %s:\n%s", one.address, one.log())
			}
		}
		require.NoError(t, os.RemoveAll(dir))
	})
	h.Port, err = freePort(addresses)
	require.NoError(t, err)
	var publicKey string
	h.PrivateKey, publicKey, err = writeKey(h.KeyFile)
	require.NoError(t, err)

	var starting errgroup.Group
	for i, address := range addresses {
		one := &host{name: "host" + strconv.Itoa(i), address: net.JoinHostPort(address, strconv.Itoa(h.Port))}
		one.dir = filepath.Join(dir, one.name)
		h.hosts = append(h.hosts, one)
		require.NoError(t, one.furnish(h.Password, publicKey))
		starting.Go(one.start)
	}
	require.NoError(t, starting.Wait())
	return h
}

// Target logs in to a host by key, knows its host key, and works in ~/work.
func (h *Hosts) Target(i int) ssh.Target {
	return ssh.Target{Address: h.hosts[i].address, User: h.User, PrivateKey: h.PrivateKey, HostKeys: []string{h.HostKey(i)}, Directory: "work"}
}

// HostKey is a host's Ed25519 key, which is the one that gets pinned, in the format of authorized_keys.
func (h *Hosts) HostKey(i int) string {
	key, err := os.ReadFile(h.hosts[i].path(hostKeyFile + ".pub"))
	require.NoError(h.t, err)
	return string(key)
}

// Home is where the test sees the home of a host's user.
func (h *Hosts) Home(i int) string { return h.hosts[i].path("home") }

// Stop pulls a host's plug: all its processes end at once.
func (h *Hosts) Stop(i int) { h.hosts[i].stop() }

// Restart starts a host, after stopping it if need be. Only the home and the host key are as before.
func (h *Hosts) Restart(i int) {
	h.t.Helper()
	h.hosts[i].stop()
	require.NoError(h.t, h.hosts[i].start())
}

// Rekey restarts a host with a new host key.
func (h *Hosts) Rekey(i int) {
	h.t.Helper()
	require.NoError(h.t, h.hosts[i].newHostKey())
	h.Restart(i)
}

// Configure restarts a host with lines of sshd_config that come before the usual ones, and so win.
func (h *Hosts) Configure(i int, lines ...string) {
	h.t.Helper()
	require.NoError(h.t, os.WriteFile(h.hosts[i].path(extraConfigFile), []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	h.Restart(i)
}

// Relay makes a Unix socket of the test's, such as a Docker engine's, appear on a host, and returns its path there.
func (h *Hosts) Relay(i int, socket string) string {
	h.t.Helper()
	name := filepath.Base(socket)
	listener, err := new(net.ListenConfig).Listen(h.t.Context(), "unix", filepath.Join(h.Home(i), name))
	require.NoError(h.t, err)
	h.t.Cleanup(func() { _ = listener.Close() })
	require.NoError(h.t, os.Chown(filepath.Join(h.Home(i), name), uid, uid))
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(near.(*net.UnixConn), socket)
		}
	}()
	return home + "/" + name
}

func relay(near *net.UnixConn, socket string) {
	defer near.Close()
	far, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return
	}
	defer far.Close()
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.CloseWrite()
	}()
	_, _ = io.Copy(near, far)
}

// unavailable returns why no host can run here.
var unavailable = sync.OnceValue(func() error {
	if _, err := os.Stat(filepath.Join(tools.Dir(), "sshd/usr/sbin/sshd")); err != nil {
		return fmt.Errorf("run .ci/install: %w", err)
	}
	if out, err := exec.Command("unshare", append(namespaces(), "true")...).CombinedOutput(); err != nil {
		return fmt.Errorf("they need root, to make namespaces: %w: %s", err, out)
	}
	return nil
})

// freePort returns a port that is free at all the addresses.
func freePort(addresses []string) (port int, err error) {
	for range 20 {
		port = 0
		for _, address := range addresses {
			ip := net.ParseIP(address)
			if !ip.IsLoopback() {
				return 0, fmt.Errorf("%q is not a loopback address", address)
			}
			var listener *net.TCPListener
			if listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: ip, Port: port}); err != nil {
				break
			}
			port = listener.Addr().(*net.TCPAddr).Port
			_ = listener.Close()
		}
		if err == nil {
			break
		}
	}
	return port, err
}
