package ec2

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
)

// Start launches the request's instance, unless it has been launched before. The client
// token covers the time in which a new instance cannot be seen, and the labels all later times.
func (d *Driver) Start(ctx context.Context, request cloud.Request) (string, error) {
	if id, err := d.launched(ctx, request.ID); id != "" || err != nil {
		return id, classify(err)
	}
	input, err := d.launchInput(ctx, request)
	if err != nil {
		return "", classify(err)
	}
	reservation, err := d.ec2.RunInstances(ctx, input)
	switch {
	case code(err) == "IdempotentParameterMismatch":
		// A name now stands for another subnet or group, or Customize has changed. The first launch holds.
		if id, err := d.launched(ctx, request.ID); id != "" && err == nil {
			return id, nil
		}
		return "", fmt.Errorf("machine %s was launched before with other parameters, and EC2 does not show it yet", request.ID)
	case code(err) == "IdempotentInstanceTerminated":
		return "", fault.Permanentf("machine %s has been terminated, and a replacement needs a new ID: %w", request.ID, err)
	case err != nil:
		return "", classify(err)
	case len(reservation.Instances) == 0:
		return "", fmt.Errorf("EC2 accepted the launch of machine %s, but named no instance", request.ID)
	}
	return aws.ToString(reservation.Instances[0].InstanceId), nil
}

// launched returns the id of a machine's instance, in whatever state, or "" if none can be seen.
func (d *Driver) launched(ctx context.Context, id string) (string, error) {
	instances, err := d.instancesOf(ctx, cloud.Ref{ID: id})
	if len(instances) == 0 {
		return "", err
	}
	return aws.ToString(instances[0].InstanceId), nil
}

func (d *Driver) launchInput(ctx context.Context, request cloud.Request) (*ec2sdk.RunInstancesInput, error) {
	template := request.Template
	if problems := checkTemplate(template); len(problems) > 0 {
		return nil, fault.Permanent(problems[0])
	}
	place, err := d.place(ctx, template.Networks, request.Zone)
	if err != nil {
		return nil, err
	}
	tagged := []types.ResourceType{types.ResourceTypeInstance, types.ResourceTypeVolume, types.ResourceTypeNetworkInterface}
	input := &ec2sdk.RunInstancesInput{
		ImageId:             &template.Image,
		InstanceType:        types.InstanceType(template.Hardware),
		KeyName:             optional(template.KeyPair),
		UserData:            optional(base64.StdEncoding.EncodeToString([]byte(template.UserData))),
		SubnetId:            optional(place.subnet),
		BlockDeviceMappings: blockDevices(template.Volumes),
		TagSpecifications:   ownTags(request, tagged...),
	}
	if request.Zone != "" {
		input.Placement = &types.Placement{AvailabilityZone: &request.Zone}
	}
	for _, group := range template.SecurityGroups {
		id, err := d.securityGroup(ctx, group, place.vpc)
		if err != nil {
			return nil, err
		}
		input.SecurityGroupIds = append(input.SecurityGroupIds, id)
	}
	if d.options.Customize != nil {
		d.options.Customize(input)
	}
	input.ClientToken = new("loopwright-" + request.ID)
	input.MinCount, input.MaxCount = aws.Int32(1), aws.Int32(1)
	for _, kind := range tagged {
		input.TagSpecifications = d.machineLabels(request.ID).addTo(input.TagSpecifications, kind)
	}
	return input, nil
}

// blockDevices gives each volume that names no device the next free one from /dev/sdf on.
func blockDevices(volumes []cloud.Volume) []types.BlockDeviceMapping {
	var free []string
	for letter := 'f'; letter <= 'z'; letter++ {
		sd, xvd := "/dev/sd"+string(letter), "/dev/xvd"+string(letter)
		if !slices.ContainsFunc(volumes, func(v cloud.Volume) bool { return v.Device == sd || v.Device == xvd }) {
			free = append(free, sd)
		}
	}
	var mappings []types.BlockDeviceMapping
	for _, volume := range volumes {
		if volume.Device == "" {
			volume.Device, free = free[0], free[1:]
		}
		mappings = append(mappings, types.BlockDeviceMapping{DeviceName: &volume.Device, Ebs: &types.EbsBlockDevice{
			VolumeSize:          new(int32(volume.SizeGiB)),
			VolumeType:          cmp.Or(types.VolumeType(volume.Type), types.VolumeTypeGp3),
			DeleteOnTermination: new(true),
		}})
	}
	return mappings
}

func optional(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}
