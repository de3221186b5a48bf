package openstacktest

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"
)

var (
	metadataKey = regexp.MustCompile(`^[a-zA-Z0-9_:. -]{1,255}$`)
	serverTag   = regexp.MustCompile(`^[^,/]{1,60}$`)
)

type serverRequest struct {
	Name, ImageRef, FlavorRef string
	Metadata                  map[string]string
	Tags                      []string
	Networks                  []struct{ Port string }
	Zone                      string `json:"availability_zone"`
	KeyPair                   string `json:"key_name"`
	UserData                  []byte `json:"user_data"`
	ConfigDrive               bool   `json:"config_drive"`
}

// problem is "" for a request that Nova would take.
func (s serverRequest) problem(microversion int) string {
	switch {
	case s.Name == "" || len(s.Name) > 255:
		return "Invalid input for field/attribute name."
	case s.ImageRef != ImageID:
		return "Image " + s.ImageRef + " could not be found."
	case s.FlavorRef != flavorID:
		return "Flavor " + s.FlavorRef + " could not be found."
	case s.KeyPair != "" && s.KeyPair != KeyPair:
		return "Invalid key_name provided."
	case s.Zone != "" && s.Zone != ZoneA && s.Zone != ZoneB:
		return "The requested availability zone is not available"
	case base64.StdEncoding.EncodedLen(len(s.UserData)) > 65535:
		return "Invalid input for field/attribute user_data."
	case len(s.Networks) == 0:
		return "Invalid input for field/attribute server. 'networks' is a required property"
	case s.Tags != nil && microversion < takesTagsSince:
		return "Additional properties are not allowed ('tags' was unexpected)"
	case slices.ContainsFunc(s.Tags, func(tag string) bool { return !serverTag.MatchString(tag) }):
		return "Invalid input for field/attribute tags."
	}
	for key, value := range s.Metadata {
		if !metadataKey.MatchString(key) || len(value) > 255 {
			return "Invalid input for field/attribute metadata."
		}
	}
	return ""
}

func (c *Cloud) createServer(r call) reply {
	var body struct{ Server serverRequest }
	if err := r.decode(&body); err != nil {
		return r.invalid("%v", err)
	}
	asked := body.Server
	if problem := asked.problem(r.microversion); problem != "" {
		return r.invalid("%s", problem)
	}
	s := &Server{
		ID: uuid.NewString(), Name: asked.Name, Status: "BUILD", TaskState: "scheduling", Zone: asked.Zone, KeyPair: asked.KeyPair,
		UserData: string(asked.UserData), Metadata: asked.Metadata, Tags: asked.Tags, ConfigDrive: asked.ConfigDrive,
		created: time.Now(), due: time.Now().Add(workTime), buildFault: c.settings.BuildFault,
	}
	for _, network := range asked.Networks {
		if p := byID(c.ports, network.Port); p == nil {
			return r.invalid("Port id %s could not be found.", network.Port)
		} else if p.Server != "" {
			return r.fail(http.StatusConflict, "Port %s is still in use.", p.ID)
		}
		s.Ports = append(s.Ports, network.Port)
	}
	if used := len(c.listedServers()); c.overQuota("server", used) {
		status := http.StatusForbidden
		if c.settings.Microversion < 0 {
			status = http.StatusRequestEntityTooLarge
		}
		return r.fail(status, "Quota exceeded for instances: Requested 1, but already used %d of %d instances", used, c.settings.Quota["server"])
	}
	c.servers = append(c.servers, s)
	return reply{status: http.StatusAccepted, body: object{"server": object{"id": s.ID, "OS-DCF:diskConfig": "MANUAL"}}}
}
