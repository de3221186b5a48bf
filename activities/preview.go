package activities

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	maxPreviewBytes = 32 << 20
	// objectBytes is what a component's objects count for, besides its settings.
	objectBytes = 2 << 10
)

// secretAttribute matches the names of the runtime properties that steps generate as secrets.
var secretAttribute = regexp.MustCompile(`(?i)password|pswd|userpw|private`)

// NodePreview is what an install would do for one node.
type NodePreview struct {
	// Steps are the titles of those of each instance.
	Steps []string `json:"steps"`
	// Components has an entry for each instance of a containerized node.
	Components []ComponentPreview `json:"components,omitempty"`
}

// ComponentPreview is a component as it would be started, with its secrets masked.
type ComponentPreview struct {
	Name string `json:"name"`
	// RunsOn is empty if the site has no place for it, or only chooses one at run time.
	RunsOn        string          `json:"runs_on,omitempty"`
	Configuration json.RawMessage `json:"configuration,omitempty"`
	// Objects is what its runtime would create, if that can show them and would accept the component.
	Objects []any `json:"objects,omitempty"`
	// Image and Replicas are left out of a plan, whose nodes show them.
	Image    string `json:"-"`
	Replicas int    `json:"-"`
}

// Preview shows what installing a plan would do, node by node. It reads no
// secret. Its warnings say what it could not show for reasons that Review does not give.
func (p *Planner) Preview(deploymentID, incarnation string, planned *plan.Plan) (previews []NodePreview, warnings []string) {
	v := previewer{layout: p.layOut(deploymentID, incarnation, planned.Nodes), planned: nodes.AsStarted(planned.Nodes), names: map[store.Instance]string{}}
	components, _ := p.Review(deploymentID, incarnation, planned)
	for _, component := range components {
		v.names[component.Instance] = component.Name
	}
	for _, node := range planned.Nodes {
		previews = append(previews, v.node(node))
	}
	return previews, slices.Compact(v.warnings)
}

type previewer struct {
	*layout
	planned  *plan.Plan
	names    map[store.Instance]string
	warnings []string
	bytes    int
}

func (v *previewer) warnf(node plan.Node, format string, args ...any) {
	v.warnings = append(v.warnings, "node "+node.Name+": "+fmt.Sprintf(format, args...))
}

func (v *previewer) node(node plan.Node) NodePreview {
	preview := NodePreview{Steps: []string{}}
	for number := range node.Instances {
		d := v.draft(node, number)
		if number == 0 {
			for _, step := range d.steps() {
				preview.Steps = append(preview.Steps, step.Title)
			}
		}
		if d.component == nil {
			break
		}
		preview.Components = append(preview.Components, v.component(d))
	}
	return preview
}

func (v *previewer) component(d *draft) ComponentPreview {
	preview := ComponentPreview{Name: d.component.Name}
	if d.host != nil {
		preview.RunsOn = d.host.Target()
	}
	if v.bytes > maxPreviewBytes {
		return preview
	}
	node, err := v.withPlaceholders(d)
	if err != nil {
		v.warnf(d.node, "%v", err)
		return preview
	}
	c, findings := nodes.DecodeComponent(node, d.owner)
	preview.Image, preview.Replicas = c.Image, c.Replicas
	c.SecretEnv = secretEnv(c.Env, func(value string) bool { return strings.Contains(value, secrets.Mask) })
	if preview.Configuration = c.Config; c.Config != nil && !json.Valid(c.Config) {
		preview.Configuration, _ = json.Marshal(string(c.Config)) // text always encodes
	}
	renderer, renders := d.host.(runtime.Renderer)
	if !renders || len(d.Problems) > 0 {
		return preview
	}
	if problems := slices.Concat(findings.Problems, v.site.Runtimes.check(d.host, c)); len(problems) > 0 {
		v.warnf(d.node, "its objects are not shown, since they depend on values that only exist at run time; with placeholders, %s", strings.Join(problems, "; "))
		return preview
	}
	preview.Objects = renderer.Render(c.Component)
	return preview
}

// withPlaceholders returns the draft's node with its run-time functions evaluated as far as can be done now.
func (v *previewer) withPlaceholders(d *draft) (plan.Node, error) {
	lookup := plan.Lookup{
		Plan:      v.planned,
		Secret:    func(string) (string, error) { return secrets.Mask, nil },
		Attribute: func(node string, path []any) (any, error) { return v.attribute(d.instance, node, path), nil },
	}
	// As one value, all of them are under one limit of size.
	settings := []any{d.node.Properties}
	operations := slices.Sorted(maps.Keys(d.node.OperationInputs))
	for _, name := range operations {
		settings = append(settings, d.node.OperationInputs[name])
	}
	resolved, err := plan.Resolve(settings, d.node.Name, lookup)
	if err != nil {
		v.bytes += maxPreviewBytes / 8 // it may have used up that limit
		return d.node, err
	}
	if v.bytes += objectBytes + len(plan.Text(resolved)); v.bytes > maxPreviewBytes {
		return d.node, fmt.Errorf("from here on only the names of components are shown, since the plan passes the limit of %d MiB", maxPreviewBytes>>20)
	}
	settings, _ = resolved.([]any)
	node := d.node
	node.Properties, _ = settings[0].(map[string]any)
	node.OperationInputs = make(map[string]map[string]any, len(operations))
	for i, name := range operations {
		node.OperationInputs[name], _ = settings[i+1].(map[string]any)
	}
	return node, nil
}

// attribute foresees step.attribute. It returns nil where the node's property will answer.
func (v *previewer) attribute(reader store.Instance, node string, path []any) any {
	instance := store.Instance{Node: node}
	if node == reader.Node {
		instance = reader
	}
	name := plan.Text(path[0])
	component, isComponent := v.names[instance]
	started, _ := v.planned.Node(node)
	switch property := started.Properties[name]; {
	case name == "node_instance_id":
		return v.ownerOf(v.deploymentID, v.incarnation, instance).Instance
	case isComponent && (name == "service_component_name" || name == "name"):
		return component
	case property != nil && property != "":
		return nil
	case secretAttribute.MatchString(plan.Text(path[len(path)-1])):
		return secrets.Mask
	}
	steps := []string{node}
	for _, step := range path {
		steps = append(steps, plan.Text(step))
	}
	return "(" + strings.Join(steps, ".") + " at run time)"
}
