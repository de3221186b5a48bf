// Package growth_test has the real binary put itself on real OpenSSH hosts, and judges it by what is then on them.
package growth_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are cores. -parallel still wins.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	defer programs.Remove()
	m.Run()
}

// lab is some hosts, and the commands that an operator runs against them.
type lab struct {
	*sshdtest.Hosts
	t       *testing.T
	program string
	// env is added to that of each command.
	env []string
}

func newLab(t *testing.T, hosts int) *lab {
	t.Parallel()
	var addresses []string
	network := fmt.Sprintf("127.%d.%d.", 100+rand.IntN(100), rand.IntN(256))
	for i := range hosts {
		addresses = append(addresses, fmt.Sprint(network, i+1))
	}
	return &lab{Hosts: sshdtest.Start(t, addresses...), t: t, program: programs.Path(t, "./cmd/loopwright")}
}

// template is a byon template of a range of the hosts.
func (l *lab) template(first, last int, more ...string) string {
	return fmt.Sprintf("{hosts: [{addresses: [%s-%s]}], ssh: {user: %s, port: %d, key_file: %q}, attempts: 1, %s}",
		l.Addresses[first], l.Addresses[last], l.User, l.Port, l.KeyFile, strings.Join(more, ", "))
}

// path is where the test sees a file under a host's home.
func (l *lab) path(host int, name string) string { return filepath.Join(l.Home(host), name) }

func (l *lab) has(host int, pattern string) bool {
	found, _ := filepath.Glob(l.path(host, pattern))
	return len(found) > 0
}

func (l *lab) read(host int, name string) string {
	content, _ := os.ReadFile(l.path(host, name))
	return string(content)
}

// shell returns what a script prints on a host.
func (l *lab) shell(host int, script string) string {
	l.t.Helper()
	target := l.Target(host)
	target.Directory = "."
	client, err := ssh.Dial(l.t.Context(), target)
	require.NoError(l.t, err)
	defer client.Close()
	var printed strings.Builder
	code, err := client.Run(l.t.Context(), ssh.Script{Inline: script}, func(line string) { printed.WriteString(line + "\n") })
	require.NoError(l.t, err)
	require.Zero(l.t, code, printed.String())
	return printed.String()
}

func (l *lab) runs(host int) bool {
	return strings.Contains(l.shell(host, "ps -A -ww -o args="), "./loopwright ")
}

func (l *lab) isClean(hosts ...int) {
	l.t.Helper()
	for _, host := range hosts {
		assert.NoDirExists(l.t, l.path(host, "loopwright"))
		assert.False(l.t, l.runs(host), "Loopwright still runs on host %d", host)
	}
}

// command is a run of loopwright cloud.
type command struct {
	t      *testing.T
	cmd    *exec.Cmd
	file   string
	exited chan struct{}
}

func (l *lab) launch(input string, arguments ...string) *command {
	l.t.Helper()
	c := &command{t: l.t, file: filepath.Join(l.t.TempDir(), "output"), exited: make(chan struct{})}
	output, err := os.Create(c.file)
	require.NoError(l.t, err)
	defer output.Close()
	c.cmd = exec.CommandContext(l.t.Context(), l.program, append([]string{"cloud"}, arguments...)...)
	c.cmd.Env, c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = append(os.Environ(), l.env...), strings.NewReader(input), output, output
	require.NoError(l.t, c.cmd.Start())
	go func() {
		_ = c.cmd.Wait() // the exit code is read from its state
		close(c.exited)
	}()
	l.t.Cleanup(func() {
		if <-c.exited; l.t.Failed() {
			l.t.Logf("%s:\n%s", arguments, c.output())
		}
	})
	return c
}

func (l *lab) run(arguments ...string) *command { return l.launch("", arguments...) }

func (c *command) output() string {
	output, _ := os.ReadFile(c.file)
	return string(output)
}

func (c *command) ended() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// until requires that the command is still running when a condition comes to hold.
func (c *command) until(what string, holds func() bool) *command {
	c.t.Helper()
	harness.Until(c.t, what, func() bool {
		require.False(c.t, c.ended(), "the command ended before %s", what)
		return holds()
	})
	return c
}

func (c *command) says(text string) *command {
	c.t.Helper()
	return c.until("it says "+text, func() bool { return strings.Contains(c.output(), text) })
}

func (c *command) signal(signal os.Signal) *command {
	c.t.Helper()
	require.NoError(c.t, c.cmd.Process.Signal(signal))
	harness.Until(c.t, "the command ends", c.ended)
	return c
}

func (c *command) exits(code int, saying ...string) string {
	c.t.Helper()
	harness.Until(c.t, "the command ends", c.ended)
	require.Equal(c.t, code, c.cmd.ProcessState.ExitCode())
	for _, text := range saying {
		assert.Contains(c.t, c.output(), text)
	}
	return c.output()
}

// application has a machine, on which one operation notes that it has begun and then waits for the file ~/open.
func application(cloud, template, operation string) string {
	return fmt.Sprintf(`
tosca_definitions_version: cloudify_dsl_1_3
imports: [cloudify/types/types.yaml]
node_templates:
  host: {type: cloudify.nodes.Compute, properties: {cloud: %s, template: %s}}
  app:
    type: cloudify.nodes.SoftwareComponent
    relationships: [{type: cloudify.relationships.contained_in, target: host}]
    interfaces:
      cloudify.interfaces.lifecycle:
        %s:
          implementation: script.script_runner.tasks.run
          inputs: {script: "echo begun >> ~/noted; until [ -e ~/open ]; do sleep 0.1; done"}
`, cloud, template, operation)
}
