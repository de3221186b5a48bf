package openstack_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/openstack"
	"github.com/loopwright/loopwright/internal/fault"
	stack "github.com/loopwright/loopwright/tests/testbed/openstacktest"
)

func TestMachineIsAsTheTemplateSays(t *testing.T) {
	s := newSite(t, "127.0.9.1")
	s.SetFloatingAddresses("127.0.9.2")
	s.driver = s.open(func(o *openstack.Options) {
		o.Customize = func(o *servers.CreateOpts) {
			o.ConfigDrive, o.Name, o.Max, o.Metadata = new(true), "other", 3, map[string]string{"role": "edge"}
		}
	})
	request := newRequest()
	request.Template.Image, request.Template.UserData = stack.ImageID, "true" // which is also valid base64
	ref := s.run(request)

	assert.Equal(t, cloud.Machine{State: cloud.Running, PrivateAddress: "127.0.9.1", PublicAddress: "127.0.9.2"}, s.find(ref))
	state := s.State()
	server := state.Servers[0]
	assert.Equal(t, "worker-"+request.ID, server.Name)
	assert.Equal(t, map[string]string{cloud.InstallationLabel: installation, cloud.MachineLabel: request.ID, "role": "edge"}, server.Metadata)
	assert.Equal(t, []string{cloud.MachineLabel + "=" + request.ID}, server.Tags)
	assert.Equal(t, []any{stack.ZoneA, stack.KeyPair, "true", true}, []any{server.Zone, server.KeyPair, server.UserData, server.ConfigDrive})
	volume := state.Volumes[1]
	assert.Equal(t, []any{7, stack.VolumeType, stack.ZoneA, "/dev/vdc", server.ID}, []any{volume.SizeGiB, volume.Type, volume.Zone, volume.Device, volume.Server})
	assert.Equal(t, "radio & <core>", volume.Metadata["team"])

	plain := newRequest()
	plain.Zone, plain.Template.Networks, plain.Template.SecurityGroups = stack.ZoneB, []string{stack.SecondNetwork}, nil
	s.start(plain)
	state = s.State()
	assert.Equal(t, state.Ports[0].SecurityGroups, state.Ports[1].SecurityGroups)
	assert.NotEqual(t, state.Ports[0].SecurityGroups, state.Ports[2].SecurityGroups, "the last has the default group")
	assert.Empty(t, state.Volumes[2].Zone, "Cinder lacks that zone")
}

func TestLostRepliesMakeNothingTwice(t *testing.T) {
	t.Parallel()
	for _, route := range []stack.Route{stack.CreatePort, stack.CreateVolume, stack.CreateServer, stack.AttachVolume, stack.CreateFloatingIP} {
		t.Run(string(route), func(t *testing.T) {
			s, request := newSite(t), newRequest()
			s.LoseReply(route)
			id, err := s.driver.Start(t.Context(), request)
			if err == nil {
				s.await(cloud.Ref{ID: request.ID}, cloud.Running)
				err = s.driver.Finish(t.Context(), request, id)
			}
			assertUnknownOutcome(t, err)

			s.run(request)
			assert.Len(t, s.Objects(), wholeMachine)
			assert.Equal(t, wholeMachine, s.Calls(stack.CreatePort)+s.Calls(stack.CreateVolume)+s.Calls(stack.CreateServer)+s.Calls(stack.CreateFloatingIP))
		})
	}
}

// startTwice has a slow first create land after the second. It leaves the cloud paused.
func (s site) startTwice(request cloud.Request, firstToLandFails bool) (second cloud.Ref, late string) {
	s.Set(func(c *stack.Settings) {
		if c.Paused = true; firstToLandFails {
			c.BuildFault = "No valid host was found."
		}
	})
	land := s.Delay(stack.CreateServer)
	_, err := s.driver.Start(s.t.Context(), request)
	assertUnknownOutcome(s.t, err)
	second = s.start(request)
	s.Set(func(c *stack.Settings) { c.BuildFault = "" })
	require.Equal(s.t, http.StatusAccepted, land())
	return second, s.State().Servers[1].ID
}

