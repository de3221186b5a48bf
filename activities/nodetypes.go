package activities

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const rootType = "cloudify.nodes.Root"

// preparation is what a node handler makes of one instance, without calling anything.
type preparation struct {
	nodes.Findings
	steps []Step
	// name is the component name that the instance needs for itself, if any.
	name string
}

// prepare hands an instance to the handler of its node type. A new type of node
// is a row here, with its steps and resource kinds; workflows do not change.
func (a *Activities) prepare(node plan.Node, owner runtime.Owner, instance store.Instance) (p preparation) {
	for _, handler := range []struct {
		nodeType string
		prepare  func(plan.Node, runtime.Owner, store.Instance) preparation
	}{
		{nodes.ComponentType, a.prepareComponent},
		{nodes.ApplicationType, a.prepareComponent},
		{nodes.PolicyType, a.preparePolicy},
		{nodes.PolicyFilterType, a.preparePolicyFilter},
	} {
		if node.Is(handler.nodeType) {
			return handler.prepare(node, owner, instance)
		}
	}
	if node.Type != rootType {
		p.Problemf("nodes of type %s cannot be installed: only containerized components and policies can", node.Type)
	}
	return p
}

// owner gives an instance its identity. It does not depend on the operation, so
// every attempt and every later operation arrives at the same names.
func (a *Activities) owner(deploymentID, incarnation string, instance store.Instance) runtime.Owner {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d/%s", incarnation, instance.Number, instance.Node))
	id := hex.EncodeToString(sum[:16])
	return runtime.Owner{
		ID: id, Installation: a.store.Installation(),
		Deployment: deploymentID, Node: instance.Node, Instance: instance.Node + "_" + id[:6],
	}
}

// Review finds out whether this site can install a plan, without calling any
// outside system, and which component names the deployment would need.
func (a *Activities) Review(deploymentID, incarnation string, p *plan.Plan) ([]store.ComponentName, nodes.Findings) {
	var (
		names    []store.ComponentName
		findings nodes.Findings
		holders  = map[string]string{}
	)
	for _, node := range p.Nodes {
		found := reviewRelationships(node)
		for number := range node.Instances {
			instance := store.Instance{Node: node.Name, Number: number}
			prepared := a.prepare(node, a.owner(deploymentID, incarnation, instance), instance)
			found.Problems = append(found.Problems, prepared.Problems...)
			found.Warnings = append(found.Warnings, prepared.Warnings...)
			if holder, taken := holders[prepared.name]; taken {
				found.Problemf("the component name %s is already that of an instance of node %s", prepared.name, holder)
			} else if prepared.name != "" {
				holders[prepared.name] = node.Name
				names = append(names, store.ComponentName{Instance: instance, Name: prepared.name})
			}
		}
		for _, problem := range slices.Compact(slices.Sorted(slices.Values(found.Problems))) {
			findings.Problemf("node %s: %s", node.Name, problem)
		}
		for _, warning := range slices.Compact(slices.Sorted(slices.Values(found.Warnings))) {
			findings.Warningf("node %s: %s", node.Name, warning)
		}
	}
	for _, secret := range p.Secrets() {
		findings.Problemf("get_secret %s: there is no secret store; pass the value as an input", secret)
	}
	return names, findings
}

// reviewRelationships refuses those that stand for more than an order.
func reviewRelationships(node plan.Node) (findings nodes.Findings) {
	for _, relationship := range node.Relationships {
		if relationship.Is("dcae.relationships.component_connected_to") || relationship.Is("dcae.relationships.component_registered_to") {
			findings.Problemf("relationships of type %s are not supported", relationship.Type)
		}
	}
	return findings
}
