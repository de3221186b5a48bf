// Package temporal_test runs the real binary against a separate Temporal server, and reaches the embedded one from outside.
package temporal_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

var programs harness.Programs

func TestMain(m *testing.M) {
	defer programs.Remove()
	m.Run()
}

func loopwright(t *testing.T) string { return programs.Path(t, "./cmd/loopwright") }

// blueprint needs no runtime.
const blueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:dcaepolicyplugin?version=2.4.0"]
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: ""}}
`

// run returns all that a command prints, and its exit code.
func run(t *testing.T, arguments ...string) (string, int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), loopwright(t), arguments...)
	output, err := command.CombinedOutput()
	require.NotNil(t, command.ProcessState, err)
	return string(output), command.ProcessState.ExitCode()
}

func awaitOutput(t *testing.T, s *harness.Server, text string) {
	t.Helper()
	harness.Until(t, "the server prints "+text, func() bool { return strings.Contains(s.Output(), text) })
}

// refused requires that a process ends by itself, and says why.
func refused(t *testing.T, s *harness.Server, cause string) {
	t.Helper()
	require.Equal(t, 1, s.Wait())
	require.Contains(t, s.Output(), cause)
}
