package machines_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
)

func command(t *testing.T, arguments ...string) (output string, exitCode int) {
	run := exec.CommandContext(t.Context(), loopwright(t), arguments...)
	run.Dir = harness.Root()
	printed, err := run.CombinedOutput()
	require.NotNil(t, run.ProcessState, err)
	return string(printed), run.ProcessState.ExitCode()
}

func TestCloudValidate(t *testing.T) {
	t.Parallel()
	l, account, upload := newLab(t, 1), ec2test.Start(t), board{t, t.TempDir()}
	upload.put("there.sh", "true")
	uploading := fmt.Sprintf("upload: %q", upload.dir)
	byPassword := func(password string) string {
		return fmt.Sprintf("ssh: {user: %s, port: %d, password: %q}", l.User, l.Port, password)
	}
	for name, c := range map[string]struct{ cloud, problem string }{
		"by key":               {cloud: l.byon(l.byKey(), uploading, "install: [{path: there.sh}]")},
		"by password":          {cloud: l.byon(byPassword(l.Password))},
		"local":                {cloud: localCloud(upload)},
		"ec2":                  {cloud: ec2Cloud(account, l.byKey(), "hardware: "+ec2test.Hardware)},
		"wrong password":       {l.byon(byPassword("planted-password")), "hosts[0]"},
		"missing script":       {l.byon(l.byKey(), uploading, "verify: [{path: absent.sh}]"), "absent.sh is not in the upload folder"},
		"missing clean script": {l.byon(l.byKey(), uploading, "clean_script: {path: absent.sh}"), "absent.sh is not in the upload folder"},
		"undefined variable":   {l.byon(l.byKey(), `env: {A: "${nobody_set_this}"}`), "env.A needs ${nobody_set_this}"},
		"wrong hardware":       {ec2Cloud(account, l.byKey(), "hardware: t3.enormous"), "t3.enormous"},
		"wrong key pair":       {ec2Cloud(account, l.byKey(), "key_pair: absent, hardware: "+ec2test.Hardware), "absent"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := board{t, t.TempDir()}
			folder.put("site.yaml", "clouds: {lab: "+c.cloud+"}")
			output, code := command(t, "cloud", "validate", "--config", filepath.Join(folder.dir, "site.yaml"), "--data-dir", filepath.Join(folder.dir, "data"))
			if c.problem == "" {
				assert.Equal(t, "clouds.lab.templates.small: ok\n", output)
				assert.Zero(t, code)
			} else {
				assert.Contains(t, output, c.problem)
				assert.Equal(t, 1, code, output)
			}
			assert.NotContains(t, output, "planted")
			assert.Equal(t, []string{"site.yaml"}, folder.names())
		})
	}
	assert.Empty(t, account.Objects())
	assert.Empty(t, l.board(0).names())
}

func TestExampleIsValidatedAndPlanned(t *testing.T) {
	t.Parallel()
	const blueprint = "examples/machines/blueprint.yaml"
	for _, flags := range [][]string{nil, {"--config", "examples/machines/site.yaml"}} {
		output, code := command(t, append([]string{"validate", blueprint}, flags...)...)
		assert.Zero(t, code, output)
		output, code = command(t, append([]string{"plan", blueprint}, flags...)...)
		assert.Zero(t, code, output)
		assert.Contains(t, output, "Provision machine host #0")
		assert.Contains(t, output, "Start greeter #0")
	}
	other := board{t, t.TempDir()}
	other.put("site.yaml", "clouds: {there: {driver: local, templates: {small: {}}}}")
	output, code := command(t, "validate", blueprint, "--config", filepath.Join(other.dir, "site.yaml"))
	assert.Equal(t, 1, code)
	assert.Contains(t, output, "there is no cloud here: the configuration has there")
}

func TestDemoRunsAgainHoweverItEnded(t *testing.T) {
	t.Parallel()
	s := &site{t: t, name: "here", Server: harness.New(t, loopwright(t), harness.Options{})}
	requireNothingLeft := func() {
		require.Empty(t, s.localMachines())
		require.Empty(t, s.Processes())
	}
	s.Launch("demo", "machines")
	harness.Until(t, "a machine runs", func() bool { return len(s.localMachines()) > 0 })
	s.Stop()
	requireNothingLeft()

	s.Launch("demo", "machines")
	harness.Until(t, "the demo waits for Ctrl-C", func() bool { return strings.Contains(s.Output(), "Press Ctrl-C") })
	assert.Len(t, s.localMachines(), 1)
	s.Kill()

	before := len(s.Output())
	s.Launch("demo", "machines", "--exit")
	assert.Zero(t, s.Wait())
	for _, shown := range []string{"not ready within the timeout of 8s", "is released", "hello from 127.0.0.1"} {
		assert.Contains(t, s.Output()[before:], shown)
	}
	requireNothingLeft()
}
