package workflows

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/activities"
)

// walked runs an outline on Temporal's simulated clock, on which each step takes a second.
func walked(t *testing.T, tasks []activities.Task, result func(title string) error) (done, failures []string, took time.Duration) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	step := func(_ context.Context, _ string, subject activities.Subject) error { return result(subject.Title) }
	env.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: "Step"})
	env.OnActivity("Step", mock.Anything, mock.Anything, mock.Anything).After(time.Second).Return(step)
	titles := map[string]string{}
	env.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, args converter.EncodedValues) {
		var subject activities.Subject
		assert.NoError(t, args.Get(new(string), &subject))
		titles[info.ActivityID] = subject.Title
	})
	env.SetOnActivityCompletedListener(func(info *activity.Info, _ converter.EncodedValue, _ error) {
		done = append(done, titles[info.ActivityID])
	})

	began := env.Now()
	env.ExecuteWorkflow(func(ctx workflow.Context) ([]string, error) {
		return walk(ctx, activities.Operation{}, activities.Outline{Tasks: tasks, Timeout: time.Hour, Attempts: 3}, func() {}), nil
	})
	require.NoError(t, env.GetWorkflowResult(&failures))
	return done, failures, env.Now().Sub(began)
}

func task(title string, after ...int) activities.Task {
	return activities.Task{After: after, Steps: []activities.Step{{Activity: "Step", Subject: activities.Subject{Title: title}}}}
}

func TestIndependentTasksRunInParallelUpToTheLimit(t *testing.T) {
	tasks := []activities.Task{task("first")}
	for i := range maxParallelTasks + 1 {
		tasks = append(tasks, task(fmt.Sprint(i), 0))
	}
	done, failures, took := walked(t, tasks, func(string) error { return nil })
	assert.Empty(t, failures)
	assert.Len(t, done, len(tasks))
	assert.Equal(t, 3*time.Second, took.Round(time.Second))
}

func TestPassingFaultsAreTriedAgainAndPermanentOnesAreNot(t *testing.T) {
	for want, err := range map[int]error{3: errors.New("down"), 1: temporal.NewNonRetryableApplicationError("down", "", nil)} {
		attempts := 0
		_, failures, _ := walked(t, []activities.Task{task("Start app")}, func(string) error { attempts++; return err })
		assert.Equal(t, []string{"Start app: down"}, failures)
		assert.Equal(t, want, attempts)
	}
}

func TestTaskRunsExactlyWhenAllThatItWaitsForHasSucceeded(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		tasks := make([]activities.Task, 1+random.IntN(12))
		for i := range tasks {
			tasks[i] = task(fmt.Sprint(i), random.Perm(i)[:random.IntN(min(i, 3)+1)]...)
		}
		broken := fmt.Sprint(random.IntN(len(tasks) * 2))
		done, _, _ := walked(t, tasks, func(title string) error {
			if title == broken {
				return temporal.NewNonRetryableApplicationError("broken", "", nil)
			}
			return nil
		})
		for i, each := range tasks {
			position, runnable := slices.Index(done, fmt.Sprint(i)), true
			for _, earlier := range each.After {
				before := slices.Index(done, fmt.Sprint(earlier))
				runnable = runnable && before >= 0 && fmt.Sprint(earlier) != broken
				assert.True(t, position < 0 || before < position, "seed %d: task %d ran before %d", seed, i, earlier)
			}
			assert.Equal(t, runnable, position >= 0, "seed %d, task %d", seed, i)
		}
	}
}
