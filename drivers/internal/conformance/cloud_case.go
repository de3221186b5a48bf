package conformance

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/clock"
)

// cloudCase makes each call on a new driver, so nothing may depend on memory.
type cloudCase struct {
	CloudSite
	t            *testing.T
	ctx          context.Context
	installation string
}

func (c cloudCase) driver() cloud.Driver { return c.Open(c.installation) }

// run takes a request as far as the provisioning workflow does before it logs in.
func (c cloudCase) run(request cloud.Request) cloud.Ref {
	cloudID, err := c.driver().Start(c.ctx, request)
	require.NoError(c.t, err)
	require.NotEmpty(c.t, cloudID)
	ref := cloud.Ref{ID: request.ID, CloudID: cloudID}
	c.await("the machine to run", func() bool {
		machine := c.find(ref)
		require.NotEqual(c.t, cloud.Failed, machine.State, machine.Reason)
		return machine.State == cloud.Running
	})
	if finisher, ok := c.driver().(cloud.Finisher); ok {
		require.NoError(c.t, finisher.Finish(c.ctx, request, cloudID))
	}
	machine := c.find(ref)
	require.Equal(c.t, cloud.Running, machine.State)
	assert.NotEmpty(c.t, machine.PrivateAddress+machine.PublicAddress, "a running machine has an address")
	return ref
}

func (c cloudCase) find(ref cloud.Ref) cloud.Machine {
	machine, err := c.driver().Find(c.ctx, ref)
	require.NoError(c.t, err)
	return machine
}

// end releases a running machine. A driver may need several calls, and then the last may find no trace.
func (c cloudCase) end(ref cloud.Ref) {
	first := true
	c.await("the release", func() bool {
		ended, err := c.driver().Release(c.ctx, ref)
		if err != nil {
			c.t.Log("release:", err)
		} else if first {
			assert.True(c.t, ended, "the machine was seen to end")
		}
		first = false
		return err == nil
	})
}

func (c cloudCase) expectNoTrace(ref cloud.Ref) {
	assert.Equal(c.t, cloud.Machine{State: cloud.Absent}, c.find(ref))
	ended, err := c.driver().Release(c.ctx, ref)
	assert.NoError(c.t, err)
	assert.False(c.t, ended, "no machine was seen to end")
}

// expectListed waits for IDs that a lagging cloud does not show yet, but accepts no other.
func (c cloudCase) expectListed(ids ...string) {
	c.await("the list to be complete", func() bool {
		listed, err := c.driver().List(c.ctx)
		require.NoError(c.t, err)
		require.Subset(c.t, ids, listed)
		require.Len(c.t, slices.Compact(slices.Sorted(slices.Values(listed))), len(listed), "each ID is listed once")
		return len(listed) == len(ids)
	})
}

func (c cloudCase) await(what string, done func() bool) {
	for !done() {
		require.NoError(c.t, clock.Sleep(c.ctx, 20*time.Millisecond), "waiting for %s", what)
	}
}
