// Package activities holds the steps that workflows are made of. Each can run
// any number of times. Arguments and results carry ids and titles only; a step
// reads what it needs from the store and writes its progress there.
package activities

import (
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/growth"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

// Worker pools. Each is a task queue, so that waiting on one system holds up no other.
const (
	WorkflowPool = config.WorkflowPool
	PolicyPool   = config.PolicyPool
	RuntimePool  = config.RuntimePool
	// ServicePool is for DMaaP, databases, homing and providers' controllers.
	ServicePool = config.ServicePool
	// MachinePool calls clouds, and SSHPool the machines themselves.
	MachinePool = config.MachinePool
	SSHPool     = config.SSHPool
)

// HeartbeatTimeout is how long a step may be silent before its worker counts as dead.
const HeartbeatTimeout = 10 * time.Second

// Site is the outside systems that steps act on.
type Site struct {
	Inventory inventory.Inventory
	Policies  policy.Engine
	KV        kv.Store
	Secrets   *secrets.Vault
	// BindingTokens is set if config binding asks components for a token.
	BindingTokens bool
	Runtimes      Runtimes
	Clouds        clouds.Clouds
	// Growth is what a machine is given when Loopwright itself is put on it.
	Growth growth.Source
	// SampleInterval is how often the metrics of machines are read.
	SampleInterval time.Duration
	// DMaaP is nil, and Postgres empty, unless the configuration names them.
	DMaaP    dmaap.Controller
	Postgres pgaas.Servers
	// Homing picks the providers of allotted resources, and Controllers calls theirs.
	Homing      homing.Service
	Controllers *controller.Client
}

// Records is where steps read what to do, and write what they did.
type Records struct {
	Store    *store.Store
	Policies *delivery.Ledger
	Machines *fleet.Fleet
	Audits   *audit.Book
}

// Activities runs steps for one site.
type Activities struct {
	*Planner
	store         *store.Store
	ledger        *delivery.Ledger
	fleet         *fleet.Fleet
	audits        *audit.Book
	settings      config.Operations
	machines      config.Machines
	drift         config.Drift
	scriptTimeout time.Duration
	pools         []string
}

// New returns the activities of a site.
func New(records Records, site Site, settings config.Config) *Activities {
	return &Activities{
		Planner: NewPlanner(records.Store.Installation(), site), store: records.Store, ledger: records.Policies, fleet: records.Machines, audits: records.Audits,
		settings: settings.Operations, machines: settings.Machines, drift: settings.Drift, scriptTimeout: settings.Policy.ScriptTimeout, pools: settings.Pools(),
	}
}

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
	register(RecordMachine, a.recordMachine)
	register(ListClouds, a.listClouds)
	register(ListCloudPools, a.listCloudPools)
	register(SweepCloud, a.sweepCloud)
	register(CheckMachines, a.checkMachines)
	register(TendMachines, a.tendMachines)
	register(BeginCatchUp, a.ledger.CatchUp)
	register(ClaimPolicyWork, a.claimPolicyWork)
	a.registerChanges(register)
	a.registerDrift(register)
	a.registerAudit(register)
	a.registerAdoption(register)
	for _, kind := range policyWork() {
		register(kind.activity, a.asPolicyActivity(kind.run))
	}
	for name, run := range a.known.steps {
		register(name, a.asActivity(run))
	}
	for _, kind := range a.known.resources {
		register(kind.undoActivity, a.asActivity((*step).undo))
	}
}
