package activities

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
)

// Outline is all that a workflow knows of a plan: which steps to run in which
// order. Since it is in the history, a change of configuration or of node
// handlers never disturbs a running workflow.
type Outline struct {
	// Tasks are ordered so that each follows those that it waits for.
	Tasks []Task `json:"tasks,omitempty"`
	// Timeout bounds the whole of an install, and each attempt at an undo.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Attempts is how often a step is tried; 0 means until it succeeds.
	Attempts int32 `json:"attempts,omitempty"`
	// Cause is set when the operation was aborted before it began.
	Cause string `json:"cause,omitempty"`
	// Predecessor is set, and nothing else, while an earlier operation still holds the deployment.
	Predecessor *Operation `json:"predecessor,omitempty"`
}

// Task is the steps of one node instance, which run in order.
type Task struct {
	// After holds the indexes of the tasks that must succeed first.
	After []int  `json:"after,omitempty"`
	Steps []Step `json:"steps,omitempty"`
}

// Step is one activity to run.
type Step struct {
	Activity string `json:"activity"`
	Pool     string `json:"pool"`
	// IsWorkflow is set if Activity names a child workflow, which does its own retrying.
	IsWorkflow bool `json:"is_workflow,omitempty"`
	Subject
}

// Subject is what a step works on.
type Subject struct {
	// Title says what the step does, in the user's terms.
	Title    string `json:"title"`
	Node     string `json:"node,omitempty"`
	Instance int    `json:"instance,omitempty"`
	// Relationship is the index, among the node's, of the one that a step serves, or of its need or call.
	Relationship int `json:"relationship,omitempty"`
	// Resource is the position in the undo log of what an undo step removes.
	Resource int `json:"resource,omitempty"`
	// Machine is the id of the one that is being provisioned, and Cause why it is released.
	Machine string `json:"machine,omitempty"`
	Cause   string `json:"cause,omitempty"`
	// LastOf is set on an instance's last step. It counts the node's instances that have steps.
	LastOf int `json:"last_of,omitempty"`
}

const (
	maxTitleRunes = 96
	// maxSteps is explained at checkSize.
	maxSteps = 3000
)

func newStep(activity, pool string, of store.Instance, format string, args ...any) Step {
	// The Web UI reads titles as Markdown, and names must not become links or markup there.
	plain := strings.NewReplacer("[", "(", "]", ")", "<", "(", ">", ")", "`", "'", "*", "∗")
	title := text.OneLine(plain.Replace(fmt.Sprintf(format, args...)), maxTitleRunes)
	return Step{Activity: activity, Pool: pool, Subject: Subject{Title: title, Node: of.Node, Instance: of.Number}}
}

// graph lays out the tasks of an install: first that of the deployment as a
// whole, then one for each instance of each node.
func graph(all []plan.Node, steps func(plan.Node, store.Instance) []Step) []Task {
	tasks := []Task{{Steps: steps(plan.Node{}, store.Instance{})}}
	done := make(map[string]int, len(all)) // the task that ends with each node
	for _, node := range all {
		own := make([][]Step, node.Instances)
		for number := range own {
			own[number] = steps(node, store.Instance{Node: node.Name, Number: number})
		}
		var after []int
		if !onlyFetches(slices.Concat(own...)) { // side by side, a fetch and the first task cost Temporal less
			after = []int{0}
		}
		for _, target := range node.DependsOn {
			after = append(after, done[target])
		}
		if node.Instances > 1 {
			// An empty task waits on behalf of all instances, which keeps the outline small.
			tasks = append(tasks, Task{After: after})
			after = []int{len(tasks) - 1}
		}
		var instances []int
		for number := range node.Instances {
			instances = append(instances, len(tasks))
			tasks = append(tasks, Task{After: after, Steps: own[number]})
		}
		markLastSteps(tasks[len(tasks)-len(instances):])
		if node.Instances != 1 {
			// An empty task joins the instances, and passes the order on if there are none.
			tasks = append(tasks, Task{After: slices.Concat(after, instances)})
		}
		done[node.Name] = len(tasks) - 1
	}
	return tasks
}

// onlyFetches holds for steps that read policies, and so make nothing.
func onlyFetches(steps []Step) bool {
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(s Step) bool { return s.Activity != fetchPolicy && s.Activity != fetchPolicies })
}

// markLastSteps lets the events of a node's instances tell when all of them are done.
func markLastSteps(instances []Task) {
	working := slices.DeleteFunc(slices.Clone(instances), func(task Task) bool { return len(task.Steps) == 0 })
	for _, task := range working {
		task.Steps[len(task.Steps)-1].LastOf = len(working)
	}
}

// checkSize refuses an install that Temporal could not also undo. A step costs
// up to a dozen of the 51,200 events that a history may have, its undo included,
// and the outline of the undo, which may be twice as large, must stay under 2 MiB.
func checkSize(tasks []Task) error {
	const maxBytes = 768 << 10
	steps := 0
	for _, task := range tasks {
		steps += len(task.Steps)
	}
	if steps > maxSteps {
		return fmt.Errorf("the install would take %d steps, and the limit is %d: split it into several deployments", steps, maxSteps)
	}
	encoded, err := json.Marshal(tasks)
	if err == nil && len(encoded) > maxBytes {
		err = fmt.Errorf("the names and order of its steps take %d KiB, and the limit is %d: split it into several deployments", len(encoded)>>10, maxBytes>>10)
	}
	return err
}

// reversed turns the order of tasks around: each waits for those that waited for it.
func reversed(tasks []Task) []Task {
	last := len(tasks) - 1
	turned := make([]Task, len(tasks))
	for i, task := range tasks {
		turned[last-i].Steps = task.Steps
		for _, earlier := range task.After {
			turned[last-earlier].After = append(turned[last-earlier].After, last-i)
		}
	}
	return turned
}
