package nodes

import (
	"maps"

	"github.com/loopwright/loopwright/internal/plan"
)

// The settings of a component that may be overridden.
const (
	ImageSetting    = "image"
	ReplicasSetting = "replicas"
	NameSetting     = "service_component_name_override"
)

// Setting returns what a component's node says of a setting as it starts.
func Setting(node plan.Node, name string) any { return atStart(node)[name] }

// Override returns a component's node with another value for a setting, whichever stage gave the old one.
func Override(node plan.Node, name string, value any) plan.Node {
	node.Properties = merge(node.Properties, nil)
	node.Properties[name] = value
	node.OperationInputs = maps.Clone(node.OperationInputs)
	for _, operation := range []string{"create", "start"} {
		if _, given := node.OperationInputs[operation][name]; given {
			node.OperationInputs[operation] = maps.Clone(node.OperationInputs[operation])
			node.OperationInputs[operation][name] = value
		}
	}
	return node
}

// IsPolicy reports whether a node stands for one policy, or for all that a filter selects.
func IsPolicy(node plan.Node) bool { return isAny(node, PolicyType, PolicyFilterType) }

// IsDatabase reports whether a node stands for a database, or for the server of some.
func IsDatabase(node plan.Node) bool { return isAny(node, DatabaseType, DatabaseClusterType) }
