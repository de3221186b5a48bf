package ec2

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// part is something of a machine that can outlive its instance.
type part struct {
	id   string
	tags []types.Tag
	// holder is the instance whose attachment keeps it from being removed.
	holder string
	remove func(context.Context) error
}

// parts lists addresses, interfaces and volumes, in the order in which they can be removed.
func (d *Driver) parts(ctx context.Context, ours labels) ([]part, error) {
	var all []part
	for _, list := range []func(context.Context, labels) ([]part, error){d.addressParts, d.interfaceParts, d.volumeParts} {
		parts, err := list(ctx, ours)
		if err != nil {
			return nil, err
		}
		all = append(all, parts...)
	}
	return slices.DeleteFunc(all, func(p part) bool { return !ours.on(p.tags) }), nil
}

func (d *Driver) addressParts(ctx context.Context, ours labels) ([]part, error) {
	addresses, err := d.addresses(ctx, ours)
	var parts []part
	for _, address := range addresses {
		parts = append(parts, part{id: aws.ToString(address.AllocationId), tags: address.Tags, remove: func(ctx context.Context) error {
			return d.releaseAddress(ctx, address)
		}})
	}
	return parts, err
}

func (d *Driver) interfaceParts(ctx context.Context, ours labels) ([]part, error) {
	input := &ec2sdk.DescribeNetworkInterfacesInput{Filters: ours.filters(), MaxResults: aws.Int32(pageSize)}
	interfaces, err := readAll(ctx, ec2sdk.NewDescribeNetworkInterfacesPaginator(d.ec2, input),
		func(page *ec2sdk.DescribeNetworkInterfacesOutput) []types.NetworkInterface {
			return page.NetworkInterfaces
		})
	var parts []part
	for _, nic := range interfaces {
		p := part{id: aws.ToString(nic.NetworkInterfaceId), tags: nic.TagSet, remove: func(ctx context.Context) error {
			_, err := d.ec2.DeleteNetworkInterface(ctx, &ec2sdk.DeleteNetworkInterfaceInput{NetworkInterfaceId: nic.NetworkInterfaceId})
			return err
		}}
		if nic.Attachment != nil && nic.Attachment.Status != types.AttachmentStatusDetached {
			p.holder = aws.ToString(nic.Attachment.InstanceId)
		}
		parts = append(parts, p)
	}
	return parts, err
}

func (d *Driver) volumeParts(ctx context.Context, ours labels) ([]part, error) {
	input := &ec2sdk.DescribeVolumesInput{Filters: ours.filters(), MaxResults: aws.Int32(pageSize)}
	volumes, err := readAll(ctx, ec2sdk.NewDescribeVolumesPaginator(d.ec2, input),
		func(page *ec2sdk.DescribeVolumesOutput) []types.Volume { return page.Volumes })
	var parts []part
	for _, volume := range volumes {
		if volume.State == types.VolumeStateDeleted {
			continue
		}
		p := part{id: aws.ToString(volume.VolumeId), tags: volume.Tags, remove: func(ctx context.Context) error {
			_, err := d.ec2.DeleteVolume(ctx, &ec2sdk.DeleteVolumeInput{VolumeId: volume.VolumeId})
			return err
		}}
		for _, attachment := range volume.Attachments {
			if attachment.State != types.VolumeAttachmentStateDetached {
				p.holder = aws.ToString(attachment.InstanceId)
			}
		}
		parts = append(parts, p)
	}
	return parts, err
}