func TestDuplicatesAreDeleted(t *testing.T) {
	t.Parallel()
	t.Run("by Start", func(t *testing.T) {
		s, request := newSite(t), newRequest()
		ref, _ := s.startTwice(request, false)
		assert.Equal(t, ref, s.start(request))
		s.pause(false)
		s.eventually(func() bool { return len(s.State().Servers) == 1 })
		s.await(ref, cloud.Running)
	})
	t.Run("by Finish, which keeps the known one even if it is newer", func(t *testing.T) {
		s, request := newSite(t), newRequest()
		_, late := s.startTwice(request, true)
		s.pause(false)
		s.await(cloud.Ref{ID: request.ID, CloudID: late}, cloud.Running)
		require.NoError(t, s.driver.Finish(t.Context(), request, late))
		assert.Len(t, s.Objects(), wholeMachine)
		assert.Equal(t, late, s.State().Servers[0].ID)
	})
	t.Run("by Release", func(t *testing.T) {
		s := newSite(t)
		ref, _ := s.startTwice(newRequest(), false)
		s.pause(false)
		assert.True(t, s.release(ref))
		assert.Empty(t, s.Objects())
	})
	for _, route := range []stack.Route{stack.CreatePort, stack.CreateVolume} {
		t.Run(string(route), func(t *testing.T) {
			s, request := newSite(t), newRequest()
			land := s.Delay(route)
			_, err := s.driver.Start(t.Context(), request)
			assertUnknownOutcome(t, err)
			s.run(request)
			whole := s.Objects()
			land()
			require.Len(t, s.Objects(), wholeMachine+1)
			s.run(request)
			assert.ElementsMatch(t, whole, s.Objects())
		})
	}
}

func TestLookupGoesByLabels(t *testing.T) {
	t.Parallel()
	for _, settings := range []stack.Settings{{}, {IgnoreFilters: true}, {Microversion: 51}, {Microversion: -1}} {
		t.Run(fmt.Sprintf("microversion %d, filters ignored %t", settings.Microversion, settings.IgnoreFilters), func(t *testing.T) {
			s, request := newSite(t), newRequest()
			s.Set(func(c *stack.Settings) { *c = settings })
			lookalike := s.start(newRequest())
			s.ChangeServer(lookalike.CloudID, func(v *stack.Server) { v.Name = "worker-" + request.ID })
			ref := s.run(request)
			assert.NotEqual(t, lookalike.CloudID, ref.CloudID)
			assert.Equal(t, settings.Microversion == 0, len(s.State().Servers[1].Tags) == 1)
			assert.False(t, s.release(cloud.Ref{ID: ".+("}))

			s.ChangeServer(ref.CloudID, func(v *stack.Server) { v.Name = "renamed" })
			assert.Equal(t, ref, s.start(request))
			assert.Equal(t, cloud.Running, s.find(cloud.Ref{ID: ref.ID}).State)
			assert.True(t, s.release(cloud.Ref{ID: ref.ID}))
			assert.Equal(t, []string{lookalike.ID}, s.list())
		})
	}
}

func TestErrorIsFailed(t *testing.T) {
	s, request := newSite(t), newRequest()
	s.Set(func(c *stack.Settings) {
		c.Paused, c.BuildFault, c.Quota = true, "No valid host was found.", map[string]int{"server": 1}
	})
	ref := s.start(request)
	assert.Equal(t, cloud.Booting, s.find(ref).State)
	s.pause(false)
	assert.Equal(t, "No valid host was found.", s.await(ref, cloud.Failed).Reason)
	assert.Equal(t, ref, s.start(request))

	assert.True(t, s.release(ref))
	assert.Empty(t, s.Objects())
	s.start(newRequest())
}

func TestFinishReportsAFailedVolume(t *testing.T) {
	s, request := newSite(t), newRequest()
	ref := s.start(request)
	s.ChangeVolume(s.State().Volumes[0].ID, func(v *stack.Volume) { v.Status = "error" })
	s.await(ref, cloud.Running)
	err := s.driver.Finish(t.Context(), request, ref.CloudID)
	assert.ErrorContains(t, err, "is in error")
	assert.True(t, fault.IsPermanent(err))
	s.release(ref)
	assert.Empty(t, s.Objects())
}
