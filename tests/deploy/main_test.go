// Package deploy_test checks the Compose file, the image, the Helm chart and the release configuration.
package deploy_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	code := testbed.Main(m)
	programs.Remove()
	os.Exit(code)
}

// shell runs programs in a folder, with variables on top of the test's own.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// command outlasts the test's context, so that clean-ups can use it.
func (s shell) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(s.t.Context()), program, args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	return cmd
}

// try returns standard output. Its error holds both outputs.
func (s shell) try(program string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := s.command(program, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &complaints)
	}
	return strings.TrimSpace(string(out)), err
}

func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	out, err := s.try(program, args...)
	require.NoError(s.t, err)
	return out
}

// start runs a server until the test ends.
func (s shell) start(program string, args ...string) {
	var log bytes.Buffer
	cmd := s.command(program, args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	require.NoError(s.t, cmd.Start())
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
		if s.t.Failed() {
			s.t.Logf("the end of the log of %s:\n%s", program, log.Bytes()[max(0, log.Len()-4096):])
		}
	})
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
