package nodes_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint/script"
	"github.com/loopwright/loopwright/internal/nodes"
)

func decodeScript(t *testing.T, implementation, inputs string) (nodes.Script, nodes.Findings) {
	n := node(t, "cloudify.nodes.Root", `"port": 80`, `"create": {`+inputs+`}`)
	n.Implementations = map[string]string{"create": implementation}
	return nodes.DecodeScript(n, "create")
}

func TestScriptInputsBecomeItsEnvironment(t *testing.T) {
	s, findings := decodeScript(t, "scripts/a.sh", `"text": "it's $HOME", "port": 80, "on": true, "none": null, "map": {"a": ["<b>"]},
		"late": {"get_secret": "s"}, "sudo": "True", "both": 1, "process": {"env": {"both": 2}}`)
	assert.Zero(t, findings)
	assert.Equal(t, nodes.Script{Path: "scripts/a.sh", Sudo: true, Env: map[string]string{
		"text": "it's $HOME", "port": "80", "on": "true", "none": "null", "map": `{"a":["<b>"]}`, "both": "2",
	}}, s)
}

func TestScriptTasks(t *testing.T) {
	s, findings := decodeScript(t, script.Run, `"script": "echo hello"`)
	assert.Zero(t, findings)
	assert.Equal(t, nodes.Script{Inline: "echo hello", Env: map[string]string{}}, s)

	_, findings = decodeScript(t, script.Run, `"script": {"concat": ["echo ", {"get_secret": "s"}]}, "process": {"env": {"get_secret": "e"}}`)
	assert.Zero(t, findings, "what is not known yet is checked later")

	s, findings = decodeScript(t, script.FabricRunScript, `"script_path": "/opt/a", "use_sudo": true, "fabric_env": {"password": "p"}`)
	assert.Equal(t, nodes.Script{Path: "/opt/a", Sudo: true, Env: map[string]string{}}, s)
	assert.Empty(t, findings.Problems)
	assert.Regexp(t, "create.inputs.fabric_env is ignored", findings.Warnings)
}

func TestFabricCommandsRunApartAndStopAtAFailure(t *testing.T) {
	s, findings := decodeScript(t, script.FabricRunCommands, `"commands": ["x=1; echo \"it's $x\" # note", "echo \"[$x]\"", "false; exit 7", "echo never"]`)
	require.Zero(t, findings)
	shell := exec.CommandContext(t.Context(), "sh", "-c", s.Inline)
	shell.Env = []string{"SHELL=/bin/sh"}
	output, err := shell.Output()
	assert.EqualError(t, err, "exit status 7")
	assert.Equal(t, "it's 1\n[]\n", string(output))
}

func TestScriptProblems(t *testing.T) {
	for _, c := range []struct{ implementation, inputs, want string }{
		{"", ``, "create has no implementation"},
		{script.Run, ``, "either script or script_path"},
		{script.Run, `"script": "a", "script_path": "b"`, "either script or script_path"},
		{script.Run, `"script": ["a"]`, "create.inputs.script must be text"},
		{script.Run, `"script_path": "../a.sh"`, `create.inputs.script_path cannot hold ".."`},
		{script.Run, `"script": "` + strings.Repeat("x", 256<<10+1) + `"`, "limit of 256 KiB"},
		{script.FabricRunScript, `"script_path": "https://example.org/a"`, "cannot be a URL"},
		{script.FabricRunScript, ``, "script_path must be the path of a script"},
		{script.FabricRunCommands, `"commands": []`, "at least one command"},
		{script.FabricRunCommands, `"commands": "ls"`, "commands must be a list"},
		{"a.sh", `"script_path": "b.sh"`, "keep one"},
		{"a.sh", `"my-port": {"get_secret": "s"}`, "create.inputs.my-port cannot be an environment variable"},
		{"a.sh", `"process": {"env": {"1a": 1}}`, "create.inputs.process.env.1a cannot be"},
		{"a.sh", `"process": {"cwd": "/"}`, "process.cwd is not supported"},
		{"a.sh", `"a": "\u0000"`, "without a NUL"},
		{"a.sh", `"a": "` + strings.Repeat("x", 128<<10) + `"`, "limit of 128 KiB"},
		{"a.sh", `"sudo": "root"`, "sudo must be true or false"},
	} {
		_, findings := decodeScript(t, c.implementation, c.inputs)
		assert.ErrorContains(t, findings.Err(), c.want)
		assert.Len(t, findings.Problems, 1, c.want)
	}
}
