package preview_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/corpustest"
	"github.com/loopwright/loopwright/internal/preview"
)

const withSecretInputs = `tosca_definitions_version: cloudify_dsl_1_3
imports: [plugin:k8splugin]
inputs:
  password: {type: string, default: hunter2, constraints: [{min_length: 7}]}
  blank_password: {default: ""}
  db_secret: {default: stored}
  settings: {default: {user: me, token: hunter2, secrets: [4711, true]}}
node_templates:
  web:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: web
      image: example.org/web:1
      application_config:
        url: {concat: ["db://me:", {get_input: password}, "@host"]}
        blank: {get_input: blank_password}
        named: {get_secret: {get_input: db_secret}}
        settings: {get_input: settings}
`

func TestSecretInputsAreMasked(t *testing.T) {
	site := plainCluster(t, false)
	for _, inputs := range []string{"", `{password: hunter2, settings: '{"user": "me", "token": "hunter2", "secrets": [4711, true]}'}`} {
		shown := planOf(t, site, withSecretInputs, inputs)
		require.Empty(t, shown.Problems)
		assert.JSONEq(t, `{"url": "db://me:********@host", "blank": "", "named": "********",
			"settings": {"user": "me", "token": "********", "secrets": ["********", true]}}`, string(shown.Nodes[0].Components[0].Configuration))
		assert.Equal(t, []string{"stored"}, shown.Secrets)
		whole, err := json.Marshal(shown)
		require.NoError(t, err)
		assert.NotContains(t, string(whole), "hunter2")
	}
	assert.False(t, planOf(t, site, withSecretInputs, "password: short").Valid, "constraints still hold")

	for _, misuse := range []string{"      location_id: {get_input: password}\n", "    instances: {deploy: {get_input: [settings, secrets, 0]}}\n"} {
		assert.ErrorContains(t, planOf(t, site, withSecretInputs+misuse, "").Problems, "secrets.input_pattern")
	}
}

func TestSecretInputsRefuseNoRealBlueprint(t *testing.T) {
	corpus := corpustest.Blueprints(t)
	results, err := filepath.Glob(filepath.Join(corpus, "expected", "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, results)
	site, careless := plainCluster(t, true), plainCluster(t, true)
	careless.Secrecy.InputPattern = "^$"
	for _, path := range results {
		var given struct{ Inputs map[string]any }
		result, err := os.ReadFile(path)
		require.NoError(t, err)
		decoder := json.NewDecoder(bytes.NewReader(result))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&given))
		for name, value := range given.Inputs {
			if value == "" && site.Secrecy.InputRule()(name) {
				given.Inputs[name] = "hunter2"
			}
		}
		file := strings.TrimSuffix(filepath.Base(path), ".json") + ".yaml"
		content, err := os.ReadFile(filepath.Join(corpus, file))
		require.NoError(t, err)
		request := preview.Request{Source: blueprint.Source{File: file, Content: content}, Inputs: &blueprint.Inputs{Values: given.Inputs}}

		got, err := site.Validate(t.Context(), request)
		require.NoError(t, err)
		want, err := careless.Validate(t.Context(), request)
		require.NoError(t, err)
		assert.Equal(t, want.Problems, got.Problems, file)
	}
}
