package openstack_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	stack "github.com/loopwright/loopwright/tests/testbed/openstacktest"
)

func TestStates(t *testing.T) {
	s := newSite(t)
	ref := s.run(newRequest())
	for status, state := range map[string]cloud.State{
		"REBOOT": cloud.Running, "MIGRATING": cloud.Running, "UNKNOWN": cloud.Booting, "SHUTOFF": cloud.Failed, "ERROR": cloud.Failed,
	} {
		s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.Status = status })
		machine := s.find(ref)
		assert.Equal(t, state, machine.State, status)
		assert.Equal(t, state == cloud.Failed, machine.Reason != "", status)
	}
}

func TestPaging(t *testing.T) {
	s := newSite(t)
	refs := []cloud.Ref{s.run(newRequest()), s.run(newRequest()), s.run(newRequest())}
	ids := []string{refs[0].ID, refs[1].ID, refs[2].ID}
	s.Set(func(c *stack.Settings) { c.PageSize = 1 })
	routes := []stack.Route{stack.ListServers, stack.ListPorts, stack.ListFloatingIPs, stack.ListVolumes}

	for _, route := range routes {
		s.After(route, func() {})
		s.Refuse(route, http.StatusServiceUnavailable, "Try later.")
		listed, err := s.driver.List(t.Context())
		require.ErrorContains(t, err, "Try later.")
		assert.Empty(t, listed, "a failed page voids the list")
	}

	state := s.State()
	for i, marker := range []string{state.Servers[2].ID, state.Ports[5].ID, state.FloatingIPs[2].ID, state.Volumes[5].ID} {
		s.After(routes[i], func() { s.Remove(marker) })
	}
	before := s.Calls(stack.ListServers)
	assert.ElementsMatch(t, ids, s.list())
	assert.Equal(t, 2+3, s.Calls(stack.ListServers)-before, "a page and a refusal, then two pages and an empty one")

	for range 4 {
		s.After(stack.ListFloatingIPs, func() {})
		s.Refuse(stack.ListFloatingIPs, http.StatusNotFound, "Marker could not be found.")
	}
	_, err := s.driver.List(t.Context())
	assert.ErrorContains(t, err, "the list changed while it was being read")
}

func TestDownCell(t *testing.T) {
	t.Parallel()
	t.Run("shown as UNKNOWN", func(t *testing.T) {
		s, request := newSite(t), newRequest()
		ref, healthy := s.run(request), s.run(newRequest())
		s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.CellDown = true })

		for _, ref := range []cloud.Ref{ref, {ID: ref.ID}} {
			_, err := s.driver.Find(t.Context(), ref)
			assertUnknownOutcome(t, err)
			s.releaseFails(ref, "a cell of Nova is down")
		}
		_, err := s.driver.List(t.Context())
		assert.ErrorContains(t, err, "a cell of Nova is down")
		_, err = s.driver.Start(t.Context(), request)
		assertUnknownOutcome(t, err)
		assert.Equal(t, 2, s.Calls(stack.CreateServer))

		assert.True(t, s.release(healthy), "other machines still go")
		assert.True(t, s.release(s.run(newRequest())), "and come")
		assert.Len(t, s.Objects(), wholeMachine)
		s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.CellDown = false })
		assert.True(t, s.release(ref))
	})
	t.Run("left out by an old Nova", func(t *testing.T) {
		s, request := newSite(t), newRequest()
		s.Set(func(c *stack.Settings) { c.Microversion = 60 })
		ref := s.run(request)
		s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.CellDown = true })

		assert.Equal(t, []string{ref.ID}, s.list())
		_, err := s.driver.Start(t.Context(), request)
		assertUnknownOutcome(t, err)
		for _, ref := range []cloud.Ref{ref, {ID: ref.ID}} {
			_, err := s.driver.Find(t.Context(), ref)
			assertUnknownOutcome(t, err)
			s.releaseFails(ref, "Nova answered 500")
		}
		assert.Len(t, s.Objects(), wholeMachine)
	})
}
