package nodes

import (
	"slices"

	"github.com/loopwright/loopwright/internal/plan"
)

// Node and relationship types. Each also stands for those derived from it.
const (
	ComponentType   = "dcae.nodes.ContainerizedComponent"
	ApplicationType = "dcae.nodes.ContainerizedApplication"
	DockerHostType  = "dcae.nodes.SelectedDockerHost"

	platformType          = "dcae.nodes.ContainerizedPlatformComponent"
	dockerComponentType   = "dcae.nodes.DockerContainerForComponents"
	dockerPlatformType    = "dcae.nodes.DockerContainerForPlatforms"
	dockerApplicationType = "dcae.nodes.DockerContainer"

	ContainedInType  = "cloudify.relationships.contained_in"
	ConnectedToType  = "dcae.relationships.component_connected_to"
	RegisteredToType = "dcae.relationships.component_registered_to"
)

// ComponentTypes lists the types that DecodeComponent reads.
func ComponentTypes() []string {
	return []string{ComponentType, ApplicationType, dockerComponentType, dockerPlatformType, dockerApplicationType}
}

// IsComponent reports whether DecodeComponent reads the node.
func IsComponent(node plan.Node) bool { return isAny(node, ComponentTypes()...) }

func isDocker(node plan.Node) bool {
	return isAny(node, dockerComponentType, dockerPlatformType, dockerApplicationType)
}

func isAny(node plan.Node, types ...string) bool { return slices.ContainsFunc(types, node.Is) }

// AsStarted returns the nodes as get_attribute sees them: a component's
// properties lie under the inputs of its create and start.
func AsStarted(all []plan.Node) *plan.Plan {
	started := &plan.Plan{Nodes: slices.Clone(all)}
	for i, node := range all {
		if IsComponent(node) {
			started.Nodes[i].Properties = atStart(node)
		}
	}
	return started
}
