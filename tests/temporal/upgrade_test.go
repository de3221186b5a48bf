package temporal_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/workflows"
)

func TestReplayFindsALiveWorkflowThatThisBuildCannotGoOnWith(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, loopwright(t), harness.Options{})
	s.Succeeds(s.Install("tca", s.RegisterType(blueprint), nil))
	await := func(text string, flags ...string) (output string, code int) {
		harness.Until(t, "replay prints "+text, func() bool {
			output, code = run(t, append([]string{"replay", "--address", s.Temporal}, flags...)...)
			return strings.Contains(output, text)
		})
		return output, code
	}
	_, code := await("nothing to check: no Loopwright workflow is running")
	assert.Zero(t, code)
	_, code = await("replayed, 0 failed", "--all")
	assert.Zero(t, code)
	_, code = await("nothing was checked", "--query", "DeploymentId = 'none'")
	assert.Equal(t, 1, code)

	// Another build's catch-up begins with a timer.
	temporal := s.DialTemporal()
	older := worker.New(temporal, "older", worker.Options{})
	older.RegisterWorkflowWithOptions(func(ctx workflow.Context) error { return workflow.Sleep(ctx, time.Hour) },
		workflow.RegisterOptions{Name: workflows.PolicyCatchUp})
	require.NoError(t, older.Start())
	defer older.Stop()
	_, err := temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: "shop"}, "billing")
	require.NoError(t, err)
	await("skipped 1 of type billing, which is not Loopwright's")
	_, err = temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: "from-before", TaskQueue: "older"}, workflows.PolicyCatchUp)
	require.NoError(t, err)
	output, code := await("1 failed")
	assert.Regexp(t, `^FAIL from-before \(run [-0-9a-f]+\): .*TMPRL1100.*\nskipped`, output)
	assert.Equal(t, 1, code)
}

func TestReplayOfAFolder(t *testing.T) {
	t.Parallel()
	output, code := run(t, "replay", filepath.Join(harness.Root(), "tests", "replay", "histories"))
	assert.Regexp(t, `^[1-9]\d* replayed, 0 failed\n$`, output)
	assert.Zero(t, code)
	output, code = run(t, "replay", t.TempDir())
	assert.Contains(t, output, "holds no .json history")
	assert.Equal(t, 1, code)
}

func TestVersion(t *testing.T) {
	t.Parallel()
	migrations, err := filepath.Glob(filepath.Join(harness.Root(), "internal", "database", "migrations", "*.sql"))
	require.NoError(t, err)
	output, _ := run(t, "version", "--output", "json")
	var facts struct {
		Version, Go string
		Embedded    bool `json:"embedded_temporal"`
		Schema      int  `json:"schema_version"`
	}
	require.NoError(t, json.Unmarshal([]byte(output), &facts), output)
	assert.Equal(t, runtime.Version(), facts.Go)
	assert.True(t, facts.Embedded)
	assert.GreaterOrEqual(t, facts.Schema, len(migrations))
	output, _ = run(t, "version")
	assert.Contains(t, output, "loopwright "+facts.Version+"\n")
}

func TestTheNoembeddedTagLeavesTheServerOut(t *testing.T) {
	t.Parallel()
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-tags", "noembedded", "./cmd/loopwright")
	list.Dir = harness.Root()
	packages, err := list.Output()
	require.NoError(t, err)
	assert.Contains(t, string(packages), "go.temporal.io/sdk/client")
	assert.NotContains(t, string(packages), "go.temporal.io/server")
	assert.NotContains(t, string(packages), "github.com/temporalio/ui-server")
}
