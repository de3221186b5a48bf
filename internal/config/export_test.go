package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
)

func TestAnExportReadsBackAsTheSameConfiguration(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("EXPORTED", "a$${env:HOME} ${file:x}\n# 'no': \"0x1F\"")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "lab.properties"), []byte("user=ops\n"), 0o600))
	original, err := config.Parse(filepath.Join(dir, "site.yaml"), []byte(`
consul: {address: "127.0.0.1:8500", token: "${env:EXPORTED}", ca_file: ca.pem}
kubernetes: {}
operations: {max_wait: 0s, attempts: 3}
workers: {pools: {ssh: {rate: 0.5}}}
process: {images: {"x:*": {command: [sleep, "10", "", "no", "null"]}}}
clouds:
  lab:
    driver: byon
    properties_file: lab.properties
    templates:
      small:
        hosts: [{addresses: [192.0.2.1], port: 2222}]
        ssh: {user: "${user}", key_file: lab.pem}
        env: {LITERAL: "${EXPORTED}", LATER: "${$}${from_the_secret_store}"}
        clean_paths: ["$${x}"]
        install: [{inline: "  echo ${HOME} $${env:X}\n\n", sudo: false}]
`))
	require.NoError(t, err)

	var moved []string
	exported, err := original.Export(func(path string) (string, error) {
		moved = append(moved, filepath.Base(path))
		return path, nil
	})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"ca.pem", "lab.pem"}, moved)

	t.Setenv("EXPORTED", "something else")
	copied, err := config.Parse(filepath.Join(t.TempDir(), "copy.yaml"), exported)
	require.NoError(t, err, string(exported))
	lab := original.Clouds["lab"]
	lab.PropertiesFile = ""
	original.Clouds["lab"] = lab
	require.Equal(t, original, copied)

	_, err = original.Export(func(string) (string, error) { return "", errors.New("unreadable") })
	require.EqualError(t, err, "consul.ca_file: unreadable")
}
