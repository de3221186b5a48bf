package local_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/drivers/cloud/local"
	installer "github.com/loopwright/loopwright/drivers/ssh"
)

func TestOnlyTheMachinesOwnKeyLogsIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m, other := s.run(), s.run()
	assert.NotEqual(t, m.Login.HostKeys, other.Login.HostKeys)
	for _, auth := range [][]ssh.AuthMethod{other.config().Auth, {ssh.Password("")}, nil} {
		config := m.config()
		config.Auth = auth
		_, err := ssh.Dial("tcp", m.address(), config)
		assert.ErrorContains(t, err, "unable to authenticate")
	}
}

func TestCommandsGetAHomeAndNoneOfTheControllersVariables(t *testing.T) {
	t.Setenv("CONTROLLER_SECRET", "hidden")
	t.Setenv("PATH", os.Getenv("PATH")+":/hidden")
	m := newSite(t).run()
	assert.NotContains(t, m.output("env"), "hidden")
	assert.Equal(t, filepath.Join(m.folder, "home"), m.Login.Directory)
	assert.Equal(t, m.Login.Directory, m.output(`[ . -ef "$HOME" ] && echo "$HOME"`))
}

func TestStreamsAndExitCodesStayApart(t *testing.T) {
	t.Parallel()
	m := newSite(t).run()
	input := strings.Repeat("more than a window holds\n", 100_000)
	var commands sync.WaitGroup
	for code := 1; code <= 8; code++ {
		var stdout, stderr bytes.Buffer
		session := m.session()
		session.Stdin, session.Stdout, session.Stderr = strings.NewReader(input), &stdout, &stderr
		commands.Go(func() {
			var exit *ssh.ExitError
			if assert.ErrorAs(t, session.Run(fmt.Sprintf("cat; echo %d >&2; exit %[1]d", code)), &exit) {
				assert.Equal(t, code, exit.ExitStatus())
			}
			assert.Equal(t, len(input), stdout.Len())
			assert.Equal(t, fmt.Sprintln(code), stderr.String())
		})
	}
	commands.Wait()
}

func TestASignalReachesTheCommandsGroup(t *testing.T) {
	t.Parallel()
	session := newSite(t).run().session()
	stdout, err := session.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, session.Start("sleep 600 & echo started; wait"))
	_, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, session.Signal(ssh.SIGTERM))
	var exit *ssh.ExitError
	require.ErrorAs(t, session.Wait(), &exit)
	assert.Equal(t, "TERM", exit.Signal())
}

func TestASocketIsForwardedAndMayBeHalfClosed(t *testing.T) {
	t.Parallel()
	m := newSite(t).run()
	folder, err := os.MkdirTemp("", "socket") //nolint:usetesting // a test's own folder can be too long for a socket's path
	require.NoError(t, err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "s")
	_, err = m.client.Dial("unix", path)
	require.ErrorContains(t, err, "no such file")

	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", path)
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			question, _ := io.ReadAll(conn)
			_, _ = conn.Write(bytes.ToUpper(question))
		}
	}()
	conn, err := m.client.Dial("unix", path)
	require.NoError(t, err)
	_, err = io.WriteString(conn, "ping")
	require.NoError(t, err)
	require.NoError(t, conn.(ssh.Channel).CloseWrite())
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Equal(t, "PING", string(answer))
}

func TestTheInstallerUploadsRunsAndRemoves(t *testing.T) {
	t.Parallel()
	m := newSite(t).run()
	client, err := installer.Dial(t.Context(), installer.Target{
		Address: m.address(), User: m.Login.User, PrivateKey: m.Login.PrivateKey, HostKeys: m.Login.HostKeys, Directory: m.Login.Directory,
	})
	require.NoError(t, err)
	defer client.Close()
	for range 2 {
		require.NoError(t, client.Upload(t.Context(), fstest.MapFS{"bin/greet.sh": {Data: []byte("#!/bin/sh\necho \"$WORD\"\nsleep 600 &\nexit 3\n"), Mode: 0o755}}))
	}
	var lines []string
	script := installer.Script{Path: "bin/greet.sh", Env: map[string]string{"WORD": "it's $here"}}
	code, err := client.Run(t.Context(), script, func(line string) { lines = append(lines, line) })
	require.NoError(t, err)
	assert.Equal(t, 3, code)
	assert.Equal(t, []string{"it's $here"}, lines)

	require.DirExists(t, filepath.Join(m.Login.Directory, "bin"))
	require.NoError(t, client.Remove(t.Context(), false, "bin"))
	assert.NoDirExists(t, filepath.Join(m.Login.Directory, "bin"))
}

func TestServeRefusesAnyOtherFolder(t *testing.T) {
	assert.ErrorContains(t, local.Serve(t.Context(), t.TempDir()), "not the folder of a local machine")
}
