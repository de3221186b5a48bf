package activities

import (
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

// hasOnceOnlySteps reports whether the instance makes anything that no step can change afterwards.
func (d *draft) hasOnceOnlySteps() bool {
	return slices.ContainsFunc(d.steps(), func(step Step) bool {
		_, possible := inPlace(step.Activity)
		return !possible
	})
}

// holdsData reports whether removing the instance may lose something that making it again does not bring back.
func (d *draft) holdsData() bool {
	if d.component != nil {
		return len(d.node.Needs)+len(d.node.Calls) > 0
	}
	return slices.ContainsFunc(d.steps(), func(step Step) bool {
		_, possible := inPlace(step.Activity)
		return !possible && step.Activity != selectDockerHost && step.Activity != checkDatabaseCluster
	})
}

// claims lists what the instance has in the outside world that no other can have at the same time.
func (d *draft) claims() (claims []string) {
	switch c := d.component; {
	case c != nil:
		claims = append(claims, "name "+c.Name)
		if c.DNSName != "" {
			claims = append(claims, "name "+c.DNSName)
		}
		for _, port := range c.Ports {
			if port.Host != 0 {
				claims = append(claims, fmt.Sprint("port ", port.Host))
			}
		}
	case d.node.Is(nodes.DatabaseType):
		if db, _ := nodes.DecodeDatabase(d.node); db.Name != "" && !db.UseExisting {
			claims = append(claims, "database "+string(db.Name))
		}
	case nodes.ChannelKind(d.node) != "":
		if channel, _ := nodes.DecodeChannel(d.node); channel.Name != "" && !channel.UseExisting {
			claims = append(claims, channelName(channel.Ref))
		}
	}
	return claims
}

// footing is the part of a node that its once-only steps may have read, as plain data.
func (d *draft) footing() map[string]any { return d.footingNode().Plain() }

func (d *draft) footingNode() plan.Node {
	node := without(d.node, "scaling") // the machine watch reads that afresh
	if d.component != nil {
		node = without(node, "application_config", "image", "replicas", "always_pull_image", "resource_config", "envs", "max_wait", "docker_config")
		if d.component.Config != nil && len(d.component.Ports) > 0 {
			node.Properties["port"] = d.component.Ports[0].Container // feeds deliver to it
		}
	}
	node.Instances, node.DependsOn = 0, nil
	node.Relationships = slices.DeleteFunc(slices.Clone(node.Relationships), func(r plan.Relationship) bool { return !d.binds(r) })
	return node
}

// binds reports whether a relationship does more than order two nodes, or name the target in a configuration.
func (d *draft) binds(r plan.Relationship) bool {
	if r.Is(nodes.ConnectedToType) {
		return false
	}
	_, handled := nearest(d.known.relationships, r.Type, r.Ancestors)
	return handled || r.Is(nodes.ContainedInType) || len(d.node.Calls)+len(d.node.Needs) > 0 || nodes.IsDatabase(d.node)
}

// standsOn reports whether the instance must be made anew if another node is.
func (d *draft) standsOn(other string) bool {
	if d.node.Machine == other || slices.Contains(d.containers(), other) && len(d.steps()) > 0 {
		return true
	}
	node := d.footingNode()
	return d.hasOnceOnlySteps() && (slices.Contains(node.Reads(), other) ||
		slices.ContainsFunc(node.Relationships, func(r plan.Relationship) bool { return r.Target == other }))
}

func (d *draft) containers() (targets []string) {
	for _, r := range d.node.Relationships {
		if r.Is(nodes.ContainedInType) {
			targets = append(targets, r.Target)
		}
	}
	return targets
}

func (d *draft) connectsTo(other string) bool {
	return slices.ContainsFunc(d.node.Relationships, func(r plan.Relationship) bool { return r.Target == other && r.Is(nodes.ConnectedToType) })
}

// runsOn is "" if the component's runtime is only known at run time.
func (d *draft) runsOn() string {
	if d.host == nil {
		return ""
	}
	return d.host.Target()
}

// foreseen is the component with a stand-in for each run-time value, such that different functions give different ones.
func (d *draft) foreseen() runtime.Component {
	lookup := plan.Lookup{
		Secret:    func(name string) (string, error) { return "secret " + name, nil },
		Attribute: func(node string, path []any) (any, error) { return fmt.Sprint("attribute ", node, path), nil },
	}
	resolve := func(values map[string]any) map[string]any {
		resolved, _ := plan.Resolve(values, d.node.Name, lookup) // what cannot be resolved fails the step, which says why
		values, _ = resolved.(map[string]any)
		return values
	}
	node := withoutConfiguration(d.node)
	node.Properties = resolve(node.Properties)
	for operation, inputs := range node.OperationInputs {
		node.OperationInputs[operation] = resolve(inputs)
	}
	c, _ := nodes.DecodeComponent(node, d.owner)
	return c.Component
}
