package activities

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// before lists, for each task with a step, all such tasks that must succeed first.
func before(tasks []Task) map[string][]string {
	order := map[string][]string{}
	ancestors := make([]map[int]bool, len(tasks))
	for i, task := range tasks {
		ancestors[i] = map[int]bool{}
		for _, earlier := range task.After {
			ancestors[i][earlier] = true
			maps.Copy(ancestors[i], ancestors[earlier])
		}
		for earlier := range i {
			if ancestors[i][earlier] && len(task.Steps) > 0 && len(tasks[earlier].Steps) > 0 {
				order[task.Steps[0].Title] = append(order[task.Steps[0].Title], tasks[earlier].Steps[0].Title)
			}
		}
	}
	return order
}

func TestOrderHoldsAcrossInstancesAndInReverse(t *testing.T) {
	tasks := graph([]plan.Node{
		{Name: "db", Instances: 2},
		{Name: "none", Instances: 0, DependsOn: []string{"db"}},
		{Name: "app", Instances: 1, DependsOn: []string{"none"}},
		{Name: "alone", Instances: 1},
	}, func(_ plan.Node, of store.Instance) []Step {
		return []Step{{Subject: Subject{Title: fmt.Sprint(of.Node, of.Number)}}}
	})

	assert.Equal(t, map[string][]string{"db0": {"0"}, "db1": {"0"}, "app0": {"0", "db0", "db1"}, "alone0": {"0"}}, before(tasks))
	assert.Equal(t, map[string][]string{"db0": {"app0"}, "db1": {"app0"}, "0": {"alone0", "app0", "db1", "db0"}}, before(reversed(tasks)))
}

func TestOnlyAMereFetchRunsBesideTheFirstTask(t *testing.T) {
	activities := map[string][]string{"": {registerInInventory}, "mere": {fetchPolicy}, "scripted": {fetchPolicy, "RunScript"}}
	tasks := graph([]plan.Node{{Name: "mere", Instances: 1}, {Name: "scripted", Instances: 1}}, func(node plan.Node, _ store.Instance) (steps []Step) {
		for _, name := range activities[node.Name] {
			steps = append(steps, Step{Activity: name, Subject: Subject{Title: node.Name}})
		}
		return steps
	})
	assert.Equal(t, map[string][]string{"scripted": {""}}, before(tasks))
}

func TestTitlesHoldNoMarkup(t *testing.T) {
	step := newStep("", "", store.Instance{}, "Start %s", "![x](y)\n<img>`")
	assert.Equal(t, "Start !(x)(y) (img)'", step.Title)
}

func TestInstallThatTemporalCouldNotUndoIsRefused(t *testing.T) {
	problems := func(all ...plan.Node) string {
		_, findings := NewPlanner("", Site{}).Review("loop", "", &plan.Plan{Nodes: all})
		return strings.Join(findings.Problems, "\n")
	}
	policy := func(name string, instances int, dependsOn ...string) plan.Node {
		return plan.Node{Name: name, Type: nodes.PolicyType, Instances: instances, DependsOn: dependsOn}
	}
	var dense []plan.Node
	var names []string
	for i := range 700 {
		dense = append(dense, policy(fmt.Sprint(i), 1, names...))
		names = append(names, fmt.Sprint(i))
	}
	assert.Empty(t, problems(append(dense[:100:100], policy("many", 2800, names[:100]...))...))
	assert.Contains(t, problems(policy("many", 3001)), "3001 steps")
	assert.Contains(t, problems(dense...), "the limit is 768")
}
