package openstack_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	stack "github.com/loopwright/loopwright/tests/testbed/openstacktest"
)

func TestReleaseWaitsForTheDeletion(t *testing.T) {
	s := newSite(t)
	ref := s.run(newRequest())
	s.pause(true)
	ctx, cancel := context.WithCancel(t.Context())
	s.After(stack.ShowServer, func() {})
	s.After(stack.ShowServer, func() {})
	s.After(stack.ShowServer, cancel)
	ended, err := s.driver.Release(ctx, ref)
	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, ended)
	assert.Len(t, s.Objects(), wholeMachine)
	assert.Equal(t, 1, s.Calls(stack.DeleteServer))
	assert.Equal(t, cloud.Failed, s.find(ref).State)

	s.pause(false)
	s.release(ref)
	assert.Empty(t, s.Objects())
}

func TestFailedDeletionIsAskedForAgain(t *testing.T) {
	s := newSite(t)
	ref := s.run(newRequest())
	s.pause(true)
	s.After(stack.DeleteServer, func() {
		s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.Status, v.TaskState = "ERROR", "" })
		s.pause(false)
	})
	assert.True(t, s.release(ref))
	assert.Empty(t, s.Objects())
}

func TestSoftDelete(t *testing.T) {
	s, request := newSite(t), newRequest()
	s.Set(func(c *stack.Settings) { c.SoftDelete = true })
	request.Template.Volumes = nil
	plain := s.run(request)
	assert.True(t, s.release(plain))
	assert.Equal(t, "SOFT_DELETED", s.State().Servers[0].Status)
	assert.Equal(t, cloud.Failed, s.find(plain).State)

	assert.True(t, s.release(s.run(newRequest())))
	assert.Len(t, s.State().Servers, 1, "the one that held volumes is gone for good")
	assert.Empty(t, s.Objects())
	assert.Empty(t, s.list())
}

func TestLockedServerIsLeftAlone(t *testing.T) {
	s := newSite(t)
	ref := s.run(newRequest())
	s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.Locked = true })
	s.releaseFails(ref, "is locked; unlock it")
	assert.Len(t, s.Objects(), wholeMachine)
	assert.Zero(t, s.Calls(stack.ServerAction))

	s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.Locked = false })
	assert.True(t, s.release(ref))
}

func TestProxyCannotConfirmADeletion(t *testing.T) {
	s := newSite(t)
	ref := s.run(newRequest())
	s.RefuseAsProxy(stack.ShowServer, http.StatusNotFound)
	_, err := s.driver.Find(t.Context(), ref)
	assertUnknownOutcome(t, err)
}

func TestEachPartIsFoundAndReleasedAlone(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"server", "port", "floatingip", "volume"} {
		t.Run(kind, func(t *testing.T) {
			s := newSite(t)
			ref := s.run(newRequest())
			for _, object := range s.Objects() {
				if is, id, _ := strings.Cut(object, " "); is != kind {
					s.Remove(id)
				}
			}
			assert.Equal(t, []string{ref.ID}, s.list())
			assert.Equal(t, kind == "server", s.release(cloud.Ref{ID: ref.ID}))
			assert.Empty(t, s.Objects())
		})
	}
}

func TestPartsThatOthersUseAreLeftAlone(t *testing.T) {
	s := newSite(t)
	ref, other := s.run(newRequest()), s.run(newRequest())
	state := s.State()
	s.ChangeVolume(state.Volumes[0].ID, func(v *stack.Volume) { v.Server = other.CloudID })
	s.ChangeVolume(state.Volumes[1].ID, func(v *stack.Volume) { v.HasSnapshot = true })
	s.ChangeFloatingIP(state.FloatingIPs[0].ID, func(f *stack.FloatingIP) { f.Port = state.Ports[3].ID })

	s.releaseFails(ref, "is attached to server "+other.CloudID)
	s.releaseFails(ref, "has been moved to port "+state.Ports[3].ID)
	s.eventually(func() bool { return s.State().Volumes[1].Status == "available" })
	s.releaseFails(ref, "delete any snapshots")
	assert.Len(t, s.Objects(), wholeMachine+3)
}

func TestAnotherProjectsPortIsNotOurs(t *testing.T) {
	s := newSite(t)
	s.Set(func(c *stack.Settings) { c.IgnoreFilters = true })
	ref := s.start(newRequest())
	foreign := s.State().Ports[0].ID
	s.ChangePort(foreign, func(p *stack.Port) { p.Project = "another" })
	s.release(ref)
	assert.Equal(t, []string{"port " + foreign}, s.Objects())
	assert.Empty(t, s.list())
}
