package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
)

const sample = `policy:
  engine: {api: legacy, url: "http://127.0.0.1:8081/pdp/api", username: dcae, password: 0123}
consul: {address: "127.0.0.1:8500"} # the local agent
process:
  images:
    "example.org/sensor:*":
      command:
        - /usr/bin/python3
        - sensor.py
operations:
  start_grace: 10s
`

func load(t *testing.T, content string) (config.Config, error) {
	path := filepath.Join(t.TempDir(), "site.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return config.Load(path)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := config.Default()
	want.Policy.Engine = &config.Engine{API: "legacy", Endpoint: config.Endpoint{URL: "http://127.0.0.1:8081/pdp/api", Username: "dcae", Password: "0123"}}
	want.Consul = &config.Consul{Address: "127.0.0.1:8500"}
	want.Process.Images = map[string]config.Program{"example.org/sensor:*": {Command: []string{"/usr/bin/python3", "sensor.py"}}}
	want.Operations.StartGrace = 10 * time.Second
	for name, content := range map[string]string{
		"plain":           sample,
		"Windows":         "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"no-break spaces": strings.ReplaceAll(sample, " ", "\u00a0"),
		"document marks":  "---\n" + sample + "---\n",
	} {
		got, err := load(t, content)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestNoBreakSpacesInsideQuotesStay(t *testing.T) {
	got, err := load(t, "consul:\u00a0{address: a, token: \"x:\u00a0y\"}")
	require.NoError(t, err)
	assert.Equal(t, "x:\u00a0y", got.Consul.Token)
}

func TestBlankFileIsTheDefault(t *testing.T) {
	for _, content := range []string{"", "# nothing\n", "---\n", "operations:\n"} {
		got, err := load(t, content)
		require.NoError(t, err)
		assert.Equal(t, config.Default(), got)
	}
}

func TestExampleLoads(t *testing.T) {
	got, err := config.Load("../../examples/loopwright.yaml")
	require.NoError(t, err)
	assert.NotEmpty(t, got.Process.Images)
}

func TestRelativePathsCountFromTheFile(t *testing.T) {
	got, err := load(t, "kubernetes: {kubeconfig: kube/config}\nprocess: {images: {a: {command: [./run, ./argument]}, b: {command: [python3]}}}")
	require.NoError(t, err)
	folder := filepath.Dir(filepath.Dir(got.Kubernetes.Kubeconfig))
	assert.FileExists(t, filepath.Join(folder, "site.yaml"))
	assert.Equal(t, []string{filepath.Join(folder, "run"), "./argument"}, got.Process.Images["a"].Command)
	assert.Equal(t, []string{"python3"}, got.Process.Images["b"].Command)
}

func TestEveryProblemIsNamedAndNoValueQuoted(t *testing.T) {
	for content, want := range map[string][]string{
		"consol: {}\noperations:\n  max_wait: 30\n  attempts: hunter2\nkubernetes:\napi: {allowed_hosts: hunter2}": {
			"site.yaml:1:1: unknown key consol; the keys here are api, auth, clouds, config_binding, consul,",
			"site.yaml:3:13: operations.max_wait must be a time with its unit",
			"operations.attempts must be a whole number", "kubernetes is empty", "api.allowed_hosts must be a list",
		},
		"policy: {engine: {api: new, url: 'http://me:hunter2@pdp'}}\ninventory: {url: inventory}\nconsul: {}\nprocess: {images: {a: {}}}": {
			"policy.engine.api must be legacy or decision", "policy.engine.url must not hold credentials",
			"inventory.url must be a URL", "consul.address must be given", "process.images.a.command must list",
		},
		"config_binding: {advertise: 0.0.0.0, key_file: k}\noperations: {attempts: 0}": {"advertise must be the IP address", "given together", "attempts must be 1 or more"},
		"consul: {address: a}\nconsul: {address: b}":                                   {"site.yaml:2:1", "consul"},
		"api: {}\n---\nconsul: {address: a}":                                           {"a second document starts here"},
		"api:\n\tpublic_url: x":                                                        {"site.yaml:2:1"},
		"typo: 1\nconsul: {}\nkubernetes: {namespace: Bad NS}":                         {"unknown key typo", "consul.address must be given", "kubernetes.namespace must"},
		"- a":                        {"the configuration must be a map"},
		"&a {<<: *a}":                {"site.yaml:1:"},
		strings.Repeat("#", 1<<20+1): {"limit of 1 MiB"},
	} {
		_, err := load(t, content)
		for _, problem := range want {
			require.ErrorContains(t, err, problem)
		}
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
