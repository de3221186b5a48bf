package crash_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/workflows"
)

// unreached are the activities that no story comes to.
var unreached = map[string]string{
	"InstallLoopwright": "it uploads the program that is running; tests/growth interrupts the real one",
	"StartLoopwright":   "it follows InstallLoopwright",
	"DrainLoopwright":   "it undoes InstallLoopwright",
	"ListClouds":        "only the replay of an older history runs it",
}

// survey finds the steps by running the stories, and has each new one tried with every mishap.
// Those trials reach further steps, such as the undos, which are then tried after the fault that led to them.
type survey struct {
	*laboratory
	t       *testing.T
	running sync.WaitGroup

	mutex  sync.Mutex
	known  map[step]bool
	struck map[step][]mishap
}

func TestEveryStepSurvivesEveryMishap(t *testing.T) {
	t.Parallel()
	s := &survey{laboratory: newLaboratory(t), t: t, known: map[step]bool{}, struck: map[step][]mishap{}}
	all := stories()
	references := make([]*trial, len(all))
	for i, story := range all {
		s.running.Go(func() { references[i] = s.try(t, story, nil) })
	}
	s.running.Wait()
	require.False(t, t.Failed(), "the stories must first work with no fault")
	// Policy updates wait for the stories before them, so that their faults are not spent on the work of others.
	for _, reference := range references {
		if reference.story.shares == workflows.PolicyUpdate {
			s.running.Wait()
		}
		s.explore(reference)
	}
	s.running.Wait()
	s.requireEmpty(t)
	s.report()
}

// explore tries each step that a trial was the first to reach.
func (s *survey) explore(earlier *trial) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, reached := range earlier.reached {
		keys := []step{{workflow: reached.workflow}, {activity: reached.activity}}
		if *full {
			keys = append(keys, reached)
		}
		if !slices.ContainsFunc(keys, func(key step) bool { return !s.known[key] }) {
			continue
		}
		for _, key := range keys {
			s.known[key] = true
		}
		for _, m := range mishaps {
			s.running.Go(func() { s.strike(earlier.story, append(slices.Clone(earlier.faults), fault{reached, m})) })
		}
	}
}

// strike repeats a trial that has passed its step by, as one may whose steps race.
func (s *survey) strike(story *story, faults []fault) {
	const tries = 4
	last := faults[len(faults)-1]
	for range tries {
		done := s.try(s.t, story, faults)
		if done == nil {
			return
		} else if len(done.pending) > 0 {
			continue
		}
		s.mutex.Lock()
		s.struck[last.step] = append(s.struck[last.step], last.mishap)
		s.mutex.Unlock()
		if last.mishap == refused { // what follows a cancellation depends on timing
			s.explore(done)
		}
		return
	}
	s.t.Errorf("%s never came to %v", story.name, faults)
}

// registry notes the names of what is registered.
type registry []string

func (r *registry) RegisterWorkflowWithOptions(_ any, o workflow.RegisterOptions) {
	*r = append(*r, o.Name)
}
func (r *registry) RegisterActivityWithOptions(_ any, o activity.RegisterOptions) {
	*r = append(*r, o.Name)
}
func (*registry) RegisterActivity(any) { panic("an activity needs a name") }
func (*registry) RegisterDynamicActivity(any, activity.DynamicRegisterOptions) {
	panic("an activity needs a name")
}

// report requires that all that the product registers has been struck, and prints the table.
func (s *survey) report() {
	var allWorkflows, allActivities registry
	workflows.Register(&allWorkflows)
	s.Steps.Register(&allActivities)
	steps, trials, activities := map[string]int{}, map[string]int{}, map[string]bool{}
	for at, mishaps := range s.struck {
		steps[at.workflow], trials[at.workflow], activities[at.activity] = steps[at.workflow]+1, trials[at.workflow]+len(mishaps), true
	}
	assert.Empty(s.t, difference(allWorkflows, slices.Collect(maps.Keys(steps))), "workflows: add a story that reaches each")
	assert.Empty(s.t, difference(allActivities, slices.AppendSeq(slices.Collect(maps.Keys(activities)), maps.Keys(unreached))), "activities: add a story that reaches each")

	total := 0
	fmt.Println("\n| Workflow | Steps | Trials passed |\n|---|---|---|")
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		printRow(name, steps[name], trials[name])
		total += trials[name]
	}
	printRow(fmt.Sprintf("All %d, with %d of %d activities", len(steps), len(activities), len(allActivities)), len(s.struck), total)
}
