package convergence_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/store"
)

// wish is a node of components, with the policies that they ask for.
type wish struct {
	named []string
	// group, unless empty, is selected by a filter.
	group               string
	unique, script      bool
	instances, replicas int
}

// of works out what the components should hold, without the product's filter rule.
func (w wish) of(engine map[string]revision) holding {
	var selected []revision
	for _, r := range engine {
		if r.group == w.group {
			selected = append(selected, r)
		}
	}
	if w.unique && len(selected) > 0 {
		selected = []revision{slices.MinFunc(selected, func(a, b revision) int { return a.priority - b.priority })}
	}
	for _, id := range w.named {
		if r, exists := engine[id]; exists {
			selected = append(selected, r)
		}
	}
	wanted := holding{}
	for _, r := range selected {
		wanted[r.id] = fingerprint(r.policy().Body)
	}
	return wanted
}

type object = map[string]any

// addTo adds the wish's nodes to those of a blueprint.
func (w wish) addTo(nodes object, name string) {
	relationships := []object{}
	dependOn := func(nodeType string, properties object) {
		target := fmt.Sprintf("%s_policy_%d", name, len(relationships))
		nodes[target] = object{"type": nodeType, "properties": properties}
		relationships = append(relationships, object{"type": "cloudify.relationships.depends_on", "target": target})
	}
	for _, id := range w.named {
		dependOn("dcae.nodes.policy", object{"policy_id": id})
	}
	if w.group != "" {
		dependOn("dcae.nodes.policies", object{"policy_filter": object{"policyName": ".*", "configName": w.group, "unique": w.unique}})
	}
	properties := object{"service_component_type": "app", "image": "app:1", "replicas": cmp.Or(w.replicas, 1), "application_config": object{"a": 1}}
	if w.script {
		properties["docker_config"] = object{"policy": object{"trigger_type": "docker", "script_path": "/reload"}}
	}
	nodes[name] = object{
		"type": "dcae.nodes.ContainerizedServiceComponent", "instances": object{"deploy": cmp.Or(w.instances, 1)},
		"properties": properties, "relationships": relationships,
	}
}

// install returns as soon as the request is accepted.
func (w *world) install(id string, wishes ...wish) {
	nodes, byNode := object{}, map[string]wish{}
	for i, wish := range wishes {
		name := fmt.Sprint("app_", i)
		wish.addTo(nodes, name)
		byNode[name] = wish
	}
	template, err := json.Marshal(object{
		"tosca_definitions_version": "cloudify_dsl_1_3",
		"imports":                   []string{"https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml", "plugin:k8splugin?version=3.4.3", "plugin:dcaepolicyplugin?version=2.4.0"},
		"node_templates":            nodes,
	})
	require.NoError(w.t, err)
	w.blueprints.set(id, string(template))
	o, err := w.desk.Install(w.t.Context(), admission.Order{DeploymentID: id, ServiceTypeID: id})
	require.NoError(w.t, err)
	components, err := w.store.Components(w.t.Context(), o.Incarnation)
	require.NoError(w.t, err)
	w.deployed[id] = map[string]wish{}
	for _, c := range components {
		w.deployed[id][c.Name] = byNode[c.Node]
	}
}

// uninstall returns as soon as the request is accepted.
func (w *world) uninstall(id string) {
	_, err := w.desk.Uninstall(w.t.Context(), id)
	require.NoError(w.t, err)
	delete(w.deployed, id)
}

func (w *world) awaitOperations() {
	w.await(func() error {
		return w.none(`SELECT kind || ' of ' || deployment_id FROM operations WHERE status = 'processing'`)
	})
	for id := range w.deployed {
		o, err := w.store.LastRequested(w.t.Context(), id)
		require.NoError(w.t, err)
		require.Empty(w.t, o.Cause)
		require.Equal(w.t, store.Install, o.Kind)
	}
}
