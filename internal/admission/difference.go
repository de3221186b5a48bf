package admission

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	maxEdits        = 200
	maxSummaryRunes = 200
)

// describe shows a change to people. It leaves Changed to the caller.
func (d *Desk) describe(s standing, r recipe, wanted store.NewDeployment, verdicts []Verdict) wire.Difference {
	difference := wire.Difference{FromRevision: s.Revision, ServiceTypeID: r.typeID, Warnings: wanted.Warnings, Inputs: []wire.Edit{}}
	for _, name := range keysOf(s.inputs, r.inputs) {
		if was, now := s.inputs[name], r.inputs[name]; !reflect.DeepEqual(was, now) {
			difference.Inputs = append(difference.Inputs, wire.Edit{Path: name, From: d.masked(name, was), To: d.masked(name, now)})
		}
	}
	stored := &plan.Plan{Nodes: s.nodes}
	for _, v := range verdicts {
		change := wire.NodeChange{
			Node: v.Node, Action: string(v.Action), Reason: v.Reason,
			FromInstances: v.From, ToInstances: v.To, Restarts: v.Restarts, Destroys: v.Destroys,
		}
		if v.Action == store.Modify || v.Action == store.Rebuild {
			was, _ := stored.Node(v.Node)
			now, _ := wanted.Plan.Node(v.Node)
			was.Instances, was.Ancestors = now.Instances, now.Ancestors
			e := editor{isSecret: d.Settings.Secrets.InputRule()}
			e.compare("", was.Plain(), now.Plain(), false)
			change.Edits = e.found
		}
		difference.Nodes, difference.Destroys = append(difference.Nodes, change), difference.Destroys || v.Destroys
	}
	return difference
}

// editor collects the innermost values that differ.
type editor struct {
	isSecret func(name string) bool
	found    []wire.Edit
}

// compare is told whether the path leads through a name that is secret.
func (e *editor) compare(path string, was, now any, secret bool) {
	if len(e.found) > maxEdits || reflect.DeepEqual(was, now) {
		return
	}
	if len(e.found) == maxEdits {
		e.found = append(e.found, wire.Edit{Path: "(and more)"})
		return
	}
	wasFields, _ := was.(map[string]any)
	nowFields, _ := now.(map[string]any)
	wasItems, _ := was.([]any)
	nowItems, _ := now.([]any)
	switch {
	case wasFields != nil && nowFields != nil && !plan.IsFunction(was) && !plan.IsFunction(now):
		for _, name := range keysOf(wasFields, nowFields) {
			e.compare(strings.TrimPrefix(path+"."+name, "."), wasFields[name], nowFields[name], secret || e.isSecret(name))
		}
	case len(wasItems) > 0 && len(wasItems) == len(nowItems):
		for i := range wasItems {
			e.compare(fmt.Sprintf("%s[%d]", path, i), wasItems[i], nowItems[i], secret)
		}
	default:
		e.found = append(e.found, wire.Edit{Path: path, From: e.show(was, secret), To: e.show(now, secret)})
	}
}

// show also masks what the plan holds in clear: a blueprint's own text, and JSON text from an input.
func (e *editor) show(value any, secret bool) any {
	if secret && value != nil {
		return secrets.Mask
	}
	return mask(e.isSecret, "", withoutSealed(value))
}

func keysOf(a, b map[string]any) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

// withoutSealed shows a mask for each secret input in a value of a plan.
func withoutSealed(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withoutSealed(item)
		}
		return items
	case map[string]any:
		if name, _ := value[plan.GetSecret].(string); len(value) == 1 && strings.HasPrefix(name, plan.InputPrefix) {
			return secrets.Mask
		}
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = withoutSealed(field)
		}
		return fields
	}
	return value
}

// summarize says in a line what an update is about. It names inputs, and never their values.
func summarize(difference wire.Difference, otherBlueprint bool, overrides map[string]wire.Override) string {
	var parts, inputs []string
	if otherBlueprint {
		parts = append(parts, "blueprint "+difference.ServiceTypeID)
	}
	for _, edit := range difference.Inputs {
		inputs = append(inputs, edit.Path)
	}
	if len(inputs) > 0 {
		parts = append(parts, "input "+strings.Join(inputs, ", "))
	}
	for _, node := range slices.Sorted(maps.Keys(overrides)) {
		if o := overrides[node]; o.Replicas != 0 {
			parts = append(parts, fmt.Sprintf("scale %s to %d", node, o.Replicas))
		}
		if o := overrides[node]; o.Image != "" {
			parts = append(parts, fmt.Sprintf("image of %s to %s", node, o.Image))
		}
	}
	return text.OneLine(strings.TrimSuffix("update: "+strings.Join(parts, "; "), ": "), maxSummaryRunes)
}
