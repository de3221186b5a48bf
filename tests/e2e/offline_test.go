package e2e_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/corpustest"
)

// desk is a folder in which the offline commands run. It is also their home and temporary folder.
type desk struct {
	t   *testing.T
	dir string
}

type outcome struct {
	status         int
	stdout, stderr string
}

func newDesk(t *testing.T, files map[string]string) desk {
	d := desk{t, t.TempDir()}
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o600))
	}
	t.Cleanup(func() {
		left, err := os.ReadDir(d.dir)
		require.NoError(t, err)
		assert.Len(t, left, len(files), "offline commands create nothing")
	})
	return d
}

func (d desk) run(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(d.t.Context(), programs.Path(d.t, "./cmd/loopwright"), args...)
	cmd.Dir, cmd.Env = d.dir, []string{"HOME=" + d.dir, "TMPDIR=" + d.dir}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	require.NotNil(d.t, cmd.ProcessState, err)
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func TestOfflineValidate(t *testing.T) {
	d := newDesk(t, map[string]string{
		"good.yaml":   blueprint,
		"bad.yaml":    strings.Replace(blueprint, `"9091:0"`, `http, "9091:0"`, 1) + "workflows: {a: b}\n",
		"inputs.yaml": "imaeg: x\n",
		"site.yaml":   "",
	})
	assert.Equal(t, outcome{0, "good.yaml is valid\n<stdin> is valid\n", ""}, d.run(blueprint, "validate", "good.yaml", "-"))

	several := d.run("", "validate", "bad.yaml", "missing.yaml", "good.yaml")
	assert.Equal(t, 1, several.status)
	assert.Equal(t, "good.yaml is valid\n", several.stdout)
	assert.Regexp(t, `^bad.yaml:\d+:1: warning: .*\nbad.yaml:\d+:34: node tca: ports\[0\] must be .*\nloopwright: open missing.yaml: .*\n$`, several.stderr)

	for args, want := range map[string]string{
		"good.yaml --inputs inputs.yaml": `inputs.yaml:1:1: input "imaeg" is not declared by the blueprint (did you mean "image"?)`,
		"good.yaml --config site.yaml":   "nothing here can run image test/tca:1",
		"/dev/zero":                      "/dev/zero:1:1: the file is larger than the limit of 2 MiB",
	} {
		got := d.run("", strings.Fields("validate "+args)...)
		assert.Equal(t, 1, got.status, args)
		assert.Contains(t, got.stderr, want)
	}
	for args, want := range map[string]string{"- --inputs -": "only once", "": "name a blueprint file"} {
		got := d.run("", strings.Fields("validate "+args)...)
		assert.Equal(t, 2, got.status, args)
		assert.Contains(t, got.stderr, want)
	}
}

func TestOfflinePlan(t *testing.T) {
	d := newDesk(t, map[string]string{
		"tca.yaml": blueprint,
		"site.yaml": `
kubernetes: {kubeconfig: never-read, namespace: dcae}
config_binding: {components_use_tls: true, advertise: 192.0.2.1}
process: {images: {"local/*": {command: [/bin/sh]}}}`,
	})
	shown := d.run("name: tca", "plan", "tca.yaml", "--inputs", "-", "--config", "site.yaml")
	require.Zero(t, shown.status, shown.stderr)
	assert.Regexp(t, `(?s)1\. policy .*2\. tca .*Component tca of node tca.*me: tca.*kind: ConfigMap.*kind: Deployment.*namespace: dcae`, shown.stdout)
	assert.Equal(t, shown, d.run(`{"name": "tca"}`, "plan", "tca.yaml", "--inputs", "-", "--config", "site.yaml"))
	assert.Contains(t, d.run("image: local/tca", "plan", "tca.yaml", "--inputs", "-", "--config", "site.yaml").stdout, "Runs on process:")
	assert.Equal(t, outcome{1, "", "<stdin>:1:1: input \"replicas\" must be an integer, not text\n"},
		d.run("replicas: few", "plan", "tca.yaml", "--inputs", "-", "--output", "json"))
}

type plannedNode struct {
	Name, Type      string
	DependsOn       []string `json:"depends_on"`
	Properties      map[string]any
	OperationInputs map[string]any `json:"operation_inputs"`
}

func TestOfflinePlansOfRealBlueprints(t *testing.T) {
	corpus := corpustest.Blueprints(t)
	files, err := filepath.Glob(filepath.Join(corpus, "*.yaml"))
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, ".inputs.yaml") })
	require.Len(t, files, 119)
	var accepted []string
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		expected, err := os.ReadFile(filepath.Join(corpus, "expected", name+".json"))
		if err != nil {
			t.Run(name, func(t *testing.T) { assertPlansOrSaysWhy(t, file) })
			continue
		}
		accepted = append(accepted, file)
		t.Run(name, func(t *testing.T) { assertPlansAsCloudify(t, file, expected) })
	}
	require.Len(t, accepted, 108)
	validated := newDesk(t, nil).run("", append([]string{"validate"}, accepted...)...)
	assert.Zero(t, validated.status, validated.stderr)
}

func assertPlansAsCloudify(t *testing.T, file string, expected []byte) {
	var want struct {
		Inputs json.RawMessage
		Nodes  map[string]plannedNode
	}
	require.NoError(t, json.Unmarshal(expected, &want))
	shown := newDesk(t, nil).run(string(want.Inputs), "plan", file, "--inputs", "-", "--output", "json")
	require.Zero(t, shown.status, shown.stderr)
	var got struct{ Nodes []plannedNode }
	require.NoError(t, json.Unmarshal([]byte(shown.stdout), &got))

	require.Len(t, got.Nodes, len(want.Nodes))
	var before []string
	for _, node := range got.Nodes {
		wanted := want.Nodes[node.Name]
		assert.Equal(t, wanted.Type, node.Type)
		assert.Equal(t, wanted.DependsOn, node.DependsOn)
		assert.Equal(t, wanted.OperationInputs, node.OperationInputs)
		assert.Subset(t, node.Properties, wanted.Properties)
		assert.Subset(t, before, node.DependsOn)
		before = append(before, node.Name)
	}
}

func assertPlansOrSaysWhy(t *testing.T, file string) {
	shown := newDesk(t, nil).run("", "plan", file, "--output", "json")
	if shown.status == 0 {
		assert.True(t, json.Valid([]byte(shown.stdout)))
		return
	}
	assert.Equal(t, 1, shown.status)
	assert.Regexp(t, `^(.+\.yaml:\d+:\d+: .+\n)+$`, shown.stderr)
	assert.Regexp(t, `is required|to imports|did you mean|has one`, shown.stderr)
}
