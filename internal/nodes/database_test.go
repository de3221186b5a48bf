package nodes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/nodes"
)

func TestDatabaseProperties(t *testing.T) {
	db, findings := nodes.DecodeDatabase(node(t, nodes.DatabaseType, `"name": "shop", "writerfqdn": "db:6432", "use_existing": "True"`, ""))
	assert.NoError(t, findings.Err())
	assert.Equal(t, nodes.Database{Name: "shop", Writer: pgaas.Address{Host: "db", Port: 6432}, UseExisting: true}, db)

	_, findings = nodes.DecodeDatabase(node(t, nodes.DatabaseType, `"name": {"get_secret": "a"}, "writerfqdn": {"get_secret": "b"}`, ""))
	assert.NoError(t, findings.Err(), "what is not known yet is checked later")

	_, findings = nodes.DecodeDatabase(node(t, nodes.DatabaseType, `"name": "shop-1", "writerfqdn": ""`, ""))
	assert.Regexp(t, "^name must be a letter.*; it needs a writerfqdn", findings.Err())
}

func TestDatabaseClusterProperties(t *testing.T) {
	cluster, findings := nodes.DecodeDatabaseCluster(node(t, nodes.DatabaseClusterType, `"writerfqdn": "db", "use_existing": true, "initialpassword": "x"`, ""))
	assert.NoError(t, findings.Err())
	assert.Equal(t, nodes.DatabaseCluster{Writer: pgaas.Address{Host: "db", Port: 5432}}, cluster)

	_, findings = nodes.DecodeDatabaseCluster(node(t, nodes.DatabaseClusterType, `"writerfqdn": "", "readerfqdn": "a b", "port": 6432`, ""))
	assert.Regexp(t, "^writerfqdn must not be empty; readerfqdn must be a host.*; it needs exactly one relationship", findings.Err())
	assert.Equal(t, []string{"port has no effect: write writerfqdn as host:port"}, findings.Warnings)
}
