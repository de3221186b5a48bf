package growth

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
)

func TestAControllerIsNotGivenItsOwnHost(t *testing.T) {
	settings, err := config.Parse("site.yaml", []byte(`
clouds:
  alone:
    driver: byon
    templates: {only: {ssh: &login {user: u, password: p}, hosts: [{addresses: [192.0.2.2]}]}}
  lab:
    driver: byon
    templates:
      manager: {ssh: *login, hosts: [{addresses: ["192.0.2.2:22"]}]}
      range: {ssh: *login, hosts: [{addresses: [192.0.2.1-192.0.2.3, 198.51.100.0/24, "${later}"]}]}
      other-port: {ssh: *login, hosts: [{addresses: [192.0.2.2], port: 2222}]}
`))
	require.NoError(t, err)
	kept := withoutHost(settings.Clouds, "192.0.2.2:22")
	require.Len(t, kept, 1)
	templates := kept["lab"].Templates
	require.Len(t, templates, 2)
	assert.Equal(t, []string{"192.0.2.1:22", "192.0.2.3:22", "198.51.100.0/24", "${later}"}, templates["range"].Hosts[0].Addresses)
	assert.Equal(t, []string{"192.0.2.2"}, templates["other-port"].Hosts[0].Addresses)
	assert.Equal(t, "192.0.2.1-192.0.2.3", settings.Clouds["lab"].Templates["range"].Hosts[0].Addresses[0], "the original is as it was")
}

func TestPlatformsAreComparedByGosNames(t *testing.T) {
	require.NoError(t, checkPlatform("Welcome! Linux x86_64", "linux", "amd64"))
	require.NoError(t, checkPlatform("Linux aarch64", "linux", "arm64"))
	require.ErrorContains(t, checkPlatform("Linux aarch64", "darwin", "arm64"), "the machine is linux/arm64, and this program is built for darwin/arm64")
	require.ErrorContains(t, checkPlatform("", "linux", "amd64"), "unknown/unknown")
}
