package ec2

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
	"github.com/loopwright/loopwright/internal/fault"
)

// Finish gives the machine its Elastic IP, if it is to have one, and returns once Find shows that.
func (d *Driver) Finish(ctx context.Context, request cloud.Request, cloudID string) error {
	if !request.Template.PublicAddress {
		return nil
	}
	allocated := false
	return classify(pace.Converge(ctx, func() (string, error) {
		instance, err := d.liveInstance(ctx, cloud.Ref{ID: request.ID, CloudID: cloudID})
		if err != nil {
			return "", err
		}
		addresses, err := d.addresses(ctx, d.machineLabels(request.ID))
		switch {
		case err != nil:
			return "", err
		case len(addresses) > 0:
			allocated = false // should another worker take them all for spares, a new one is needed
			return d.keepOneAddress(ctx, instance, addresses)
		case !allocated:
			allocated = true
			err = d.allocateAddress(ctx, request)
		}
		return "a new Elastic IP to be shown", err
	}))
}

func (d *Driver) liveInstance(ctx context.Context, ref cloud.Ref) (types.Instance, error) {
	instances, err := d.instancesOf(ctx, ref)
	if err != nil {
		return types.Instance{}, err
	}
	if len(instances) == 0 {
		return types.Instance{}, fmt.Errorf("EC2 does not show machine %s", ref.ID)
	}
	if found := machine(instances[0]); found.State == cloud.Failed {
		return types.Instance{}, fault.Permanentf("machine %s cannot be given an address: %s", ref.ID, found.Reason)
	}
	return instances[0], nil
}

func (d *Driver) allocateAddress(ctx context.Context, request cloud.Request) error {
	const kind = types.ResourceTypeElasticIp
	_, err := d.ec2.AllocateAddress(ctx, &ec2sdk.AllocateAddressInput{
		Domain:            types.DomainTypeVpc,
		PublicIpv4Pool:    optional(request.Template.AddressPool),
		TagSpecifications: d.machineLabels(request.ID).addTo(ownTags(request, kind), kind),
	})
	return err
}

// keepOneAddress takes a step towards an instance with one address and no spare.
// AllocateAddress has no client token, so a lost reply or a second worker can leave spares.
func (d *Driver) keepOneAddress(ctx context.Context, instance types.Instance, addresses []types.Address) (awaited string, err error) {
	inUse := slices.IndexFunc(addresses, func(a types.Address) bool {
		return aws.ToString(a.PublicIp) == aws.ToString(instance.PublicIpAddress)
	})
	switch {
	case inUse < 0:
		awaited = "Elastic IP " + aws.ToString(addresses[0].PublicIp) + " to be associated"
		_, err = d.ec2.AssociateAddress(ctx, &ec2sdk.AssociateAddressInput{
			AllocationId: addresses[0].AllocationId, InstanceId: instance.InstanceId, AllowReassociation: new(true),
		})
	case len(addresses) > 1:
		awaited = "a spare Elastic IP to go"
		err = d.releaseAddress(ctx, addresses[(inUse+1)%len(addresses)])
	}
	if unsettled(err) {
		err = nil
	}
	return awaited, err
}

// addresses are sorted, so that several workers choose the same one. EC2 does not page them.
func (d *Driver) addresses(ctx context.Context, ours labels) ([]types.Address, error) {
	found, err := d.ec2.DescribeAddresses(ctx, &ec2sdk.DescribeAddressesInput{Filters: ours.filters()})
	if err != nil {
		return nil, err
	}
	addresses := slices.DeleteFunc(found.Addresses, func(a types.Address) bool { return !ours.on(a.Tags) })
	slices.SortFunc(addresses, func(a, b types.Address) int {
		return cmp.Compare(aws.ToString(a.AllocationId), aws.ToString(b.AllocationId))
	})
	return addresses, nil
}

func (d *Driver) releaseAddress(ctx context.Context, address types.Address) error {
	if aws.ToString(address.AssociationId) != "" {
		_, err := d.ec2.DisassociateAddress(ctx, &ec2sdk.DisassociateAddressInput{AssociationId: address.AssociationId})
		if err != nil && !unsettled(err) {
			return err
		}
	}
	_, err := d.ec2.ReleaseAddress(ctx, &ec2sdk.ReleaseAddressInput{AllocationId: address.AllocationId})
	return err
}
