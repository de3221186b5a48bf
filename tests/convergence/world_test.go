// Package convergence_test runs two servers on one store, with a real Temporal and
// a real Consul, and checks that every component ends up with what the engine has.
package convergence_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/embedded"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/workers"
	"github.com/loopwright/loopwright/workflows"
)

const grace = 200 * time.Millisecond

type world struct {
	t          testing.TB
	log        *slog.Logger
	consul     string
	temporal   client.Client
	db         *database.DB
	store      *store.Store
	site       activities.Site
	desk       *admission.Desk
	engine     engine
	blueprints blueprints
	cluster    cluster
	servers    []*server
	running    sync.WaitGroup

	// deployed maps a deployment id to what each of its components asks for.
	deployed map[string]map[string]wish
	// updates counts the calls to UpdatePolicies that succeeded, by component.
	updates shared[int]
}

func newWorld(t testing.TB) *world {
	w := &world{t: t, log: logShownOnFailure(t), consul: consultest.Start(t), deployed: map[string]map[string]wish{}}
	w.temporal = startTemporal(t, w.log)
	w.store, w.db = storetest.Open(t)
	keys, err := consul.New(consul.Options{Address: w.consul})
	require.NoError(t, err)
	w.cluster.read = w.policiesOf
	w.site = activities.Site{
		Inventory: &w.blueprints, Policies: &w.engine, KV: keys, Secrets: storetest.Vault(t, w.db),
		Runtimes: activities.Runtimes{Clusters: map[string]runtime.Runtime{"": &w.cluster}},
	}
	w.desk = &admission.Desk{
		Store: w.store, Inventory: w.site.Inventory, Secrets: w.site.Secrets, Reviewer: activities.NewPlanner(w.store.Installation(), w.site), Log: w.log,
		Start: func(ctx context.Context, o store.Operation) error {
			return workflows.Start(ctx, w.temporal, activities.Identify(o))
		},
	}
	t.Cleanup(w.running.Wait)
	for range 2 {
		ledger := delivery.New(w.db, delivery.Settings{Grace: grace, LateWrite: time.Second, ScriptAttempts: 3})
		s := &server{world: w, inbox: delivery.NewInbox(ledger, w.log), stopWorkers: func() {}}
		s.restartWorkers()
		w.running.Go(func() { workers.Sweep(t.Context(), w.temporal, w.store, config.Default().Pools(), w.log) })
		w.running.Go(func() { workers.DeliverPolicies(t.Context(), w.temporal, s.inbox, w.log) })
		w.servers = append(w.servers, s)
	}
	return w
}

// logShownOnFailure uses a file, since a stopped worker may still write after the test has ended.
func logShownOnFailure(t testing.TB) *slog.Logger {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, file.Close())
		if written, _ := os.ReadFile(file.Name()); t.Failed() {
			t.Logf("the servers' log:\n%s", written)
		}
	})
	return slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func startTemporal(t testing.TB, log *slog.Logger) client.Client {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	server, err := embedded.Start(t.Context(), embedded.Options{
		File: filepath.Join(t.TempDir(), "temporal.db"), Listen: netip.MustParseAddrPort(listener.Addr().String()),
		Keyword: workflows.DeploymentAttribute, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	temporal, err := client.DialContext(t.Context(), client.Options{HostPort: server.Address, Namespace: embedded.Namespace, Logger: workers.Logger(log)})
	require.NoError(t, err)
	t.Cleanup(temporal.Close)
	return temporal
}

// announce has every server hear the notices.
func (w *world) announce(notices ...policy.Notice) {
	for _, s := range w.servers {
		require.NoError(w.t, s.inbox.Heard(w.t.Context(), notices...))
	}
}

type server struct {
	*world
	inbox       *delivery.Inbox
	stopWorkers context.CancelFunc
}

// restartWorkers leaves out the catch-up of a whole server's start, which would hide lost work.
func (s *server) restartWorkers() {
	s.stopWorkers()
	var life context.Context
	life, s.stopWorkers = context.WithCancel(s.t.Context())
	site := s.site
	site.KV = mortalKV{site.KV, life, &s.updates}
	settings := config.Default()
	// An uninstall waits this long for a create that was cut short.
	settings.Operations.CallTimeout, settings.Operations.VisibilityLag = 5*time.Second, 0
	steps := activities.New(activities.Records{Store: s.store, Policies: s.inbox.Ledger}, site, settings)
	s.running.Go(func() {
		if err := workers.Run(life, s.temporal, steps, workers.Options{Pools: settings.Pools()}, slog.New(slog.DiscardHandler)); life.Err() == nil {
			assert.NoError(s.t, err)
		}
	})
}

// mortalKV loses the replies to workers that have been stopped.
type mortalKV struct {
	kv.Store
	life    context.Context
	updates *shared[int]
}

func (m mortalKV) UpdatePolicies(ctx context.Context, update kv.PolicyUpdate) error {
	err := m.Store.UpdatePolicies(ctx, update)
	if err == nil {
		m.updates.edit(func(counts map[string]int) { counts[update.Name]++ })
	}
	if m.life.Err() != nil {
		return errors.New("the reply was lost")
	}
	return err
}
