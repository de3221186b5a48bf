// Package rig runs Loopwright's real packages inside a test process, on the embedded
// Temporal, so that a suite can supply drivers of its own and stand between the steps and their workers.
package rig

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/adoption"
	auditapi "github.com/loopwright/loopwright/apiserver/audit"
	"github.com/loopwright/loopwright/apiserver/drift"
	"github.com/loopwright/loopwright/apiserver/machines"
	builtininventory "github.com/loopwright/loopwright/drivers/inventory/builtin"
	builtinkv "github.com/loopwright/loopwright/drivers/kv/builtin"
	builtinpolicy "github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/embedded"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
	"github.com/loopwright/loopwright/internal/telemetry/metrics"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/workers"
	"github.com/loopwright/loopwright/workflows"
)

// Rig is one installation. Its Server is a client of the API, and can be neither stopped nor started.
type Rig struct {
	*harness.Server
	Settings config.Config
	Log      *slog.Logger
	// Temporal has the product's interceptors. A client that is dialled with Plain has none.
	Temporal client.Client
	Plain    client.Options
	DB       *database.DB
	Store    *store.Store
	Inbox    *delivery.Inbox
	Cluster  *Cluster
	Site     activities.Site
	Steps    *activities.Activities

	t       testing.TB
	metrics *metrics.Metrics
	running sync.WaitGroup
}

// New returns a rig with the built-in systems and a Cluster, as far as equip leaves those in its Site. It has no workers yet.
func New(t testing.TB, settings config.Config, equip func(*Rig)) *Rig {
	r := &Rig{t: t, Settings: settings, Log: newLog(t), Cluster: &Cluster{}}
	r.Store, r.DB = storetest.Open(t)
	r.metrics = metrics.New(r.Store, r.Log)
	r.startTemporal()
	r.Inbox = delivery.NewInbox(delivery.New(r.DB, delivery.Settings{
		Grace: settings.Policy.RemovalGrace, NeverLags: true, ScriptAttempts: settings.Policy.ScriptAttempts,
		LateWrite: settings.Operations.CallTimeout + settings.Operations.VisibilityLag,
	}), r.Log)
	r.Site = activities.Site{
		Inventory: builtininventory.New(r.DB), Policies: builtinpolicy.New(r.DB, r.Inbox.Heard), KV: builtinkv.New(r.DB),
		Secrets: storetest.Vault(t, r.DB), Runtimes: activities.Runtimes{Clusters: map[string]runtime.Runtime{"": r.Cluster}},
	}
	if equip != nil {
		equip(r)
	}
	r.Steps = activities.New(activities.Records{Store: r.Store, Policies: r.Inbox.Ledger, Machines: fleet.New(r.DB), Audits: audit.New(r.DB)}, r.Site, settings)
	r.serve()
	t.Cleanup(r.running.Wait)
	r.running.Go(func() { workers.Sweep(t.Context(), r.Temporal, r.Store, settings.Pools(), r.Log) })
	r.running.Go(func() { workers.DeliverPolicies(t.Context(), r.Temporal, r.Inbox, r.Log) })
	return r
}

// newLog uses a file, since a stopped worker may still write after the test has ended.
func newLog(t testing.TB) *slog.Logger {
	const shownBytes = 8000
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, file.Close())
		if written, _ := os.ReadFile(file.Name()); t.Failed() {
			t.Logf("the end of the log:\n%s", written[max(0, len(written)-shownBytes):])
		}
	})
	return slog.New(slog.NewTextHandler(file, nil))
}

func (r *Rig) startTemporal() {
	server, err := embedded.Start(r.t.Context(), embedded.Options{
		File: filepath.Join(r.t.TempDir(), "temporal.db"), Keyword: workflows.DeploymentAttribute, Log: r.Log,
	})
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, server.Stop()) })
	r.Plain = client.Options{HostPort: server.Address, Namespace: embedded.Namespace, Logger: workers.Logger(r.Log)}
	options := r.Plain
	workers.Identify(&options)
	options.Interceptors = append(options.Interceptors, r.metrics.Interceptor())
	r.Temporal, err = client.DialContext(r.t.Context(), options)
	require.NoError(r.t, err)
	r.t.Cleanup(r.Temporal.Close)
}

func (r *Rig) serve() {
	desk := &admission.Desk{
		Store: r.Store, Inventory: r.Site.Inventory, Secrets: r.Site.Secrets, Reviewer: r.Steps, Comparer: r.Steps, Log: r.Log, Settings: r.Settings,
		Interrupt: func(ctx context.Context, o store.Operation) error {
			return workflows.Cancel(ctx, r.Temporal, activities.Identify(o))
		},
		Start: func(ctx context.Context, o store.Operation) error {
			return workflows.Start(ctx, r.Temporal, activities.Identify(o))
		},
	}
	search := func(ctx context.Context, survey store.Survey, pools []string) error {
		return workflows.Survey(ctx, r.Temporal, survey.DeploymentID, survey.Incarnation, pools)
	}
	noURL := func(store.Operation) string { return "" }
	handler, err := apiserver.New(apiserver.Options{
		Desk: desk, Planner: r.Steps.Planner, Policies: r.Site.Policies, Delivery: r.Inbox, Catalog: r.DB, Controllers: r.Site.Controllers,
		Log: r.Log, WorkflowURL: noURL, Observe: []gin.HandlerFunc{r.metrics.Request},
		Machines: machines.API{Fleet: fleet.New(r.DB), Clouds: r.Site.Clouds, WorkflowURL: func(store.Operation, store.Instance) string { return "" }},
		Parts: []apiserver.Part{
			adoption.API{Handover: admission.Handover{Desk: desk, Surveyor: r.Steps, Search: search}, WorkflowURL: noURL},
			drift.API{Store: r.Store, Check: func(ctx context.Context, id string) error { return workflows.CheckDrift(ctx, r.Temporal, id) }},
			auditapi.API{
				Desk:  audit.Desk{Book: audit.New(r.DB), Workflows: workflows.Audits{Temporal: r.Temporal}, Log: r.Log},
				Fleet: fleet.New(r.DB), WorkflowURL: func(string) string { return "" },
			},
		},
	})
	require.NoError(r.t, err)
	server := httptest.NewServer(handler)
	r.t.Cleanup(server.Close)
	r.Server = harness.Client(r.t, server.Listener.Addr().String())
}

// Work adds what one worker process would be: a worker for each pool. It lasts until the test ends.
func (r *Rig) Work(steps workers.Steps) {
	life, options := r.t.Context(), workers.Options{Identity: uuid.NewString(), Pools: r.Settings.Pools(), Settings: r.Settings.Workers}
	r.running.Go(func() { workers.Attend(life, r.Temporal, r.Store, options, r.Log) })
	r.running.Go(func() {
		if err := workers.Run(life, r.Temporal, steps, options, r.Log); life.Err() == nil {
			assert.NoError(r.t, err)
		}
	})
}
