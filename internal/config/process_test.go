package config_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScriptsAreCommandsLikeTheProgram(t *testing.T) {
	got, err := load(t, "process: {images: {a: {command: [./run], scripts: {/opt/a.sh: [./reload, ./now], echo: [echo]}}}}")
	require.NoError(t, err)
	program := got.Process.Images["a"]
	reload := filepath.Join(filepath.Dir(program.Command[0]), "reload")
	assert.Equal(t, map[string][]string{"/opt/a.sh": {reload, "./now"}, "echo": {"echo"}}, program.Scripts)

	_, err = load(t, "process: {images: {a: {command: [run], scripts: {/opt/a.sh: []}}}}")
	assert.ErrorContains(t, err, "process.images.a.scripts./opt/a.sh must list a program")
}
