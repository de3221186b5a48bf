package nodes

import (
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/scaling"
)

// MachineType is the type of nodes that can name a cloud and a template.
const MachineType = "cloudify.nodes.Compute"

// Machine is a Compute node. Each of its instances is a machine from the cloud.
type Machine struct {
	// Cloud is empty for a node that does nothing.
	Cloud, Template string
	Scaling         scaling.Policy
}

// DecodeMachine reads a Compute node.
func DecodeMachine(node plan.Node) (Machine, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	cloud, template := properties.get("cloud"), properties.get("template")
	m := Machine{Cloud: cloud.text(), Template: template.text()}
	if m.Cloud == "" && !cloud.deferred() {
		return Machine{}, findings
	}
	if m.Cloud != "" && template.unset() {
		findings.Problemf("template must name one of the cloud's machine templates")
	}
	m.Scaling = decodeScaling(properties.section("scaling"), node.Instances)
	return m, findings
}

// unset reports whether f has no value, and will get none at run time.
func (f field) unset() bool { return f.value == nil || f.value == "" }

// known reports whether f has a value now.
func (f field) known() bool { return !f.unset() && !f.deferred() }

// keys returns the names in a map, sorted.
func (f field) keys() []string {
	members, _ := f.value.(map[string]any)
	if f.deferred() {
		return nil
	}
	return slices.Sorted(maps.Keys(members))
}

func (f field) warnOfKeysBesides(read ...string) {
	for _, key := range f.keys() {
		if !slices.Contains(read, key) {
			f.findings.Warningf("%s has no effect (the keys are %s)", f.get(key).path, strings.Join(read, ", "))
		}
	}
}
