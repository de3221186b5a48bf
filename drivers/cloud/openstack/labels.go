package openstack

import (
	"maps"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud"
)

// Any filter may be ignored without a word, so whose an object is, is always read from the object.

// volumeLabel holds a volume's place in the template.
const volumeLabel = "loopwright-volume"

func serverName(request cloud.Request) string { return request.Name + "-" + request.ID }

// partName ends with the place of a port or a volume in the template.
func partName(request cloud.Request, place int) string {
	return serverName(request) + "-" + strconv.Itoa(place)
}

func machineTag(id string) string { return cloud.MachineLabel + "=" + id }

// metadata labels a server or a volume, on top of what else it is to have.
func (s *session) metadata(id string, others map[string]string) map[string]string {
	metadata := map[string]string{}
	maps.Copy(metadata, others)
	metadata[cloud.InstallationLabel], metadata[cloud.MachineLabel] = s.installation, id
	return metadata
}

// machineIn returns the ID in metadata, or "" if that is not this installation's.
func (s *session) machineIn(metadata map[string]string) string {
	if metadata[cloud.InstallationLabel] != s.installation {
		return ""
	}
	return metadata[cloud.MachineLabel]
}

// description labels a port or a floating IP. Neutron's tags would take a second call.
func (s *session) description(id string) string {
	return cloud.InstallationLabel + "=" + s.installation + " " + machineTag(id)
}

// described is what ports and floating IPs share.
type described struct {
	ID          string `json:"id"`
	Project     string `json:"tenant_id"`
	Description string `json:"description"`
}

// machineOf returns the ID on an object, or "" if that is not this installation's.
// Neutron shows an administrator all projects, and another may be a cloud of the same installation.
func (s *session) machineOf(object described) string {
	if id, ours := strings.CutPrefix(object.Description, s.description("")); ours && object.Project == s.project {
		return id
	}
	return ""
}

// anyMachine is the ID that asks for the objects of all of the installation's machines.
const anyMachine = "*"

func matches(found, wanted string) bool {
	return found != "" && (found == wanted || wanted == anyMachine)
}
