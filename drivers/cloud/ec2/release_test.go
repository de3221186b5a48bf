package ec2_test

import (
	"context"
	"sync"
	"testing"

	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/ec2"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
)

func TestNotFoundSoonAfterALaunchIsNotEnded(t *testing.T) {
	s := newSite(t)
	s.once("RunInstances", ec2test.Fault{Hide: untilSettled})
	ref := s.start(s.request())
	assert.Equal(t, cloud.Absent, s.find(ref).State)
	assert.Empty(t, s.list())
	assert.False(t, s.release(ref))
	assert.Len(t, s.Instances(), 1)

	s.Settle()
	s.SetFaults(ec2test.Times(2, "TerminateInstances", ec2test.Fault{Code: "InvalidInstanceID.NotFound"}))
	assert.True(t, s.release(ref))
	assert.Equal(t, 3, s.Calls("TerminateInstances"))
	assert.Empty(t, s.Objects())
}

func TestReleaseWaitsUntilTheInstanceIsTerminated(t *testing.T) {
	s := newSite(t)
	ref := s.run(s.request())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	looks := 0
	s.SetFaults(func(call ec2test.Call) ec2test.Fault {
		if call.Action == "DescribeInstances" {
			if looks++; looks == 4 {
				cancel()
			}
		}
		return ec2test.Fault{Linger: untilSettled}
	})
	_, err := s.driver.Release(ctx, ref)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, s.Calls("TerminateInstances"))
	assert.Equal(t, []string{ref.ID}, s.list())

	s.Settle()
	assert.True(t, s.release(ref))
	assert.Empty(t, s.Objects())
}

func TestAFailedStepOfAReleaseIsReportedAndCanBeRepeated(t *testing.T) {
	s := newSite(t)
	for _, action := range []string{"TerminateInstances", "DisassociateAddress", "ReleaseAddress", "DescribeVolumes"} {
		for _, f := range []ec2test.Fault{{Code: "InternalError"}, {LoseReply: true}} {
			ref := s.run(s.request())
			s.once(action, f)
			_, err := s.driver.Release(t.Context(), ref)
			assertUnknown(t, err)
			assert.True(t, s.release(ref), action)
			assert.Empty(t, s.Objects(), action)
		}
	}
}

func TestDuplicatesAreTerminatedSingly(t *testing.T) {
	s := newSite(t)
	request := s.request()
	s.once("RunInstances", ec2test.Fault{Hide: untilSettled})
	s.start(request)
	request.Zone = ec2test.ZoneB // out of the token's reach
	ref := s.start(request)
	s.Settle()
	require.Len(t, s.Instances(), 2)

	assert.True(t, s.release(ref))
	assert.Equal(t, 2, s.Calls("TerminateInstances"))
	assert.Empty(t, s.Objects())
}

func TestAProtectedInstanceIsLeftWhole(t *testing.T) {
	s := newSite(t)
	ref := s.run(s.request())
	protect := func(on bool) {
		_, err := s.Client.ModifyInstanceAttribute(t.Context(), &ec2sdk.ModifyInstanceAttributeInput{
			InstanceId: &ref.CloudID, DisableApiTermination: &types.AttributeBooleanValue{Value: &on},
		})
		require.NoError(t, err)
	}
	protect(true)
	before := s.Objects()
	_, err := s.driver.Release(t.Context(), ref)
	assert.ErrorContains(t, err, ref.CloudID+" is protected; turn off its termination protection")
	assert.False(t, fault.IsPermanent(err), "the protection can be lifted")
	assert.Equal(t, before, s.Objects())

	protect(false)
	assert.True(t, s.release(ref))
}

func TestWhatOutlivesItsInstanceIsListedAndRemoved(t *testing.T) {
	s := newSite(t)
	s.driver = s.open(func(o *ec2.Options) {
		o.Customize = func(input *ec2sdk.RunInstancesInput) {
			input.BlockDeviceMappings[0].Ebs.DeleteOnTermination = new(false)
		}
	})
	ref := s.run(s.request())
	found, err := s.Client.DescribeInstances(t.Context(), &ec2sdk.DescribeInstancesInput{})
	require.NoError(t, err)
	instance := found.Reservations[0].Instances[0]
	_, err = s.Client.CreateNetworkInterface(t.Context(), &ec2sdk.CreateNetworkInterfaceInput{
		SubnetId:          instance.SubnetId,
		TagSpecifications: []types.TagSpecification{{ResourceType: types.ResourceTypeNetworkInterface, Tags: instance.Tags}},
	})
	require.NoError(t, err)
	_, err = s.Client.TerminateInstances(t.Context(), &ec2sdk.TerminateInstancesInput{InstanceIds: []string{ref.CloudID}})
	require.NoError(t, err)
	_, err = s.Client.DeleteTags(t.Context(), &ec2sdk.DeleteTagsInput{Resources: []string{ref.CloudID}, Tags: instance.Tags})
	require.NoError(t, err)
	require.Len(t, s.Objects(), 3)

	assert.Equal(t, []string{ref.ID}, s.list())
	assert.False(t, s.release(cloud.Ref{ID: ref.ID}), "the instance has lost its tags")
	assert.Empty(t, s.Objects())
	assert.True(t, s.release(ref), "it is still known by its id")
}

