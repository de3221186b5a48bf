package ssh_test

import (
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"net"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	xssh "golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

func dial(t *testing.T, target ssh.Target) error {
	client, err := ssh.Dial(bounded(t), target)
	if err != nil {
		return err
	}
	return client.Close()
}

func TestKeysAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	hosts := sshdtest.Start(t)
	raw, err := xssh.ParseRawPrivateKey(hosts.PrivateKey)
	require.NoError(t, err)
	block, err := xssh.MarshalPrivateKeyWithPassphrase(raw, "", []byte("open sesame"))
	require.NoError(t, err)
	locked := pem.EncodeToMemory(block)
	with := func(key []byte, passphrase string) error {
		target := hosts.Target(0)
		target.PrivateKey, target.Passphrase = key, passphrase
		return dial(t, target)
	}

	assert.NoError(t, with(locked, "open sesame"))
	assert.NoError(t, with(hosts.PrivateKey, "not needed"))
	assert.NoError(t, with(bytes.ReplaceAll(hosts.PrivateKey, []byte("\n"), []byte("\r")), ""))
	assert.NoError(t, with(append([]byte("\ufeff  "), bytes.ReplaceAll(hosts.PrivateKey, []byte("\n"), []byte("\r\n  "))...), ""))
	for remedy, err := range map[string]error{
		"set its passphrase":   with(locked, ""),
		"check its passphrase": with(locked, "wrong"),
		"private half":         with([]byte(hosts.HostKey(0)), ""),
		"neither a key nor":    with(nil, ""),
	} {
		assert.ErrorContains(t, err, remedy)
		assert.True(t, fault.IsPermanent(err), remedy)
	}
}

func TestPasswords(t *testing.T) {
	t.Parallel()
	hosts := sshdtest.Start(t)
	for _, config := range [][]string{{"PubkeyAuthentication no"}, {"PubkeyAuthentication no", "PasswordAuthentication no", "KbdInteractiveAuthentication yes"}} {
		hosts.Configure(0, config...)
		target := hosts.Target(0)
		assert.ErrorIs(t, dial(t, target), ssh.ErrLogin)

		target.Password = hosts.Password
		assert.NoError(t, dial(t, target), config)

		target.Password = "not-the-password"
		err := dial(t, target)
		require.ErrorIs(t, err, ssh.ErrLogin)
		assert.False(t, fault.IsPermanent(err))
		assert.NotContains(t, err.Error(), target.Password)
	}

	hosts.Stop(0)
	err := dial(t, hosts.Target(0))
	require.Error(t, err)
	assert.NotErrorIs(t, err, ssh.ErrLogin)
	assert.False(t, fault.IsPermanent(err))
}

func TestEveryCallEndsWithItsContext(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	cable := newCable(t, m.hosts.Target(0).Address)
	m = m.redial(cable.plug)
	cable.frozen.Store(true)
	target := m.hosts.Target(0)
	cable.plug(&target)

	for name, call := range map[string]func(context.Context) error{
		"Dial":       func(ctx context.Context) error { _, err := ssh.Dial(ctx, target); return err },
		"Run":        func(ctx context.Context) error { _, err := m.Run(ctx, ssh.Script{Inline: ":"}, nil); return err },
		"DialSocket": func(ctx context.Context) error { _, err := m.DialSocket(ctx, "/home/tester/none"); return err },
		"Upload":     func(ctx context.Context) error { return m.Upload(ctx, fstest.MapFS{"a": {}}) },
		"Remove":     func(ctx context.Context) error { return m.Remove(ctx, false, "a") },
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		assert.ErrorIs(t, call(ctx), context.DeadlineExceeded, name)
		cancel()
	}
	assert.NoError(t, m.Close())
}

func TestAMachineThatHangsDuringAScript(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	script := ssh.Script{Inline: "echo begun; sleep 999"}

	first := newCable(t, m.hosts.Target(0).Address)
	watchful := m.redial(first.plug, func(target *ssh.Target) { target.KeepAlive = 500 * time.Millisecond })
	assert.Equal(t, "quiet is not dead", watchful.sh("sleep 2.5; echo quiet is not dead"))
	_, err := watchful.Run(bounded(t), script, func(string) { first.frozen.Store(true) })
	require.ErrorContains(t, err, "silent for 2s")
	assert.False(t, fault.IsPermanent(err))

	second := newCable(t, m.hosts.Target(0).Address)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = m.redial(second.plug).Run(ctx, script, func(string) { second.frozen.Store(true); cancel() })
	require.ErrorIs(t, err, context.Canceled)
}

func TestDialSocket(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	socket := t.TempDir() + "/echo.sock"
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			_ = conn.Close()
		}
	}()

	ctx, cancel := context.WithCancel(t.Context())
	conn, err := m.DialSocket(ctx, m.hosts.Relay(0, socket))
	cancel()
	require.NoError(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, "there and back")
	require.NoError(t, err)
	require.NoError(t, conn.(interface{ CloseWrite() error }).CloseWrite())
	assert.Equal(t, "there and back", readAll(t, conn))

	_, err = m.DialSocket(t.Context(), "/home/tester/absent.sock")
	require.ErrorContains(t, err, "check that something listens")
	assert.True(t, fault.OutcomeKnown(err))
}
