package ec2_test

import (
	"encoding/base64"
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

func TestTheLaunchFollowsTheTemplate(t *testing.T) {
	s := newSite(t, "127.9.0.1")
	request := s.request()
	request.Zone = ec2test.ZoneB
	var launch ec2test.Call
	s.SetFaults(func(call ec2test.Call) ec2test.Fault {
		if call.Action == "RunInstances" {
			launch = call
		}
		return ec2test.Fault{}
	})
	ref := s.run(request)
	s.SetFaults(nil)

	for name, want := range map[string]string{
		"ClientToken": "loopwright-" + request.ID, "ImageId": s.Image, "InstanceType": ec2test.Hardware, "KeyName": ec2test.KeyPair,
		"UserData":                        base64.StdEncoding.EncodeToString([]byte("#cloud-config\n")),
		"BlockDeviceMapping.1.DeviceName": "/dev/sdg", "BlockDeviceMapping.1.Ebs.VolumeSize": "5", "BlockDeviceMapping.1.Ebs.VolumeType": "gp3",
		"BlockDeviceMapping.2.DeviceName": "/dev/sdf", "BlockDeviceMapping.2.Ebs.DeleteOnTermination": "true",
	} {
		assert.Equal(t, want, launch.Form.Get(name), name)
	}
	assert.Regexp(t, "^sg-", launch.Form.Get("SecurityGroupId.1"))
	assert.Equal(t, ec2test.ZoneB, s.Instances()[0].Zone)
	assert.Equal(t, cloud.Machine{State: cloud.Running, PrivateAddress: "127.9.0.1", PublicAddress: "127.78.0.2"}, s.find(ref))

	byID := s.request()
	byID.Zone = ec2test.ZoneB
	byID.Template.Networks, byID.Template.SecurityGroups = launch.Form["SubnetId"], launch.Form["SecurityGroupId.1"]
	assert.ErrorIs(t, s.startError(byID), cloud.ErrNoCapacity, "the only address is taken")
	s.release(ref)
	assert.Equal(t, "127.9.0.1", s.find(s.start(byID)).PrivateAddress)
}

func TestAnImageAndAnInstanceTypeAreEnough(t *testing.T) {
	s := newSite(t)
	request := s.request()
	request.Zone, request.Template = "", cloud.Template{Image: s.Image, Hardware: ec2test.Hardware}
	assert.Empty(t, s.driver.Validate(t.Context(), request.Template))
	machine := s.find(s.run(request))
	assert.Regexp(t, `^127\.`, machine.PrivateAddress)
	assert.Empty(t, machine.PublicAddress)
}

func TestEverythingIsTaggedByTheCallThatMakesIt(t *testing.T) {
	s := newSite(t)
	request := s.request()
	s.run(request)
	found, err := s.Client.DescribeTags(t.Context(), &ec2sdk.DescribeTagsInput{})
	require.NoError(t, err)
	require.Len(t, s.Objects(), 5)
	for _, id := range s.Objects() {
		tags := map[string]string{}
		for _, tag := range found.Tags {
			if *tag.ResourceId == id {
				tags[*tag.Key] = *tag.Value
			}
		}
		assert.Equal(t, map[string]string{
			cloud.InstallationLabel: installation, cloud.MachineLabel: request.ID, "Name": "worker", "team": "radio & <core>", "cost": "42",
		}, tags, id)
	}
	assert.Zero(t, s.Calls("CreateTags"))
}

func TestCustomizeCannotLoseTheLabels(t *testing.T) {
	s := newSite(t)
	s.driver = s.open(func(o *ec2.Options) {
		o.Customize = func(input *ec2sdk.RunInstancesInput) {
			input.TagSpecifications = []types.TagSpecification{{
				ResourceType: types.ResourceTypeInstance, Tags: []types.Tag{{Key: new("tier"), Value: new("gold")}},
			}}
		}
	})
	ref := s.start(s.request())
	assert.Equal(t, map[string]string{cloud.InstallationLabel: installation, cloud.MachineLabel: ref.ID, "tier": "gold"}, s.Instances()[0].Tags)
}

func TestAnUnknownOutcomeIsRepeatedWithTheSameToken(t *testing.T) {
	t.Parallel()
	for name, f := range map[string]ec2test.Fault{
		"lost reply":   {LoseReply: true, Hide: untilSettled},
		"server error": {ReplyCode: "InternalError", Hide: untilSettled},
		"late landing": {Late: untilSettled},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			request := s.request()
			s.once("RunInstances", f)
			assertUnknown(t, s.startError(request))
			assert.Equal(t, 1, s.Calls("RunInstances"), "a second try's refusal would hide the first")

			ref := s.start(request)
			s.Settle()
			assert.Equal(t, 2, s.Calls("RunInstances"))
			require.Len(t, s.Instances(), 1)
			assert.Equal(t, ref.CloudID, s.Instances()[0].ID)
		})
	}
}

