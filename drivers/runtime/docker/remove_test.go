package docker_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/tests/testbed"
)

func TestRemovalTakesAnonymousVolumesButNotTheImage(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	c.Image = "localhost/with-volume:1"
	h.engine.LoadImage(t, c.Image, testbed.Image{Script: idle, Volumes: []string{"/data"}})
	require.NoError(t, h.Start(h.ctx, c))
	volume := h.engine.Inspect(t, c.Name).Mounts[0].Name

	require.NoError(t, h.Remove(h.ctx, c.Owner))
	_, err := h.engine.Client.VolumeInspect(h.ctx, volume, client.VolumeInspectOptions{})
	assert.True(t, errdefs.IsNotFound(err), err)
	assert.True(t, h.hasImage(c.Image))
}

func TestTheImageGoesWithItsLastUser(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	first, second := h.scripted(idle), h.component()
	second.Image, first.RemoveImage, second.RemoveImage = first.Image, true, true
	require.NoError(t, h.Start(h.ctx, first))
	require.NoError(t, h.Start(h.ctx, second))

	require.NoError(t, h.Remove(h.ctx, first.Owner))
	assert.True(t, h.hasImage(first.Image))
	require.NoError(t, h.Remove(h.ctx, second.Owner))
	assert.False(t, h.hasImage(first.Image))
}

func TestAProgramGetsToShutDown(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c, dir := h.scripted("trap 'touch /out/closed; exit' TERM; touch /tmp/up; sleep 3600 & wait"), t.TempDir()
	c.Volumes = []runtime.Volume{{HostPath: dir, MountPath: "/out"}}
	c.Readiness = &runtime.Probe{Command: []string{"test", "-e", "/tmp/up"}}
	h.run(c)

	var removals errgroup.Group
	for range 3 {
		removals.Go(func() error { return h.Remove(h.ctx, c.Owner) })
	}
	require.NoError(t, removals.Wait())
	assert.Zero(t, h.count(c))
	assert.FileExists(t, filepath.Join(dir, "closed"))
}

func TestAnotherInstallationsContainerStays(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.component()
	require.NoError(t, h.Start(h.ctx, c))
	other := c.Owner
	other.Installation = strings.Repeat("e", 32)
	require.NoError(t, h.Remove(h.ctx, other))
	assert.Equal(t, 1, h.count(c))
}
