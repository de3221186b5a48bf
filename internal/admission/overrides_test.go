package admission

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// withApp gives the image at the start, which outranks a property.
func withApp(image string) *plan.Plan {
	return &plan.Plan{Nodes: []plan.Node{{
		Name: "app", Type: nodes.ComponentType, Properties: map[string]any{"image": "unused"},
		OperationInputs: map[string]map[string]any{"start": {"image": image}},
	}}}
}

func TestOverrideLastsUntilItsSettingChanges(t *testing.T) {
	earlier := store.Overrides{"app": {Replicas: 3, Image: "mine", Name: "adopted"}, "gone": {Replicas: 2}}
	for image, want := range map[string]string{"app:1": "mine", "app:2": "app:2"} {
		wanted := store.NewDeployment{Plan: withApp(image), Overrides: earlier}
		outrank(&wanted, withApp("app:1"))
		require.NoError(t, layOver(&wanted, store.Overrides{"app": {Replicas: 4}}))
		require.NoError(t, applyOverrides(&wanted))
		app := wanted.Plan.Nodes[0]
		assert.Equal(t, []any{want, json.Number("4"), "adopted"},
			[]any{nodes.Setting(app, nodes.ImageSetting), nodes.Setting(app, nodes.ReplicasSetting), nodes.Setting(app, nodes.NameSetting)})
		assert.NotContains(t, wanted.Overrides, "gone")
		assert.Equal(t, want != "mine", len(wanted.Warnings) == 1)
	}
	assert.Equal(t, store.Overrides{"app": {Name: "adopted"}}, namesOnly(earlier))
}

func TestScaledMachinesAreKeptWithinTheNewLimits(t *testing.T) {
	farm := func(machines int, limit json.Number) *plan.Plan {
		return &plan.Plan{Nodes: []plan.Node{
			{Name: "host", Machine: "host", PerMachine: 1, Instances: machines, Properties: map[string]any{"cloud": "lab", "scaling": map[string]any{"max": limit}}},
			{Name: "app", Machine: "host", PerMachine: 2, Instances: 2 * machines},
		}}
	}
	for wanted, machines := range map[*plan.Plan]int{farm(1, "9"): 5, farm(1, "3"): 3, farm(2, "9"): 2} {
		keepMachines(farm(5, "9").Nodes, farm(1, "9"), wanted)
		assert.Equal(t, []int{machines, 2 * machines}, []int{wanted.Nodes[0].Instances, wanted.Nodes[1].Instances})
	}
}