func TestOtherParametersLaunchNothing(t *testing.T) {
	s := newSite(t)
	request := s.request()
	s.once("RunInstances", ec2test.Fault{Hide: untilSettled})
	ref := s.start(request)

	request.Template.Hardware = "t3.large"
	err := s.startError(request)
	assertUnknown(t, err)
	assert.ErrorContains(t, err, "other parameters")

	s.SetFaults(func(call ec2test.Call) ec2test.Fault {
		if call.Action == "RunInstances" {
			s.Settle() // it shows between the look and the launch
		}
		return ec2test.Fault{}
	})
	assert.Equal(t, ref, s.start(request))
	assert.Len(t, s.Instances(), 1)
}

func TestTheLabelsReachWhereTheTokenDoesNot(t *testing.T) {
	s := newSite(t)
	request := s.request()
	ref := s.start(request)
	request.Zone = ec2test.ZoneB
	assert.Equal(t, ref, s.start(request))
	assert.Equal(t, 1, s.Calls("RunInstances"))
}

func TestASpentTokenLaunchesNothing(t *testing.T) {
	s := newSite(t)
	request := s.request()
	s.once("RunInstances", ec2test.Fault{Hide: untilSettled, Stillborn: "Server.InternalError: no host"})
	ref := s.start(request)
	err := s.startError(request)
	assert.True(t, fault.IsPermanent(err))
	assert.ErrorContains(t, err, "needs a new ID")
	s.Settle()
	assert.Equal(t, ref, s.start(request))
	assert.Empty(t, s.Objects())
}

func TestThrottlingIsWaitedOutWithTheSameToken(t *testing.T) {
	s := newSite(t)
	tokens := map[string]int{}
	throttle := ec2test.Times(2, "RunInstances", ec2test.Fault{Code: "RequestLimitExceeded"})
	s.SetFaults(func(call ec2test.Call) ec2test.Fault {
		if call.Action == "RunInstances" {
			tokens[call.Form.Get("ClientToken")]++
		}
		return throttle(call)
	})
	ref := s.start(s.request())
	s.SetFaults(ec2test.Times(100, "RunInstances", ec2test.Fault{Code: "RequestLimitExceeded"}))
	assert.Equal(t, map[string]int{"loopwright-" + ref.ID: 3}, tokens)
	assertUnknown(t, s.startError(s.request()))
	assert.Len(t, s.Instances(), 1)
}

func TestRefusalsSayWhatToDoNext(t *testing.T) {
	s := newSite(t)
	refuse := func(code string) error {
		s.once("RunInstances", ec2test.Fault{Code: code})
		err := s.startError(s.request())
		assert.ErrorContains(t, err, code)
		return err
	}
	for want, codes := range map[error][]string{
		cloud.ErrNoCapacity: {"InsufficientInstanceCapacity", "UnfulfillableCapacity", "Unsupported", "InsufficientFreeAddressesInSubnet", "ReservationCapacityExceeded"},
		cloud.ErrQuota:      {"VcpuLimitExceeded", "MaxSpotInstanceCountExceeded", "InstanceLimitExceeded"},
	} {
		for _, code := range codes {
			err := refuse(code)
			assert.ErrorIs(t, err, want)
			assert.False(t, fault.IsPermanent(err), code)
		}
	}
	for _, code := range []string{"InvalidParameterValue", "InvalidAMIID.NotFound", "AuthFailure", "UnauthorizedOperation"} {
		assert.True(t, fault.IsPermanent(refuse(code)), code)
	}
	for _, code := range []string{"InternalError", "Unavailable", "RequestExpired"} {
		assertUnknown(t, refuse(code))
	}
	assert.Empty(t, s.Objects())
}

func TestAnotherZoneMayHaveCapacity(t *testing.T) {
	s := newSite(t)
	s.SetFaults(func(call ec2test.Call) ec2test.Fault {
		if call.Zone == ec2test.ZoneA {
			return ec2test.Fault{Code: "InsufficientInstanceCapacity"}
		}
		return ec2test.Fault{}
	})
	assert.ErrorIs(t, s.startError(s.request()), cloud.ErrNoCapacity)
	elsewhere := s.request()
	elsewhere.Zone = ec2test.ZoneB
	assert.Equal(t, cloud.Running, s.find(s.start(elsewhere)).State)
}

func TestEndedAndStoppedInstancesHaveFailed(t *testing.T) {
	s := newSite(t)
	s.once("RunInstances", ec2test.Fault{Stillborn: "Client.VolumeLimitExceeded: Volume limit exceeded"})
	request := s.request()
	stillborn := s.start(request)
	assert.Equal(t, cloud.Machine{State: cloud.Failed, Reason: "the instance is terminated: Client.VolumeLimitExceeded: Volume limit exceeded"}, s.find(stillborn))
	assert.True(t, fault.IsPermanent(s.driver.Finish(t.Context(), request, stillborn.CloudID)))

	stopped := s.start(s.request())
	_, err := s.Client.StopInstances(t.Context(), &ec2sdk.StopInstancesInput{InstanceIds: []string{stopped.CloudID}})
	require.NoError(t, err)
	assert.Equal(t, cloud.Machine{State: cloud.Failed, Reason: "the instance is stopped: Client.UserInitiatedShutdown: User initiated shutdown"}, s.find(stopped))
	assert.Equal(t, []string{stopped.ID}, s.list())

	assert.True(t, s.release(stillborn))
	assert.True(t, s.release(stopped))
	assert.Empty(t, s.Objects())
}
