package ec2

import (
	"context"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/loopwright/loopwright/internal/fault"
)

var (
	subnetID = regexp.MustCompile(`^subnet-[0-9a-f]{8,17}$`)
	groupID  = regexp.MustCompile(`^sg-[0-9a-f]{8,17}$`)
)

// place is where an instance goes. Without a subnet, EC2 takes one of the default VPC.
type place struct{ vpc, subnet string }

// place picks the first of the networks that is in the zone. Any zone will do for "".
func (d *Driver) place(ctx context.Context, networks []string, zone string) (place, error) {
	if len(networks) == 0 {
		return d.defaultPlace(ctx)
	}
	for _, network := range networks {
		subnet, err := d.subnet(ctx, network)
		if err != nil {
			return place{}, err
		}
		if zone == "" || zone == aws.ToString(subnet.AvailabilityZone) {
			return place{vpc: aws.ToString(subnet.VpcId), subnet: aws.ToString(subnet.SubnetId)}, nil
		}
	}
	return place{}, fault.Permanentf("networks: none is in the zone %q; add a subnet there, or take it out of zones", zone)
}

func (d *Driver) defaultPlace(ctx context.Context) (place, error) {
	input := &ec2sdk.DescribeVpcsInput{Filters: []types.Filter{filter("is-default", "true")}}
	vpcs, err := readAll(ctx, ec2sdk.NewDescribeVpcsPaginator(d.ec2, input),
		func(page *ec2sdk.DescribeVpcsOutput) []types.Vpc { return page.Vpcs })
	if err != nil {
		return place{}, atKey("networks", err)
	}
	if len(vpcs) == 0 {
		return place{}, fault.Permanentf("networks: %s has no default VPC; name a subnet", d.options.Region)
	}
	return place{vpc: aws.ToString(vpcs[0].VpcId)}, nil
}

// subnet finds a subnet by its id or its Name tag.
func (d *Driver) subnet(ctx context.Context, name string) (types.Subnet, error) {
	by := "tag:Name"
	if subnetID.MatchString(name) {
		by = "subnet-id"
	}
	input := &ec2sdk.DescribeSubnetsInput{Filters: []types.Filter{filter(by, name)}}
	subnets, err := readAll(ctx, ec2sdk.NewDescribeSubnetsPaginator(d.ec2, input),
		func(page *ec2sdk.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	switch {
	case err != nil:
		return types.Subnet{}, atKey("networks", err)
	case len(subnets) == 0:
		return types.Subnet{}, fault.Permanentf("networks: %s has no subnet %q", d.options.Region, name)
	case len(subnets) > 1:
		return types.Subnet{}, fault.Permanentf("networks: %d subnets are named %q; give an id", len(subnets), name)
	}
	return subnets[0], nil
}

// securityGroup returns the id of a group in a VPC, within which names are unique.
func (d *Driver) securityGroup(ctx context.Context, name, vpc string) (string, error) {
	by := "group-name"
	if groupID.MatchString(name) {
		by = "group-id"
	}
	input := &ec2sdk.DescribeSecurityGroupsInput{Filters: []types.Filter{filter(by, name), filter("vpc-id", vpc)}}
	groups, err := readAll(ctx, ec2sdk.NewDescribeSecurityGroupsPaginator(d.ec2, input),
		func(page *ec2sdk.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
	if err != nil {
		return "", atKey("security_groups", err)
	}
	if len(groups) == 0 {
		return "", fault.Permanentf("security_groups: %s has no group %q", vpc, name)
	}
	return aws.ToString(groups[0].GroupId), nil
}
