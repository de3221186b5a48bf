package workflows_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/inventory"
	builtinkv "github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
	"github.com/loopwright/loopwright/workflows"
)

// outside is a runtime and an Inventory in memory. A component behaves as its image says.
type outside struct {
	inventory.Inventory
	mutex      sync.Mutex
	existing   []string
	removed    []string
	unremoving string
}

func (*outside) Target() string                  { return "memory" }
func (*outside) Check(runtime.Component) []error { return nil }

func (o *outside) Register(context.Context, inventory.Registration) error   { return o.add("service") }
func (o *outside) Deregister(context.Context, inventory.Registration) error { return o.drop("service") }
func (o *outside) Start(_ context.Context, c runtime.Component) error       { return o.add(c.Owner.Node) }
func (o *outside) Remove(_ context.Context, owner runtime.Owner) error      { return o.drop(owner.Node) }

func (*outside) Await(ctx context.Context, c runtime.Component, report func(runtime.Status)) ([]string, error) {
	switch c.Image {
	case "stuck":
		report(runtime.Status{Problem: "no such image"})
		<-ctx.Done()
	case "recovering":
		report(runtime.Status{Problem: "no room"})
		report(runtime.Status{Waiting: "starting"})
	}
	return nil, ctx.Err()
}

func (o *outside) add(name string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.existing = append(o.existing, name)
	return nil
}

func (o *outside) drop(name string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if name == o.unremoving {
		return errors.New("no answer")
	}
	o.existing = slices.DeleteFunc(o.existing, func(existing string) bool { return existing == name })
	o.removed = append(o.removed, name)
	return nil
}

// rig runs the real workflows and activities on the SDK's test environment.
type rig struct {
	*outside
	t     *testing.T
	store *store.Store
	steps *activities.Activities
}

func newRig(t *testing.T, startGrace time.Duration) *rig {
	records, db := storetest.Open(t)
	settings := config.Default()
	settings.Operations.StartGrace, settings.Operations.Attempts = startGrace, 2
	o := &outside{}
	site := activities.Site{
		Inventory: o, KV: builtinkv.New(db), Secrets: storetest.Vault(t, db),
		Runtimes: activities.Runtimes{Clusters: map[string]runtime.Runtime{"": o}},
	}
	return &rig{o, t, records, activities.New(activities.Records{Store: records, Policies: delivery.New(db, delivery.Settings{})}, site, settings)}
}

func component(name, image string, dependsOn ...string) plan.Node {
	return plan.Node{Name: name, Type: nodes.ComponentType, Instances: 1, DependsOn: dependsOn, Properties: map[string]any{"image": image}}
}

func (r *rig) run(o store.Operation, err error) store.Operation {
	require.NoError(r.t, err)
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute)
	workflows.Register(env)
	r.steps.Register(env)
	env.ExecuteWorkflow(string(o.Kind), activities.Identify(o))
	o, err = r.store.Operation(r.t.Context(), o.ID)
	require.NoError(r.t, err)
	assert.Equal(r.t, o.Status == store.Failed, env.GetWorkflowError() != nil, "Temporal shows the same outcome: %v", env.GetWorkflowError())
	return o
}

func (r *rig) install(nodes ...plan.Node) store.Operation {
	return r.run(r.store.AcceptInstall(r.t.Context(), store.NewDeployment{ID: "loop", Incarnation: store.NewIncarnation(), Plan: &plan.Plan{Nodes: nodes}}))
}

func TestStuckComponentRollsBackTheWholeGraph(t *testing.T) {
	r := newRig(t, time.Millisecond)
	o := r.install(component("base", "fine"), component("left", "fine", "base"), component("right", "fine", "base"),
		component("top", "stuck", "left", "right"), component("never", "fine", "top"))
	assert.Equal(t, "Start top: it could not start for 1ms: no such image", o.Cause)
	assert.Empty(t, r.existing)
	assert.Regexp(t, `^\[top (left right|right left) base service]$`, r.removed)
}

func TestProblemThatPassesWithinTheGracePeriodFailsNothing(t *testing.T) {
	assert.Equal(t, store.Succeeded, newRig(t, time.Hour).install(component("app", "recovering")).Status)
}

func TestUndoThatFailsHoldsUpOnlyWhatMustOutliveIt(t *testing.T) {
	r := newRig(t, time.Hour)
	r.install(component("db", "fine"), component("app", "fine", "db"), component("other", "fine"))
	r.unremoving = "app"
	o := r.run(r.store.AcceptUninstall(t.Context(), "loop", store.Request{}))
	assert.Contains(t, o.Cause, "Stop and remove app: no answer")
	assert.ElementsMatch(t, []string{"service", "db", "app"}, r.existing)

	r.unremoving = ""
	unfinished, err := r.store.Unfinished(t.Context(), time.Now())
	assert.Equal(t, store.Succeeded, r.run(unfinished[0], err).Status)
	assert.Empty(t, r.existing)
}

func TestWorkflowOfAFinishedOperationChangesNothing(t *testing.T) {
	r := newRig(t, time.Hour)
	o := r.install(component("app", "fine"))
	assert.Equal(t, o, r.run(o, nil))
	assert.Equal(t, []string{"service", "app"}, r.existing)
}
