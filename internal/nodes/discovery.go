package nodes

import (
	"fmt"
	"math"
	"net"
	"strconv"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/plan"
)

// DockerHost is a node that selects a host: by its name, or else by part of it and a location.
type DockerHost struct {
	Override string
	Search   string
	Location string
}

func (h DockerHost) String() string {
	if h.Override != "" {
		return "named " + h.Override
	}
	return fmt.Sprintf("with %q in its name at location %q", h.Search, h.Location)
}

// DecodeDockerHost reads a SelectedDockerHost node.
func DecodeDockerHost(node plan.Node) (DockerHost, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	host := DockerHost{
		Override: properties.get("docker_host_override").text(),
		Search:   properties.get("name_search").text(),
		Location: properties.get("location_id").text(),
	}
	return host, findings
}

func preconfigure(relationship plan.Relationship, findings *Findings) field {
	return field{value: relationship.OperationInputs["preconfigure"], findings: findings}
}

// DecodeConnection returns the name that a component_connected_to gives its target, or "".
func DecodeConnection(relationship plan.Relationship) (string, Findings) {
	var findings Findings
	override := preconfigure(relationship, &findings).get("target_name_override").text()
	return override, findings
}

// DecodeRegistration reads a component_registered_to.
func DecodeRegistration(relationship plan.Relationship) (kv.Service, Findings) {
	var findings Findings
	inputs := preconfigure(relationship, &findings)
	port := inputs.get("port_to_register")
	number := port.integer(0, math.MaxUint16)
	if number == 0 && !port.deferred() && len(findings.Problems) == 0 {
		port.mustBe("a port")
	}
	service := kv.Service{
		Name:      inputs.get("name_to_register").requiredText(),
		Addresses: []string{net.JoinHostPort(inputs.get("address_to_register").requiredText(), strconv.Itoa(number))},
	}
	return service, findings
}
