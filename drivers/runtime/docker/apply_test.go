package docker_test

import (
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/tests/testbed"
)

// idler ends at once when it is stopped.
const idler = "trap 'exit 0' TERM; sleep 600 & wait"

// runs returns the ids of the owner's containers.
func (h host) runs(t *testing.T, owner runtime.Owner) (ids []string) {
	listed, err := h.engine.Client.ContainerList(t.Context(), client.ContainerListOptions{
		All: true, Filters: client.Filters{}.Add("label", "loopwright/owner="+owner.ID),
	})
	require.NoError(t, err)
	for _, found := range listed.Items {
		ids = append(ids, found.ID)
	}
	return ids
}

func TestWhatIsDoneByHandIsFoundAndRepaired(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.scripted(idler)
	c.Limits = map[string]string{"memory": "64Mi", "cpu": "500m"}
	require.NoError(t, h.Start(h.ctx, c))
	repaired := func(problem drift.Problem, detail string) (replaced bool) {
		t.Helper()
		before := h.runs(t, c.Owner)
		findings, err := h.Inspect(h.ctx, c)
		require.NoError(t, err)
		assert.Equal(t, []drift.Finding{{Object: "Container " + c.Name, Problem: problem, Detail: detail}}, findings)
		require.NoError(t, h.Apply(h.ctx, c))
		findings, err = h.Inspect(h.ctx, c)
		require.NoError(t, err)
		assert.Empty(t, findings)
		return !assert.ObjectsAreEqual(before, h.runs(t, c.Owner))
	}

	_, err := h.engine.Client.ContainerStop(h.ctx, c.Name, client.ContainerStopOptions{Timeout: new(0)})
	require.NoError(t, err)
	assert.False(t, repaired(drift.Missing, "it is stopped"))

	_, err = h.engine.Client.ContainerPause(h.ctx, c.Name, client.ContainerPauseOptions{})
	require.NoError(t, err)
	assert.False(t, repaired(drift.Edited, "it is paused"))

	_, err = h.engine.Client.ContainerUpdate(h.ctx, c.Name, client.ContainerUpdateOptions{Resources: &container.Resources{CPUQuota: 20_000}})
	require.NoError(t, err)
	assert.True(t, repaired(drift.Edited, "its CpuQuota is 20000, not 50000"))
}

func TestAnEarlierImageStaysUntilTheComponentGoes(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	c := h.scripted(idler)
	c.RemoveImage = true
	require.NoError(t, h.Start(h.ctx, c))
	earlier := c.Image
	c.Image = "localhost/" + c.Name + ":2"
	h.engine.LoadImage(t, c.Image, testbed.Image{Script: idler + " # 2"})
	require.NoError(t, h.Apply(h.ctx, c))
	assert.True(t, h.hasImage(earlier))

	require.NoError(t, h.Remove(h.ctx, c.Owner))
	assert.False(t, h.hasImage(earlier))
	assert.False(t, h.hasImage(c.Image))
}
