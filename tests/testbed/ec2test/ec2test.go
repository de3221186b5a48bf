// Package ec2test gives tests an EC2 account of their own. It is moto, behind a proxy that adds
// what moto lacks: client tokens, late visibility, paging and faults. Every address in it is a loopback one.
package ec2test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// What every account has. The proxy refuses any other access key.
const (
	Region          = "us-east-1"
	ZoneA           = "us-east-1a"
	ZoneB           = "us-east-1b"
	AccessKeyID     = "ec2test"
	SecretAccessKey = "ec2test-secret"
	Hardware        = "t3.small"
	KeyPair         = "operator"
	SecurityGroup   = "machines"
	// SubnetA and SubnetB are the names of the subnets in ZoneA and ZoneB.
	SubnetA = "machines-a"
	SubnetB = "machines-b"
)

// Cloud is one account.
type Cloud struct {
	// URL is the endpoint of EC2 and STS.
	URL     string
	Account string
	Image   string
	// Client acts on the account with no faults, and sees all of it at once.
	Client *ec2sdk.Client

	t     testing.TB
	proxy *proxy
}

// Start returns an account with no machines. It skips the test if moto is not installed.
//
// If addresses are given, each live instance has one of them as its private address: the one that has
// been free longest. A launch is refused with InsufficientFreeAddressesInSubnet while none is free.
func Start(t testing.TB, addresses ...string) *Cloud {
	t.Helper()
	tools.Find(t, "moto_server")
	moto, err := sharedMoto()
	require.NoError(t, err)

	account := moto.newAccount()
	p := newProxy(newBackend(moto.url, account, addresses))
	faulty, direct := httptest.NewServer(p), httptest.NewServer(p.direct())
	t.Cleanup(func() {
		faulty.Close()
		p.settle()
		direct.Close()
		p.backend.http.CloseIdleConnections()
	})
	c := &Cloud{URL: faulty.URL, Account: account, t: t, proxy: p, Client: ec2sdk.New(ec2sdk.Options{
		Region:       Region,
		BaseEndpoint: &direct.URL,
		Credentials:  credentials.NewStaticCredentialsProvider(AccessKeyID, SecretAccessKey, ""),
		Retryer:      aws.NopRetryer{},
	})}
	c.furnish(t.Context())
	return c
}

func (c *Cloud) furnish(ctx context.Context) {
	vpc, err := c.Client.CreateVpc(ctx, &ec2sdk.CreateVpcInput{CidrBlock: new("127.77.0.0/16")})
	require.NoError(c.t, err)
	for i, place := range []struct{ zone, name string }{{ZoneA, SubnetA}, {ZoneB, SubnetB}} {
		subnet, err := c.Client.CreateSubnet(ctx, &ec2sdk.CreateSubnetInput{
			VpcId: vpc.Vpc.VpcId, AvailabilityZone: &place.zone, CidrBlock: new(fmt.Sprintf("127.77.%d.0/20", 16*i)),
			TagSpecifications: []types.TagSpecification{{
				ResourceType: types.ResourceTypeSubnet, Tags: []types.Tag{{Key: new("Name"), Value: &place.name}},
			}},
		})
		require.NoError(c.t, err)
		c.proxy.backend.addSubnet(*subnet.Subnet.SubnetId, place.zone)
	}
	_, err = c.Client.CreateSecurityGroup(ctx, &ec2sdk.CreateSecurityGroupInput{
		VpcId: vpc.Vpc.VpcId, GroupName: new(SecurityGroup), Description: new("test machines"),
	})
	require.NoError(c.t, err)
	_, err = c.Client.CreateKeyPair(ctx, &ec2sdk.CreateKeyPairInput{KeyName: new(KeyPair), KeyType: types.KeyTypeEd25519})
	require.NoError(c.t, err)
	image, err := c.Client.RegisterImage(ctx, &ec2sdk.RegisterImageInput{Name: new("linux")})
	require.NoError(c.t, err)
	c.Image = *image.ImageId
}

// Instance is an instance that is not terminated.
type Instance struct {
	ID, Zone, PrivateAddress, PublicAddress string
	Tags                                    map[string]string
}

// Instances returns the instances that are not terminated, hidden ones included.
// It and Objects may be called from any goroutine, and from cleanups.
func (c *Cloud) Instances() []Instance {
	found, err := c.Client.DescribeInstances(context.WithoutCancel(c.t.Context()), &ec2sdk.DescribeInstancesInput{
		Filters: []types.Filter{{Name: new("instance-state-name"), Values: []string{"pending", "running", "stopping", "stopped", "shutting-down"}}},
	})
	if !assert.NoError(c.t, err) {
		return nil
	}
	var instances []Instance
	for _, reservation := range found.Reservations {
		for _, i := range reservation.Instances {
			instance := Instance{
				ID: *i.InstanceId, Zone: *i.Placement.AvailabilityZone, Tags: map[string]string{},
				PrivateAddress: aws.ToString(i.PrivateIpAddress), PublicAddress: aws.ToString(i.PublicIpAddress),
			}
			for _, tag := range i.Tags {
				instance.Tags[*tag.Key] = aws.ToString(tag.Value)
			}
			instances = append(instances, instance)
		}
	}
	return instances
}

// Objects returns the sorted ids of those instances, and of all volumes, interfaces and Elastic IPs.
func (c *Cloud) Objects() []string {
	var ids []string
	for _, instance := range c.Instances() {
		ids = append(ids, instance.ID)
	}
	for _, kind := range []struct{ action, set, id string }{
		{"DescribeVolumes", "volumeSet", "volumeId"},
		{"DescribeNetworkInterfaces", "networkInterfaceSet", "networkInterfaceId"},
		{"DescribeAddresses", "addressesSet", "allocationId"},
	} {
		found := c.proxy.backend.do(form(kind.action))
		assert.True(c.t, found.ok(), "%s: %s", kind.action, found.body.text("Message"))
		for _, item := range found.body.find(kind.set).Children {
			ids = append(ids, item.text(kind.id))
		}
	}
	slices.Sort(ids)
	return ids
}
