package admission

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// outrank drops each override whose node is gone, or whose setting the blueprint or the inputs
// now change themselves. The later word counts, whichever way it was given.
func outrank(wanted *store.NewDeployment, base *plan.Plan) {
	kept := store.Overrides{}
	for _, name := range slices.Sorted(maps.Keys(wanted.Overrides)) {
		node, found := wanted.Plan.Node(name)
		if !found || !nodes.IsComponent(node) {
			continue
		}
		before, _ := base.Node(name)
		changes := func(setting string, overridden bool) bool {
			if !overridden || reflect.DeepEqual(nodes.Setting(before, setting), nodes.Setting(node, setting)) {
				return false
			}
			wanted.Warnings = append(wanted.Warnings, fmt.Sprintf("node %s: the blueprint or its inputs now change %s, so the override of that ends", name, setting))
			return true
		}
		o := wanted.Overrides[name]
		if changes(nodes.ReplicasSetting, o.Replicas != 0) {
			o.Replicas = 0
		}
		if changes(nodes.ImageSetting, o.Image != "") {
			o.Image = ""
		}
		if changes(nodes.NameSetting, o.Name != "") {
			o.Name = ""
		}
		if o != (store.Override{}) {
			kept[name] = o
		}
	}
	wanted.Overrides = kept
}

// overruled warns of each override that stays in force, for a request that may be trying to set the same by an input.
func overruled(overrides, asked store.Overrides) (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		warn := func(setting string, value any) {
			warnings = append(warnings, fmt.Sprintf("node %s: the override of %s, %v, still wins over the inputs; set another, or reset", name, setting, value))
		}
		if o := overrides[name]; o.Replicas != asked[name].Replicas {
			warn(nodes.ReplicasSetting, o.Replicas)
		}
		if o := overrides[name]; o.Image != asked[name].Image {
			warn(nodes.ImageSetting, o.Image)
		}
	}
	return warnings
}

// namesOnly keeps what an adoption found, which is no wish of the user's.
func namesOnly(overrides store.Overrides) store.Overrides {
	names := store.Overrides{}
	for node, o := range overrides {
		if o.Name != "" {
			names[node] = store.Override{Name: o.Name}
		}
	}
	return names
}

// layOver adds overrides to those of a deployment.
func layOver(wanted *store.NewDeployment, asked store.Overrides) error {
	all := store.Overrides{}
	maps.Copy(all, wanted.Overrides)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		was, o := all[name], asked[name]
		if o == (store.Override{}) {
			return refuse(Invalid, "The override of node %s must give an image, or 1 or more replicas", name)
		}
		if strings.ContainsFunc(o.Image, unicode.IsSpace) {
			return refuse(Invalid, "The image %q of node %s must have no spaces", o.Image, name)
		}
		all[name] = store.Override{Replicas: cmp.Or(o.Replicas, was.Replicas), Image: cmp.Or(o.Image, was.Image), Name: cmp.Or(o.Name, was.Name)}
	}
	wanted.Overrides = all
	return nil
}

// applyOverrides writes a deployment's overrides into its plan.
func applyOverrides(wanted *store.NewDeployment) error {
	all := wanted.Plan.Nodes
	for _, name := range slices.Sorted(maps.Keys(wanted.Overrides)) {
		i := slices.IndexFunc(all, func(n plan.Node) bool { return n.Name == name })
		if i < 0 {
			return refuse(Invalid, "Deployment %s has no node %s", wanted.ID, name)
		} else if !nodes.IsComponent(all[i]) {
			return refuse(Invalid, "Node %s is no component, so it has no image or replicas", name)
		}
		o := wanted.Overrides[name]
		if o.Replicas != 0 {
			all[i] = nodes.Override(all[i], nodes.ReplicasSetting, json.Number(strconv.Itoa(o.Replicas)))
		}
		if o.Image != "" {
			all[i] = nodes.Override(all[i], nodes.ImageSetting, o.Image)
		}
		if o.Name != "" {
			all[i] = nodes.Override(all[i], nodes.NameSetting, o.Name)
		}
	}
	return nil
}

// keepMachines gives each Compute node as many machines as it has been scaled to, within its
// new limits, unless the blueprint or the inputs now ask for another number than they did.
func keepMachines(stored []plan.Node, base, wanted *plan.Plan) {
	for _, running := range stored {
		before, _ := base.Node(running.Name)
		node, _ := wanted.Node(running.Name)
		if running.Machine != running.Name || node.Machine != running.Name || node.Instances != before.Instances {
			continue
		}
		machine, _ := nodes.DecodeMachine(node) // the review reports its problems
		count := min(max(running.Instances, machine.Scaling.Min), max(machine.Scaling.Max, node.Instances))
		for i, on := range wanted.Nodes {
			if on.Machine == node.Name {
				wanted.Nodes[i].Instances = count * on.PerMachine
			}
		}
	}
}
