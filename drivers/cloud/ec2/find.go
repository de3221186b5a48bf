package ec2

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/loopwright/loopwright/drivers/cloud"
)

// pageSize is the most that every paged call accepts.
const pageSize = 500

// Find reports on a machine. A stopped one is Failed, and so is a terminated one while EC2 still shows it.
func (d *Driver) Find(ctx context.Context, ref cloud.Ref) (cloud.Machine, error) {
	instances, err := d.instancesOf(ctx, ref)
	if err != nil {
		return cloud.Machine{}, classify(err)
	}
	if len(instances) == 0 {
		return cloud.Machine{State: cloud.Absent}, nil
	}
	return machine(instances[0]), nil
}

func machine(instance types.Instance) cloud.Machine {
	result := cloud.Machine{
		State:          cloud.Booting,
		PrivateAddress: cmp.Or(aws.ToString(instance.PrivateIpAddress), aws.ToString(instance.Ipv6Address)),
		PublicAddress:  aws.ToString(instance.PublicIpAddress),
	}
	switch state(instance) {
	case types.InstanceStateNameRunning:
		if result.PrivateAddress != "" {
			result.State = cloud.Running
		}
	case types.InstanceStateNameStopping, types.InstanceStateNameStopped, types.InstanceStateNameShuttingDown, types.InstanceStateNameTerminated:
		result = cloud.Machine{State: cloud.Failed, Reason: "the instance is " + string(state(instance))}
		if reason := instance.StateReason; reason != nil && aws.ToString(reason.Message) != "" {
			result.Reason += ": " + *reason.Message
		}
	}
	return result
}

// List returns the machines that have an instance which is not terminated, or a volume, an interface or an address.
func (d *Driver) List(ctx context.Context) ([]string, error) {
	ours := d.installationLabels()
	alive := filter("instance-state-name", "pending", "running", "stopping", "stopped", "shutting-down")
	instances, err := d.instances(ctx, append(ours.filters(), alive)...)
	if err != nil {
		return nil, classify(err)
	}
	parts, err := d.parts(ctx, ours)
	if err != nil {
		return nil, classify(err)
	}
	var ids []string
	for _, instance := range instances {
		if ours.on(instance.Tags) {
			ids = append(ids, tagMap(instance.Tags)[cloud.MachineLabel])
		}
	}
	for _, part := range parts {
		ids = append(ids, tagMap(part.tags)[cloud.MachineLabel])
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" }), nil
}

// instancesOf returns a machine's instances: the one that ref names first, then those that are alive, by age.
func (d *Driver) instancesOf(ctx context.Context, ref cloud.Ref) ([]types.Instance, error) {
	ours := d.machineLabels(ref.ID)
	instances, err := d.instances(ctx, ours.filters()...)
	if err != nil {
		return nil, err
	}
	instances = slices.DeleteFunc(instances, func(i types.Instance) bool { return !ours.on(i.Tags) })
	named := func(i types.Instance) bool { return aws.ToString(i.InstanceId) == ref.CloudID }
	if ref.CloudID != "" && !slices.ContainsFunc(instances, named) {
		byID, err := d.instances(ctx, filter("instance-id", ref.CloudID))
		if err != nil {
			return nil, err
		}
		for _, instance := range byID {
			// EC2 takes the tags off an instance some time after it has ended.
			if ours.on(instance.Tags) || (terminated(instance) && len(instance.Tags) == 0) {
				instances = append(instances, instance)
			}
		}
	}
	rank := func(i types.Instance) int {
		switch {
		case named(i):
			return 0
		case machine(i).State != cloud.Failed:
			return 1
		}
		return 2
	}
	slices.SortFunc(instances, func(a, b types.Instance) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), aws.ToTime(a.LaunchTime).Compare(aws.ToTime(b.LaunchTime)),
			cmp.Compare(aws.ToString(a.InstanceId), aws.ToString(b.InstanceId)))
	})
	return instances, nil
}

func (d *Driver) instances(ctx context.Context, filters ...types.Filter) ([]types.Instance, error) {
	input := &ec2sdk.DescribeInstancesInput{Filters: filters, MaxResults: aws.Int32(pageSize)}
	return readAll(ctx, ec2sdk.NewDescribeInstancesPaginator(d.ec2, input), func(page *ec2sdk.DescribeInstancesOutput) []types.Instance {
		var instances []types.Instance
		for _, reservation := range page.Reservations {
			instances = append(instances, reservation.Instances...)
		}
		return instances
	})
}

func state(instance types.Instance) types.InstanceStateName {
	if instance.State == nil {
		return ""
	}
	return instance.State.Name
}

func terminated(instance types.Instance) bool {
	return state(instance) == types.InstanceStateNameTerminated
}
