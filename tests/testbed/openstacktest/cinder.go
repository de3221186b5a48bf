package openstacktest

import (
	"encoding/json"
	"maps"
	"net/http"
	"time"

	"github.com/google/uuid"
)

func renderVolume(v *Volume) object {
	attachments := []object{}
	if v.Server != "" && v.Status != "reserved" {
		attachments = append(attachments, object{"volume_id": v.ID, "server_id": v.Server, "device": v.Device})
	}
	return object{"id": v.ID, "name": v.Name, "status": v.Status, "size": v.SizeGiB, "metadata": maps.Clone(v.Metadata), "attachments": attachments}
}

func (c *Cloud) listVolumes(r call) reply {
	var wanted map[string]string
	if filter := r.URL.Query().Get("metadata"); filter != "" && json.Unmarshal([]byte(filter), &wanted) != nil {
		return r.invalid("Invalid metadata filter.")
	}
	return c.page(r, "volumes", newestFirst(c.volumes, renderVolume), func(item object, _, _ string) bool {
		for key, value := range wanted {
			if item["metadata"].(map[string]string)[key] != value {
				return false
			}
		}
		return true
	})
}

func (c *Cloud) createVolume(r call) reply {
	var body struct {
		Volume struct {
			Name     string
			Size     int
			Metadata map[string]string
			Type     string `json:"volume_type"`
			Zone     string `json:"availability_zone"`
		}
	}
	if err := r.decode(&body); err != nil {
		return r.invalid("%v", err)
	}
	asked := body.Volume
	switch {
	case asked.Size < 1:
		return r.invalid("Invalid input for field/attribute size.")
	case asked.Zone != "" && asked.Zone != ZoneA:
		return r.invalid("Availability zone '%s' is invalid.", asked.Zone)
	case asked.Type != "" && asked.Type != VolumeType:
		return r.fail(http.StatusNotFound, "Volume type with name %s could not be found.", asked.Type)
	case c.overQuota("volume", len(c.volumes)):
		return r.fail(http.StatusRequestEntityTooLarge, "VolumeLimitExceeded: Maximum number of volumes allowed (%d) exceeded for quota 'volumes'.", c.settings.Quota["volume"])
	}
	v := &Volume{
		ID: uuid.NewString(), Name: asked.Name, Status: "creating", Type: asked.Type, Zone: asked.Zone,
		SizeGiB: asked.Size, Metadata: asked.Metadata, due: time.Now().Add(workTime),
	}
	c.volumes = append(c.volumes, v)
	return reply{status: http.StatusAccepted, body: object{"volume": renderVolume(v)}}
}

func (c *Cloud) deleteVolume(r call) reply {
	v := byID(c.volumes, r.PathValue("id"))
	switch {
	case v == nil:
		return r.fail(http.StatusNotFound, "Volume %s could not be found.", r.PathValue("id"))
	case (v.Status != "available" && v.Status != "error") || v.HasSnapshot:
		return r.invalid("Invalid volume: Volume status must be available or error, and it must not be attached or have snapshots.")
	}
	v.Status, v.due = "deleting", time.Now().Add(workTime)
	return reply{status: http.StatusAccepted}
}
