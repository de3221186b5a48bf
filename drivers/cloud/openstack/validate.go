package openstack

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	maxUserDataBytes = 65535 / 4 * 3 // Nova's limit applies after encoding
	maxMetadataBytes = 255
)

var metadataKey = regexp.MustCompile(`^[a-zA-Z0-9_:. -]{1,255}$`)

// Validate logs in afresh, and looks up all that the template names.
func (d *Driver) Validate(ctx context.Context, template cloud.Template) []error {
	problems := checkTemplate(template)
	s, err := d.logIn(ctx)
	if err != nil {
		return append(problems, fmt.Errorf("openstack: the credentials could not be confirmed: %w", err))
	}
	_, unresolved := s.plan(ctx, template)
	return slices.Concat(problems, unresolved, s.checkKeyPair(ctx, template.KeyPair), s.checkZones(ctx, template.Zones), s.checkVolumes(ctx, template.Volumes))
}

// checkTemplate finds the problems that need no call.
func checkTemplate(template cloud.Template) []error {
	var problems []error
	need := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	need(len(template.UserData) <= maxUserDataBytes, "user_data: it has %d bytes, and Nova takes %d", len(template.UserData), maxUserDataBytes)
	need(template.PublicAddress || template.AddressPool == "", "address_pool: it has no effect without public_address")
	for i, volume := range template.Volumes {
		need(volume.SizeGiB > 0, "volumes[%d].size_gib: it must be at least 1", i)
	}
	for _, key := range slices.Sorted(maps.Keys(template.Tags)) {
		need(key != cloud.InstallationLabel && key != cloud.MachineLabel && key != volumeLabel, "tags: %q is reserved; choose another name", key)
		need(metadataKey.MatchString(key), "tags: the name %q must be 1 to 255 letters, digits, spaces and any of _:.-", key)
		need(len(template.Tags[key]) <= maxMetadataBytes, "tags: the value of %q has more than %d bytes", key, maxMetadataBytes)
	}
	return problems
}

func (s *session) checkKeyPair(ctx context.Context, name string) []error {
	if name == "" {
		return nil
	}
	err := s.nova.get(ctx, "os-keypairs/"+url.PathEscape(name), nil)
	if notFound(err) {
		err = fault.Permanentf("the user has no key pair %q", name)
	}
	if err != nil {
		return []error{fmt.Errorf("key_pair: %w", err)}
	}
	return nil
}

func (s *session) checkZones(ctx context.Context, zones []string) (problems []error) {
	if len(zones) == 0 {
		return nil
	}
	known, err := s.nova.zones(ctx)
	if err != nil {
		return []error{fmt.Errorf("zones: %w", err)}
	}
	for _, zone := range zones {
		if !slices.Contains(known, zone) {
			problems = append(problems, fmt.Errorf("zones: %q is not one of %s", zone, strings.Join(known, ", ")))
		}
	}
	return problems
}

func (s *session) checkVolumes(ctx context.Context, volumes []cloud.Volume) (problems []error) {
	if len(volumes) == 0 {
		return nil
	}
	var reply struct {
		Types []named `json:"volume_types"`
	}
	if err := s.cinder.get(ctx, "types", &reply); err != nil {
		return []error{fmt.Errorf("volumes: %w", err)}
	}
	for i, volume := range volumes {
		if _, err := s.pick("volume type", volume.Type, reply.Types); err != nil && volume.Type != "" {
			problems = append(problems, fmt.Errorf("volumes[%d].type: %w", i, err))
		}
	}
	return problems
}
