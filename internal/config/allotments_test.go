package config_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
)

func TestControllersAndHoming(t *testing.T) {
	c, err := load(t, `
controllers:
  - {url: "https://*.example:8443/api", ca_file: ca.pem}
  - url: http://10.42.0.0/16:*
homing: {rule: pack, service: {url: "http://homing/rank"}}
`)
	require.NoError(t, err)
	assert.True(t, filepath.IsAbs(c.Controllers[0].CAFile))
	assert.Equal(t, homing.Pack, c.Homing.Rule)

	_, err = load(t, `
controllers: [{url: "http://me:hunter2@mux"}, {url: "http://mux", password: hunter2}, {url: "http://MUX:80/"}, {}]
homing: {rule: random, service: {}}
`)
	for _, problem := range []string{
		"controllers[0].url must not hold credentials", "controllers[1].password needs", "controllers[2].url allows the same as controllers[1]",
		"controllers[3].url must start", "homing.rule must be", "homing.service.url must be",
	} {
		assert.ErrorContains(t, err, problem)
	}
	assert.NotContains(t, err.Error(), "hunter2")
}
