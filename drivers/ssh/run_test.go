package ssh_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/fault"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	m := newMachine(t, in("~/it's a/-$dir"))
	for inline, want := range map[string]struct {
		code  int
		lines []string
	}{
		"pwd; stat -c %a .": {0, []string{"/home/tester/it's a/-$dir", "700"}},
		"echo a; echo b >&2; echo; echo; printf c; exit 7": {7, []string{"a", "b", "", "", "c"}},
		"echo a; echo":                                      {0, []string{"a", ""}},
		"false; echo not reached":                           {1, nil},
		"#!/usr/bin/env bash\nfalse; echo {1..2}":           {0, []string{"1 2"}},
		"#! /usr/bin/awk -f\nBEGIN { print 6 * 7 }":         {0, []string{"42"}},
		"\ufeff#!/bin/sh\r\necho 'a'\r\nexit 3\r\n":         {3, []string{"a"}},
		"cat; read -r line || echo empty":                   {0, []string{"empty"}},
		`printf 'a\377\000b\r\n'`:                           {0, []string{"a\ufffd\ufffdb"}},
		"yes é | head -n 99999 | tr -d '\\n'; echo; echo z": {0, []string{strings.Repeat("é", 4095) + "…", "z"}},
	} {
		code, lines := m.run(ssh.Script{Inline: inline})
		assert.Equal(t, want.code, code, inline)
		assert.Equal(t, want.lines, lines, inline)
	}
	for inline, want := range map[string]int{"kill -9 $$": 137, "kill -9 0": 137, "kill 0": 143, "#!/no/such\n": 127, "trap '' TERM; kill 0": 0} {
		code, _ := m.run(ssh.Script{Inline: inline})
		assert.Equal(t, want, code, inline)
	}
	_, lines := m.run(ssh.Script{Inline: "seq 100000"})
	assert.Len(t, lines, 100000)
}

func TestBadScriptsAreRefused(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	env := func(name, value string) ssh.Script {
		return ssh.Script{Inline: ":", Env: map[string]string{name: value}}
	}
	for why, script := range map[string]ssh.Script{
		"either its text or its path": {},
		"not both":                    {Inline: ":", Path: "a"},
		"no readable script ./absent": {Path: "absent"},
		"control characters":          {Path: "a\nb"},
		"upload it instead":           {Inline: strings.Repeat("#", 1<<20+1)},
		"only letters":                env("A;id", "secret"),
		"no digit first":              env("A=secret", ""),
		"NUL":                         env("A", "secret\x00"),
		"upload a file":               env("A", strings.Repeat("secret", 30000)),
	} {
		_, err := m.Run(bounded(t), script, nil)
		require.ErrorContains(t, err, why)
		assert.True(t, fault.IsPermanent(err), why)
		assert.NotContains(t, err.Error(), "secret")
	}

	closed := m.redial(in("/opt/app"))
	_, err := closed.Run(bounded(t), ssh.Script{Inline: ":"}, nil)
	require.ErrorContains(t, err, "Permission denied")
	assert.True(t, fault.IsPermanent(err))
	assert.Equal(t, "/opt/app", closed.sudo("pwd"))
}

func TestEnvArrivesVerbatimAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	env := map[string]string{"AWKWARD": awkward, "SECRET": "hunter2", "EMPTY": "", "lw_file": "x", "LARGE": strings.Repeat("'", 100000)}
	for sudo, user := range map[bool]string{false: "tester", true: "root"} {
		assert.Equal(t, user+" set x 100000", m.must(ssh.Script{Env: env, Sudo: sudo, Inline: `
			printf %s "$AWKWARD" >"$(id -un)"
			echo "$(id -un)" "${EMPTY+set}" "$lw_file" "${#LARGE}"
			grep -rls 'hunter[2]' /proc/[0-9]*/cmdline /tmp /home /var/tmp || :`}))
		assert.Equal(t, awkward, m.read("work/"+user))
	}
	assert.NoFileExists(t, m.home("work/pwned"))
	assert.Equal(t, "tester", m.sh(`stat -c %U .; find /tmp -type f ! -path "$0"`))
}

func TestSudoThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	root := m.redial(func(target *ssh.Target) { target.User = "root" })
	for _, step := range [][2]string{{"echo 'tester ALL=(ALL) ALL' >/etc/sudoers", "password is required"}, {"rm /usr/bin/sudo", "not found"}} {
		root.sudo(step[0])
		_, err := m.Run(bounded(t), ssh.Script{Inline: "touch ran", Sudo: true}, nil)
		require.ErrorContains(t, err, step[1])
		assert.ErrorContains(t, err, "NOPASSWD")
		assert.True(t, fault.IsPermanent(err))
	}
	assert.NoFileExists(t, m.home("work/ran"))
	assert.Equal(t, "0", root.sudo("id -u"))
}

func TestAnyLoginShell(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	root := m.redial(func(target *ssh.Target) { target.User = "root" })
	m.sh(`echo 'printf welcome; echo noise >&2; cd /' >~/.bashrc; echo 'echo welcome' >~/.cshrc`)
	use := func(shell string) machine {
		root.sh(`sed -i '/^tester/s,[^:]*$,` + shell + `,' /etc/passwd`)
		return m.redial()
	}
	script := ssh.Script{Inline: `printf %s "$A" >a; pwd; exit 9`, Env: map[string]string{"A": awkward}, Sudo: true}
	for _, shell := range []string{"/bin/bash", "/usr/local/bin/tcsh", "/usr/local/bin/powershell"} {
		code, lines := use(shell).run(script)
		assert.Equal(t, 9, code, shell)
		assert.Equal(t, []string{"/home/tester/work"}, lines, shell)
		assert.Equal(t, awkward, m.read("work/a"))
	}
	_, err := use("/usr/sbin/nologin").Run(bounded(t), script, nil)
	require.ErrorContains(t, err, "not available")
}

// Most machines have dash or bash as their sh, and small ones BusyBox.
func TestDaemonsLiveOnAndCancelledScriptsDoNot(t *testing.T) {
	t.Parallel()
	for _, sh := range []string{"/bin/dash", "/bin/bash", "/opt/tools/debian/bin/busybox"} {
		t.Run(sh, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.sudo("ln -sf " + sh + " /bin/sh")
			starter := m.redial()
			assert.Equal(t, "started", starter.sh(`nohup sh -ec 'until [ -e go ]; do sleep 0.1; done; seq 99999; sleep 0.1; seq 99999 >&2; touch alive' & echo started`))
			require.NoError(t, starter.Close())

			for _, sudo := range []bool{false, true} {
				ctx, cancel := context.WithCancel(bounded(t))
				_, err := m.Run(ctx, ssh.Script{Sudo: sudo, Inline: `
					trap 'echo tidy; touch "tidied-$(id -un)"; exit' TERM
					sleep 999 &
					setsid sh -c 'trap "" TERM; echo ready; sleep 999' &
					wait`}, func(string) { cancel() })
				cancel()
				require.ErrorIs(t, err, context.Canceled)
			}
			m.awaitNoSleepers()
			assert.FileExists(t, m.home("work/tidied-tester"))
			assert.FileExists(t, m.home("work/tidied-root"))
			assert.Empty(t, m.sh(`touch go; until [ -e alive ]; do sleep 0.1; done; find /tmp -type f ! -path "$0"`))
		})
	}
}

func TestDaemonsUseUpNoSessions(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for i := range 24 {
		assert.Empty(t, m.must(ssh.Script{Inline: "sleep 999 &", Sudo: i%2 == 0}))
	}
	m.sh(`until [ "$(ps -A -o args= | grep -c '^sleep 999')" = 24 ]; do sleep 0.1; done`)
}

func TestSudoThatLogsOutput(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.sudo("echo 'Defaults use_pty, log_output' >>/etc/sudoers")
	code, lines := m.run(ssh.Script{Inline: "seq 20000; exit 4", Sudo: true})
	assert.Equal(t, 4, code)
	assert.Len(t, lines, 20000)
}

func TestALostConnection(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	script, closing := ssh.Script{Inline: "echo begun; sleep 999"}, m.redial()
	_, err := closing.Run(bounded(t), script, func(string) { _ = closing.Close() })
	require.ErrorContains(t, err, "the connection was closed")
	m.awaitNoSleepers()

	_, err = m.Run(bounded(t), script, func(string) { m.hosts.Stop(0) })
	require.Error(t, err)
	assert.False(t, fault.OutcomeKnown(err), err)
}
