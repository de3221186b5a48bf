package ec2

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/uuid"

	"github.com/loopwright/loopwright/drivers/cloud"
)

const (
	maxUserDataBytes = 16 << 10
	maxTags          = 47 // EC2 allows 50, and the name and the labels take three
	maxVolumes       = 21 // /dev/sdf to /dev/sdz
	maxVolumeGiB     = 64 << 10
)

// Validate looks up all that the template names. If nothing is amiss, it asks for a dry run of the launch.
func (d *Driver) Validate(ctx context.Context, template cloud.Template) []error {
	problems := checkTemplate(template)
	if err := d.identify(ctx); err != nil {
		return append(problems, classify(atKey("ec2: the credentials could not be confirmed", err)))
	}
	problems = append(problems,
		atKey("image", d.checkImage(ctx, template.Image)),
		atKey("hardware", d.checkHardware(ctx, template.Hardware)),
		atKey("key_pair", d.checkKeyPair(ctx, template.KeyPair)))
	problems = slices.Concat(problems, d.checkZones(ctx, template.Zones), d.checkNetworks(ctx, template))
	if errors.Join(problems...) == nil {
		problems = append(problems, atKey("a dry run of the launch failed", d.dryRun(ctx, template)))
	}
	var distinct []error
	for _, problem := range problems {
		if problem != nil && !slices.ContainsFunc(distinct, func(e error) bool { return e.Error() == problem.Error() }) {
			distinct = append(distinct, classify(problem))
		}
	}
	return distinct
}

// checkTemplate finds the problems that need no call.
func checkTemplate(template cloud.Template) []error {
	var problems []error
	need := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	need(template.Image != "", "image: give the id of an AMI")
	need(template.Hardware != "", "hardware: give an instance type, such as t3.small")
	need(len(template.UserData) <= maxUserDataBytes, "user_data: it has %d bytes, and EC2 takes %d", len(template.UserData), maxUserDataBytes)
	need(template.PublicAddress || template.AddressPool == "", "address_pool: it has no effect without public_address")
	need(len(template.Volumes) <= maxVolumes, "volumes: there are %d, and the limit is %d", len(template.Volumes), maxVolumes)
	for i, volume := range template.Volumes {
		need(volume.SizeGiB > 0 && volume.SizeGiB <= maxVolumeGiB, "volumes[%d].size_gib: it must be from 1 to %d", i, maxVolumeGiB)
	}
	need(len(template.Tags) <= maxTags, "tags: there are %d, and the limit is %d", len(template.Tags), maxTags)
	for _, key := range slices.Sorted(maps.Keys(template.Tags)) {
		reserved := key == cloud.InstallationLabel || key == cloud.MachineLabel || strings.HasPrefix(key, "aws:")
		need(!reserved, "tags: %q is reserved; choose another name", key)
	}
	return problems
}

func (d *Driver) checkImage(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	found, err := d.ec2.DescribeImages(ctx, &ec2sdk.DescribeImagesInput{ImageIds: []string{id}})
	switch {
	case strings.HasPrefix(code(err), "InvalidAMIID."), err == nil && len(found.Images) == 0:
		return fmt.Errorf("%s has no AMI %q that this account may use", d.options.Region, id)
	case err == nil && found.Images[0].State != types.ImageStateAvailable:
		return fmt.Errorf("%s is %s", id, found.Images[0].State)
	}
	return err
}

func (d *Driver) checkHardware(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	_, err := d.ec2.DescribeInstanceTypes(ctx, &ec2sdk.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{types.InstanceType(name)}})
	if strings.HasPrefix(code(err), "InvalidInstanceType") {
		return fmt.Errorf("%s has no instance type %q", d.options.Region, name)
	}
	return err
}

func (d *Driver) checkKeyPair(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	_, err := d.ec2.DescribeKeyPairs(ctx, &ec2sdk.DescribeKeyPairsInput{KeyNames: []string{name}})
	if code(err) == "InvalidKeyPair.NotFound" {
		return fmt.Errorf("%s has no key pair %q", d.options.Region, name)
	}
	return err
}

func (d *Driver) checkZones(ctx context.Context, zones []string) []error {
	if len(zones) == 0 {
		return nil
	}
	found, err := d.ec2.DescribeAvailabilityZones(ctx, &ec2sdk.DescribeAvailabilityZonesInput{})
	if err != nil {
		return []error{atKey("zones", err)}
	}
	var known []string
	for _, zone := range found.AvailabilityZones {
		known = append(known, aws.ToString(zone.ZoneName))
	}
	var problems []error
	for _, zone := range zones {
		if !slices.Contains(known, zone) {
			problems = append(problems, fmt.Errorf("zones: %q is not one of %s", zone, strings.Join(known, ", ")))
		}
	}
	return problems
}

// checkNetworks has a nil for each check that passed.
func (d *Driver) checkNetworks(ctx context.Context, template cloud.Template) []error {
	var problems []error
	for _, network := range template.Networks {
		_, err := d.subnet(ctx, network)
		problems = append(problems, err)
	}
	for _, zone := range zonesOf(template) {
		place, err := d.place(ctx, template.Networks, zone)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		for _, group := range template.SecurityGroups {
			_, err := d.securityGroup(ctx, group, place.vpc)
			problems = append(problems, err)
		}
	}
	return problems
}

// dryRun finds missing permissions, and parameters that do not go together.
func (d *Driver) dryRun(ctx context.Context, template cloud.Template) error {
	id := strings.ReplaceAll(uuid.NewString(), "-", "")
	input, err := d.launchInput(ctx, cloud.Request{ID: id, Name: "dry-run", Template: template, Zone: zonesOf(template)[0]})
	if err != nil {
		return err
	}
	input.DryRun = new(true)
	if _, err = d.ec2.RunInstances(ctx, input); code(err) == "DryRunOperation" {
		return nil
	}
	return err
}

// zonesOf lists the zones that a request can have.
func zonesOf(template cloud.Template) []string {
	if len(template.Zones) == 0 {
		return []string{""}
	}
	return template.Zones
}

// atKey says which part of the configuration err, if any, is about.
func atKey(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", key, err)
}
