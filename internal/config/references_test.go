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

func TestReferences(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"saved": "\ufeffhunter2 ${env:WHO} \r\n  ", "blank": "\n", "wide": "\xff\xfeh\x00i\x00\n\x00", "binary": "hunter2\xff", "huge": strings.Repeat("hunter2", 1<<18),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	t.Setenv("WHO", "null")
	t.Setenv("WAIT", "3s")
	t.Setenv("WORD", "hunter2")
	parse := func(settings string) (config.Config, error) {
		return config.Parse(filepath.Join(folder, "site.yaml"), []byte("inventory:\n  url: http://inventory\n  username: ${env:WHO}\n  "+settings))
	}
	for written, want := range map[string]string{
		"${file:saved}": "hunter2 ${env:WHO}", "${file:wide}": "hi", "a${env:WHO}b${env:WAIT}": "anullb3s", "$${env:WHO}": "${env:WHO}", "${x}$${y}$": "${x}$${y}$",
	} {
		c, err := parse("password: " + written + "\n  timeout: ${env:WAIT}\n  headers:\n    Key: " + written)
		require.NoError(t, err, written)
		assert.Equal(t, config.Endpoint{
			URL: "http://inventory", Username: "null", Password: want, Headers: map[string]string{"Key": want}, Connection: config.Connection{Timeout: 3 * time.Second},
		}, *c.Inventory)
	}
	for settings, want := range map[string]string{
		"password: hunter2${env:UNSET_HERE}": "inventory.password needs the environment variable UNSET_HERE",
		"password: ${env:hunter2":            "inventory.password has a ${env: with no name and closing brace",
		"password: ${file:absent}":           "inventory.password needs a file that cannot be used",
		"password: ${file:binary}":           "save the file as UTF-8",
		"password: ${file:blank}":            "is empty",
		"password: ${file:huge}":             "over the limit of 1 MiB",
		"timeout: ${env:WORD}":               "inventory.timeout must be a time",
		"cert_file: client.pem":              "inventory.cert_file and key_file must be given together",
	} {
		_, err := parse(settings)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
