package config_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPostgresServers(t *testing.T) {
	c, err := load(t, `postgres: {servers: {db.example: {password: 0123, ca_file: ca.pem}, "old:6432": {cloudify_key: a2V5, cloudify_salts: {a: 0012}}}}`)
	require.NoError(t, err)
	assert.True(t, filepath.IsAbs(c.Postgres.Servers["db.example"].CAFile))
	assert.Equal(t, "0012", c.Postgres.Servers["old:6432"].CloudifySalts["a"])

	_, err = load(t, `postgres:
  servers:
    a: {address: "postgres://me:hunter2@a", reader: "b:0", sslmode: allow}
    "a:5432": {cloudify_key: "hunter2!", sslmode: disable, ca_file: ca.pem}
    b/c: {password: hunter2, cloudify_salts: {a: b}}
`)
	for _, problem := range []string{
		"a.address must be", "a.reader must be", "a.sslmode must be", "a needs a password", "a:5432 is the same server as postgres.servers.a",
		"a:5432.cloudify_key must be", "a:5432.ca_file is only used", "b/c: the name must be", "b/c.cloudify_salts needs",
	} {
		assert.ErrorContains(t, err, "postgres.servers."+problem)
	}
	assert.NotContains(t, err.Error(), "hunter2")
}