func TestAVolumeInUseElsewhereIsNotTakenAway(t *testing.T) {
	s := newSite(t)
	ref, other := s.run(s.request()), s.start(s.request())
	found, err := s.Client.DescribeVolumes(t.Context(), &ec2sdk.DescribeVolumesInput{
		Filters: []types.Filter{{Name: new("attachment.instance-id"), Values: []string{ref.CloudID}}},
	})
	require.NoError(t, err)
	volume := found.Volumes[0]
	_, err = s.Client.DetachVolume(t.Context(), &ec2sdk.DetachVolumeInput{VolumeId: volume.VolumeId, InstanceId: &ref.CloudID, Device: volume.Attachments[0].Device})
	require.NoError(t, err)
	_, err = s.Client.AttachVolume(t.Context(), &ec2sdk.AttachVolumeInput{VolumeId: volume.VolumeId, InstanceId: &other.CloudID, Device: new("/dev/sdz")})
	require.NoError(t, err)

	_, err = s.driver.Release(t.Context(), ref)
	assert.ErrorContains(t, err, *volume.VolumeId+" is attached to instance "+other.CloudID)
	s.release(other)
	assert.Equal(t, []string{*volume.VolumeId}, s.Objects())
	assert.True(t, s.release(ref))
	assert.Empty(t, s.Objects())
}

func TestSpareAddressesAreAllReleased(t *testing.T) {
	s := newSite(t)
	request := s.request()
	ref := s.start(request)
	bare := len(s.Objects())
	loseTwo := func() {
		s.SetFaults(ec2test.Times(2, "AllocateAddress", ec2test.Fault{LoseReply: true, Hide: untilSettled}))
		for range 2 {
			assertUnknown(t, s.driver.Finish(t.Context(), request, ref.CloudID))
		}
	}
	loseTwo()
	s.run(request)
	machine := s.find(ref)
	s.Settle()
	require.Len(t, s.Objects(), bare+3)
	s.run(request)
	assert.Len(t, s.Objects(), bare+1)
	assert.Equal(t, machine, s.find(ref), "the address in use is the one that stays")
	s.release(ref)

	request = s.request()
	ref = s.start(request)
	loseTwo()
	s.Settle()
	assert.True(t, s.release(ref))
	assert.Empty(t, s.Objects())
}

func TestSimultaneousFinishesLeaveOneAddress(t *testing.T) {
	s := newSite(t)
	request := s.request()
	ref := s.start(request)
	bare := len(s.Objects())
	var workers sync.WaitGroup
	for range 3 {
		workers.Go(func() { assert.NoError(t, s.driver.Finish(t.Context(), request, ref.CloudID)) })
	}
	workers.Wait()
	assert.Len(t, s.Objects(), bare+1)
	assert.NotEmpty(t, s.find(ref).PublicAddress)
}

func TestFinishWaitsForItsAddressToShow(t *testing.T) {
	s := newSite(t)
	request := s.request()
	ref := s.start(request)
	s.once("AllocateAddress", ec2test.Fault{Code: "AddressLimitExceeded"})
	assert.ErrorIs(t, s.driver.Finish(t.Context(), request, ref.CloudID), cloud.ErrQuota)

	looks := 0
	unknownID := ec2test.Times(1, "AssociateAddress", ec2test.Fault{Code: "InvalidAllocationID.NotFound"})
	s.SetFaults(func(call ec2test.Call) ec2test.Fault {
		switch call.Action {
		case "AllocateAddress":
			return ec2test.Fault{Hide: untilSettled}
		case "DescribeAddresses":
			if looks++; looks == 3 {
				s.Settle()
			}
		}
		return unknownID(call)
	})
	assert.NotEmpty(t, s.find(s.run(request)).PublicAddress)
	assert.Equal(t, 2, s.Calls("AllocateAddress"), "one was refused, and one made")
}

func TestListsAreReadToTheEndOrNotAtAll(t *testing.T) {
	s := newSite(t)
	s.SetPageSize(1)
	request := s.request()
	request.Template.Volumes = nil
	refs := []cloud.Ref{s.start(request), s.start(s.request()), s.start(s.request())}
	assert.ElementsMatch(t, []string{refs[0].ID, refs[1].ID, refs[2].ID}, s.list())

	for _, action := range []string{"DescribeInstances", "DescribeNetworkInterfaces", "DescribeVolumes"} {
		pages := 0
		s.SetFaults(func(call ec2test.Call) ec2test.Fault {
			if call.Action == action {
				if pages++; pages == 6 { // the third item, as every other page is empty
					return ec2test.Fault{Code: "InternalError"}
				}
			}
			return ec2test.Fault{}
		})
		ids, err := s.driver.List(t.Context())
		assert.ErrorContains(t, err, action)
		assert.Nil(t, ids)
	}
	s.SetFaults(nil)
	assert.True(t, s.release(refs[1]))
	assert.ElementsMatch(t, []string{refs[0].ID, refs[2].ID}, s.list())
}

func TestAWildcardInALabelIsText(t *testing.T) {
	s := newSite(t)
	ref := s.run(s.request())
	before := s.Objects()
	assert.False(t, s.release(cloud.Ref{ID: "*"}))
	s.driver = s.open(func(o *ec2.Options) { o.Installation = "l*" })
	assert.Empty(t, s.list())
	assert.False(t, s.release(ref))
	assert.Equal(t, before, s.Objects())
}

// BenchmarkLifecycle also shows how moto bears terminated instances as they pile up.
func BenchmarkLifecycle(b *testing.B) {
	s := openSite(b)
	for b.Loop() {
		request := s.request()
		request.Template.PublicAddress = false
		ref := s.start(request)
		s.find(ref)
		s.release(ref)
	}
}
