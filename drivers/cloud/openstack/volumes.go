package openstack

import (
	"context"
	"slices"
	"strconv"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
	"github.com/loopwright/loopwright/internal/fault"
)

// makeVolumes returns one volume for each of the template's, and creates those that are missing.
func (s *session) makeVolumes(ctx context.Context, request cloud.Request) ([]volume, error) {
	if len(request.Template.Volumes) == 0 {
		return nil, nil
	}
	existing, err := s.volumes(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	var chosen []volume
	for place := range request.Template.Volumes {
		twins := where(existing, func(v volume) bool { return v.Metadata[volumeLabel] == strconv.Itoa(place) && v.Status != "deleting" })
		if len(twins) == 0 {
			id, err := s.createVolume(ctx, request, place)
			if err != nil {
				return nil, err
			}
			twins = []volume{{ID: id, Status: "creating"}}
		}
		taken := slices.IndexFunc(twins, func(v volume) bool { return v.server() != "" || v.Status == "reserved" || v.Status == "attaching" })
		chosen = append(chosen, twins[max(taken, 0)])
	}
	return chosen, nil
}

func (s *session) createVolume(ctx context.Context, request cloud.Request, place int) (string, error) {
	type newVolume struct {
		Name     string            `json:"name"`
		Size     int               `json:"size"`
		Type     string            `json:"volume_type,omitempty"`
		Zone     string            `json:"availability_zone,omitempty"`
		Metadata map[string]string `json:"metadata"`
	}
	wanted := request.Template.Volumes[place]
	body := newVolume{Name: partName(request, place), Size: wanted.SizeGiB, Type: wanted.Type, Metadata: s.metadata(request.ID, request.Template.Tags)}
	body.Metadata[volumeLabel] = strconv.Itoa(place)
	if request.Zone != "" {
		// Cinder has zones of its own. Where their names are Nova's, a volume must often be in its server's.
		zones, err := s.cinder.zones(ctx)
		if err != nil {
			return "", err
		}
		if slices.Contains(zones, request.Zone) {
			body.Zone = request.Zone
		}
	}
	return s.cinder.create(ctx, "volumes", "volume", map[string]newVolume{"volume": body})
}

// attachVolumes takes one at a time, so that the guest sees them in the template's order. It returns their ids.
func (s *session) attachVolumes(ctx context.Context, request cloud.Request, serverID string) (ids []string, err error) {
	err = pace.Converge(ctx, func() (string, error) {
		volumes, err := s.makeVolumes(ctx, request)
		ids = nil
		for place, v := range volumes {
			if v.Status != "in-use" || v.server() != serverID {
				return "volume " + v.ID + " to be attached", s.attach(ctx, v, serverID, request.Template.Volumes[place].Device)
			}
			ids = append(ids, v.ID)
		}
		return "", err
	})
	return ids, err
}

// attach does nothing to a volume that is not ready for it yet.
func (s *session) attach(ctx context.Context, v volume, serverID, device string) error {
	type attachment struct {
		Volume string `json:"volumeId"`
		Device string `json:"device,omitempty"`
	}
	switch {
	case v.Status == "error":
		return fault.Permanentf("volume %s is in error; Cinder may have no room for it", v.ID)
	case v.server() != "" && v.server() != serverID:
		return fault.Permanentf("volume %s is attached to another server, %s", v.ID, v.server())
	case v.Status != "available":
		return nil
	}
	return unlessBusy(s.nova.post(ctx, serverPath(serverID)+"/os-volume_attachments", map[string]attachment{"volumeAttachment": {v.ID, device}}))
}
