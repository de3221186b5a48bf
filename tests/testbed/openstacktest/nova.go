package openstacktest

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// These are microversions, after the "2.".
const (
	showsTagsSince = 26
	takesTagsSince = 52
	downCellsSince = 69
)

func (c *Cloud) newestMicroversion() int { return cmp.Or(c.settings.Microversion, 96) }

func (c *Cloud) novaVersion(call) reply {
	version := object{"id": "v2.0", "status": "SUPPORTED", "version": "", "min_version": ""}
	if newest := c.newestMicroversion(); newest > 0 {
		version = object{"id": "v2.1", "status": "CURRENT", "version": "2." + strconv.Itoa(newest), "min_version": "2.1"}
	}
	return reply{status: http.StatusOK, body: object{"version": version}}
}

func (r call) renderServer(s *Server) object {
	rendered := object{"id": s.ID, "status": "UNKNOWN", "tenant_id": ProjectID, "created": s.created.UTC().Format(time.RFC3339)}
	if s.CellDown {
		return rendered
	}
	maps.Copy(rendered, object{"name": s.Name, "status": s.Status, "metadata": maps.Clone(s.Metadata), "OS-EXT-STS:task_state": nullable(s.TaskState)})
	if r.microversion >= showsTagsSince {
		rendered["tags"] = append([]string{}, s.Tags...)
	}
	if s.Status == "ERROR" {
		rendered["fault"] = object{"code": http.StatusInternalServerError, "message": s.Fault}
	}
	return rendered
}

func nullable(value string) any {
	if value == "" {
		return nil
	}
	return value
}

func (c *Cloud) listedServers() []*Server {
	return slices.DeleteFunc(slices.Clone(c.servers), func(s *Server) bool { return s.Status == "SOFT_DELETED" })
}

// listServers shows those of a down cell only in a list that is neither filtered nor paged.
func (c *Cloud) listServers(r call) reply {
	name, err := regexp.Compile(r.URL.Query().Get("name"))
	if err != nil {
		return r.invalid("Invalid input for query parameters name.")
	}
	var reachable, down []*Server
	for _, s := range c.listedServers() {
		if s.CellDown {
			down = append(down, s)
		} else {
			reachable = append(reachable, s)
		}
	}
	answer := c.page(r, "servers", newestFirst(reachable, r.renderServer), func(item object, filter, value string) bool {
		s := byID(reachable, item["id"].(string))
		return (filter != "name" || name.MatchString(s.Name)) && (filter != "tags" || r.microversion < showsTagsSince || slices.Contains(s.Tags, value))
	})
	if r.URL.RawQuery == "" && r.microversion >= downCellsSince && len(down) > 0 {
		body := answer.body.(object)
		body["servers"] = append(newestFirst(down, r.renderServer), body["servers"].([]object)...)
	}
	return answer
}

func (c *Cloud) showServer(r call) reply {
	switch s := byID(c.servers, r.PathValue("id")); {
	case s == nil:
		return r.noServer()
	case s.CellDown && r.microversion < downCellsSince:
		return r.cellDown()
	default:
		return reply{status: http.StatusOK, body: object{"server": r.renderServer(s)}}
	}
}

func (r call) noServer() reply {
	return r.fail(http.StatusNotFound, "Instance %s could not be found.", r.PathValue("id"))
}

func (r call) cellDown() reply {
	return r.fail(http.StatusInternalServerError, "Unexpected API Error.")
}

// onServer makes the checks that come before any change to a server.
func (c *Cloud) onServer(handle func(call, *Server) reply) handler {
	return func(r call) reply {
		switch s := byID(c.servers, r.PathValue("id")); {
		case s == nil:
			return r.noServer()
		case s.CellDown:
			return r.cellDown()
		case s.Locked:
			return r.fail(http.StatusConflict, "Instance %s is locked", s.ID)
		default:
			return handle(r, s)
		}
	}
}

func (c *Cloud) deleteServer(_ call, s *Server) reply {
	if s.TaskState != "deleting" && s.TaskState != "soft-deleting" {
		s.TaskState, s.due = "deleting", time.Now().Add(workTime)
		// One that has never run is not kept.
		if c.settings.SoftDelete && s.Status != "BUILD" && s.Status != "ERROR" {
			s.TaskState = "soft-deleting"
		}
	}
	return reply{status: http.StatusNoContent}
}

func (c *Cloud) forceDelete(r call, s *Server) reply {
	var action map[string]*struct{}
	err := r.decode(&action)
	if _, forced := action["forceDelete"]; err != nil || !forced || len(action) != 1 {
		return r.invalid("There is no such action.")
	}
	s.TaskState, s.due = "deleting", time.Now().Add(workTime)
	return reply{status: http.StatusAccepted}
}

func (c *Cloud) attachVolume(r call, s *Server) reply {
	var body struct {
		VolumeAttachment struct{ VolumeID, Device string }
	}
	if err := r.decode(&body); err != nil {
		return r.invalid("%v", err)
	}
	v := byID(c.volumes, body.VolumeAttachment.VolumeID)
	switch {
	case s.Status != "ACTIVE":
		return r.fail(http.StatusConflict, "Cannot 'attach_volume' instance %s while it is in vm_state %s", s.ID, s.Status)
	case v == nil:
		return r.fail(http.StatusNotFound, "Volume %s could not be found.", body.VolumeAttachment.VolumeID)
	case v.Status != "available":
		return r.invalid("Invalid volume: Volume %s status must be available to reserve, but the status is %s.", v.ID, v.Status)
	}
	v.Status, v.Server, v.Device, v.due = "reserved", s.ID, body.VolumeAttachment.Device, time.Now().Add(workTime)
	return reply{status: http.StatusOK, body: object{"volumeAttachment": object{"id": v.ID, "volumeId": v.ID, "serverId": s.ID}}}
}
