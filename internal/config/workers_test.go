package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
)

func TestPoolsFollowLocationsAndClouds(t *testing.T) {
	got, err := config.Parse("site.yaml", []byte(`
kubernetes: {locations: {edge: {}}}
docker: {hosts: {a: {address: "unix:///a", locations: [farm, other]}, b: {address: "unix:///b", locations: [central]}}}
clouds: {own: {driver: local, own_pools: true, templates: {t: {}}}, common: {driver: local, templates: {t: {}}}}
workers: {pools: {runtime: {concurrency: 7, rate: 3}, "runtime:edge": {rate: 0.5}}}`))
	require.NoError(t, err)
	assert.Equal(t, []string{"machines", "machines:own", "policy", "runtime", "runtime:edge", "runtime:farm", "services", "ssh", "ssh:own", "workflows"}, got.Pools())
	assert.Equal(t, config.Pool{Concurrency: 7, Rate: 0.5}, got.Workers.Limits("runtime:edge"))
	assert.Equal(t, config.Pool{Concurrency: 100, Rate: 50}, got.Workers.Limits("machines:own"))

	for text, problem := range map[string]string{
		"workers: {pools: {shh: {rate: 1}}}":         "workers.pools.shh must be one of the pools: machines,",
		"workers: {pools: {ssh: {rate: .nan}}}":      "workers.pools.ssh.rate must be from",
		"workers: {pools: {ssh: {concurrency: -1}}}": "workers.pools.ssh.concurrency must be from",
		"workers: {max_pending_operations: 0}":       "workers.max_pending_operations must be 1 or more",
		"kubernetes: {locations: {'a,b': {}}}":       "must have no comma",
	} {
		_, err := config.Parse("site.yaml", []byte(text))
		assert.ErrorContains(t, err, problem)
	}
}
