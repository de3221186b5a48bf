// Package activities holds the steps that workflows are made of. Each can run
// any number of times. Arguments and results carry ids and titles only; a step
// reads what it needs from the store and writes its progress there.
package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/store"
)

// Worker pools. Each is a task queue, so that waiting on one system holds up no other.
const (
	WorkflowPool = "workflows"
	PolicyPool   = "policy"
	RuntimePool  = "runtime"
)

// HeartbeatTimeout is how long a step may be silent before its worker counts as dead.
const HeartbeatTimeout = 10 * time.Second

// Site is the outside systems that steps act on.
type Site struct {
	Inventory inventory.Inventory
	Policies  policy.Engine
	KV        kv.Writer
	// Runtimes are in order of preference. A component runs on the first that serves its image.
	Runtimes []runtime.Runtime
}

// Activities runs steps for one site.
type Activities struct {
	store    *store.Store
	site     Site
	settings config.Operations
}

// New returns the activities of a site.
func New(store *store.Store, site Site, settings config.Operations) *Activities {
	return &Activities{store: store, site: site, settings: settings}
}

// The activities that outlines name. Recorded histories hold these names.
const (
	registerInInventory  = "RegisterInInventory"
	fetchPolicy          = "FetchPolicy"
	fetchPolicies        = "FetchPolicies"
	publishConfiguration = "PublishConfiguration"
	startComponent       = "StartComponent"
)

// Register makes every activity known to a worker.
func (a *Activities) Register(registry worker.ActivityRegistry) {
	register := func(name string, run any) {
		registry.RegisterActivityWithOptions(run, activity.RegisterOptions{Name: name})
	}
	register(BeginInstall, a.beginInstall)
	register(FinishInstall, a.finishInstall)
	register(BeginUndo, a.beginUndo)
	register(FinishUndo, a.finishUndo)
	register(WaitForTurn, a.waitForTurn)

	for name, run := range map[string]func(*step, context.Context) error{
		registerInInventory:  (*step).register,
		fetchPolicy:          (*step).fetchPolicy,
		fetchPolicies:        (*step).fetchPolicies,
		publishConfiguration: (*step).publish,
		startComponent:       (*step).start,
	} {
		register(name, a.asActivity(run))
	}
	for _, kind := range resourceKinds() {
		register(kind.undoActivity, a.asActivity((*step).undo))
	}
}
