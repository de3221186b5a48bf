package ec2

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
)

// Release terminates the machine's instances, waits for them to end, and removes what they leave.
// None of its errors is permanent: whatever is in the way, the machine is still to be released.
func (d *Driver) Release(ctx context.Context, ref cloud.Ref) (ended bool, err error) {
	instances, err := d.instancesOf(ctx, ref)
	if err != nil {
		return false, err
	}
	gone := map[string]bool{}
	var failures []error
	for _, instance := range instances {
		gone[aws.ToString(instance.InstanceId)] = true
		failures = append(failures, d.terminate(ctx, instance))
	}
	if err := errors.Join(failures...); err != nil {
		return false, err
	}
	if err := d.removeParts(ctx, ref.ID, gone); err != nil {
		return false, err
	}
	// The end of a duplicate says nothing of the instance that ref names.
	return gone[ref.CloudID] || (ref.CloudID == "" && len(gone) > 0), nil
}

// terminate returns once EC2 shows the instance as terminated. That it is not found proves nothing.
// It takes one instance, because one bad id fails a whole batch.
func (d *Driver) terminate(ctx context.Context, instance types.Instance) error {
	if terminated(instance) {
		return nil
	}
	id := aws.ToString(instance.InstanceId)
	accepted := state(instance) == types.InstanceStateNameShuttingDown
	return pace.Converge(ctx, func() (string, error) {
		if !accepted {
			_, err := d.ec2.TerminateInstances(ctx, &ec2sdk.TerminateInstancesInput{InstanceIds: []string{id}})
			if code(err) == "OperationNotPermitted" {
				return "", fmt.Errorf("instance %s is protected; turn off its termination protection to let it go: %w", id, err)
			}
			if err != nil && !unsettled(err) {
				return "", err
			}
			accepted = err == nil
		}
		now, err := d.instances(ctx, filter("instance-id", id))
		if err != nil || (len(now) == 1 && terminated(now[0])) {
			return "", err
		}
		return "instance " + id + " to terminate", nil
	})
}

// removeParts returns once EC2 shows no part of a machine. One that cannot be removed does not keep the others.
func (d *Driver) removeParts(ctx context.Context, id string, gone map[string]bool) error {
	return pace.Converge(ctx, func() (string, error) {
		parts, err := d.parts(ctx, d.machineLabels(id))
		if len(parts) == 0 {
			return "", err
		}
		var failures []error
		for _, part := range parts {
			switch {
			case part.holder == "":
				if err := part.remove(ctx); !unsettled(err) {
					failures = append(failures, err)
				}
			case !gone[part.holder]:
				failures = append(failures, fmt.Errorf("%s is attached to instance %s, which EC2 does not show as this machine's; if that lasts, detach it", part.id, part.holder))
			}
		}
		return parts[0].id + " to go", errors.Join(failures...)
	})
}
