package ssh_test

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/fault"
)

// These tests run PowerShell 7 on Linux. None runs on Windows.
func powerShell(target *ssh.Target) { target.Shell = ssh.PowerShell }

func TestPowerShellScripts(t *testing.T) {
	t.Parallel()
	posix := newMachine(t)
	posix.sudo(`sed -i '/^tester/s,[^:]*$,/usr/local/bin/powershell,' /etc/passwd`)
	m := posix.redial(powerShell, in(`it's\a [dir]`))
	code, lines := m.run(ssh.Script{Sudo: true, Env: map[string]string{"AWKWARD": awkward}, Inline: "#" + strings.Repeat("long", 10000) + `
		[IO.File]::WriteAllText("$HOME/got", $env:AWKWARD)
		(Get-Location).Path; Write-Host 'é'; id -un; "[$([Console]::In.ReadToEnd())]"
		[Console]::Error.Write('error')
		Start-Process sleep 999
		exit 7`})
	assert.Equal(t, 7, code)
	assert.ElementsMatch(t, []string{"/home/tester/it's/a [dir]", "é", "tester", "[]", "error"}, lines)
	assert.Equal(t, awkward, m.read("got"))
	assert.Empty(t, posix.sh(`ps -A -o args= | grep -q '^[a-z/]*sleep 999'; find /tmp -name '*.ps1'`))
}

func TestPowerShellFailures(t *testing.T) {
	t.Parallel()
	m := newMachine(t, powerShell)
	for inline, want := range map[string]struct {
		code int
		said string
	}{
		"throw 'it broke'; 'not reached'":  {1, "it broke"},
		"Get-Item ./absent; 'not reached'": {1, "Cannot find path"},
		"if (":                             {1, "Missing"},
		"sh -c 'echo native; exit 5'":      {5, "native"},
	} {
		code, lines := m.run(ssh.Script{Inline: inline})
		assert.Equal(t, want.code, code, inline)
		assert.Contains(t, strings.Join(lines, "\n"), want.said)
		assert.NotContains(t, lines, "not reached")
	}
	_, err := m.Run(bounded(t), ssh.Script{Path: "absent.ps1"}, nil)
	require.ErrorContains(t, err, "there is no script")
	assert.True(t, fault.IsPermanent(err))
}

func TestPowerShellIsCancelled(t *testing.T) {
	t.Parallel()
	m := newMachine(t, powerShell)
	ctx, cancel := context.WithCancel(bounded(t))
	defer cancel()
	_, err := m.Run(ctx, ssh.Script{Inline: "sh -c 'sleep 999 & echo begun; wait'"}, func(string) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	m.redial().awaitNoSleepers()
}

func TestPowerShellFiles(t *testing.T) {
	t.Parallel()
	m := newMachine(t, powerShell)
	posix := m.redial()
	files := fstest.MapFS{"sub dir/go.ps1": file("'é'\r\nSplit-Path -Leaf $PSScriptRoot\r\n", 0o644)}
	require.NoError(t, m.Upload(bounded(t), files))
	assert.Equal(t, "\ufeff'é'\r\nSplit-Path -Leaf $PSScriptRoot\r\n", m.read("work/sub dir/go.ps1"))
	assert.Equal(t, "é\nsub dir", m.must(ssh.Script{Path: `sub dir\go.ps1`}))
	require.ErrorContains(t, m.Upload(bounded(t), fstest.MapFS{`..\a`: {}}), "Windows")

	// A folder named as SFTP names a drive stands in for one.
	posix.sudo("mkdir -m 777 /C:")
	require.NoError(t, m.redial(powerShell, in(`C:\apps\web\`)).Upload(bounded(t), files))
	posix.sh("test -f '/C:/apps/web/sub dir/go.ps1'; mkdir -p ../kept/in; ln -s ../kept link")

	for _, path := range []string{`C:\`, "C:", `\`, `a\..\..`, "/home/tester"} {
		assert.True(t, fault.IsPermanent(m.Remove(bounded(t), false, "kept", path)), path)
	}
	require.NoError(t, m.Remove(bounded(t), true, "work", `absent\too`))
	assert.NoDirExists(t, m.home("work"))
	assert.DirExists(t, m.home("kept/in"))
}
