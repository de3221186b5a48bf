package pools_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

type pool struct {
	Name    string
	Workers []string
	Pollers []struct {
		Identity string
		LastSeen time.Time `json:"last_seen"`
	}
	Backlog    int
	BacklogAge float64 `json:"backlog_age_seconds"`
}

func poolsOf(t *testing.T, api *harness.Node) map[string]pool {
	byName := map[string]pool{}
	for _, p := range harness.Get[struct{ Pools []pool }](t, api.URL("/api/v1/pools")).Pools {
		byName[p.Name] = p
	}
	return byName
}

func (g ground) waitingAndOverload(t *testing.T) {
	dir, config := processes(t)
	// With one place in the pool, an uninstall's wait for its install must not keep that from undoing itself.
	cluster := g.cluster(t, config+"workers: {max_pending_operations: 2, pools: {workflows: {concurrency: 1}}}")
	api := cluster.AddAPI()
	refused(t, cluster.NewWorker("--pools", "ssh,runtime:mars"), 2, `no pool "runtime:mars"; its pools are machines, policy, runtime,`)
	typeID := api.RegisterType(blueprint)
	first := api.Install("first", typeID, nil, "X-ONAP-RequestID", "one")

	var crowd sync.WaitGroup
	replies := make([]harness.Reply, 6)
	for i := range replies {
		crowd.Go(func() {
			replies[i], _ = harness.Try(t, http.MethodPut, api.URL(fmt.Sprint("/dcae-deployments/crowd-", i)), harness.Order(t, typeID, nil))
		})
	}
	crowd.Wait()
	var accepted []string
	for i, reply := range replies {
		if reply.Status == http.StatusAccepted {
			accepted = append(accepted, fmt.Sprint("crowd-", i))
		} else {
			assert.Equal(t, http.StatusTooManyRequests, reply.Status)
		}
	}
	require.Len(t, accepted, 1)
	assert.Len(t, harness.Get[struct{ Deployments []any }](t, api.URL("/dcae-deployments")).Deployments, 2)
	assert.Equal(t, first.ID(), api.Install("first", typeID, nil, "X-ONAP-RequestID", "one").ID())

	awaitWaiting(t, api, first, "workflows")
	cluster.AddWorker("--pools", "workflows", "--identity", "clerk")
	awaitWaiting(t, api, first, "runtime")
	harness.Until(t, "the pools show the backlog", func() bool {
		runtime := poolsOf(t, api)["runtime"]
		return runtime.Backlog == 2 && runtime.BacklogAge > 0
	})
	pools := poolsOf(t, api)
	assert.Empty(t, pools["runtime"].Workers)
	assert.Equal(t, []string{"clerk"}, pools["workflows"].Workers)
	require.Len(t, pools["workflows"].Pollers, 1)
	assert.Equal(t, "clerk", pools["workflows"].Pollers[0].Identity)
	api.Succeeds(api.Uninstall(accepted[0]))

	runner := cluster.AddWorker("--pools", "runtime")
	assert.Empty(t, api.Succeeds(first).Warnings)
	assert.Regexp(t, `(?s)waiting for pool workflows.*no longer waiting for a worker of pool workflows.*waiting for pool runtime`, strings.Join(api.Events(first), "\n"))

	runner.Kill()
	uninstall := api.Uninstall("first")
	awaitWaiting(t, api, uninstall, "runtime")
	assert.Len(t, harness.ProcessesUnder(dir), 1)
	cluster.AddWorker("--pools", "runtime")
	api.Succeeds(uninstall)
	assert.Empty(t, harness.ProcessesUnder(dir))
}

func (g ground) handOver(t *testing.T) {
	dir, config := processes(t)
	cluster := g.cluster(t, config+"workers: {drain_timeout: 200ms}\noperations: {attempts: 1}")
	api, leaving := cluster.AddAPI(), cluster.AddWorker()
	install := api.Install("slow", api.RegisterType(blueprint), harness.Inputs{"health": "/missing"})
	harness.Until(t, "the component runs", func() bool { return len(harness.ProcessesUnder(dir)) == 1 })
	leaving.Drain()

	// The step had one attempt, so it is only here again if that was not counted.
	cluster.AddWorker("--pools", "workflows")
	awaitWaiting(t, api, install, "runtime")
	assert.NotContains(t, strings.Join(api.Events(install), "\n"), "Undoing")

	stranger := cluster.NewWorker("--pools", "runtime")
	stranger.Configure(strings.ReplaceAll(cluster.Config, dir, t.TempDir()))
	uninstall := api.Uninstall("slow")
	api.AwaitEvent(install, "Undoing")
	stranger.Start()
	assert.Regexp(t, `it belongs to "process:.*but this worker has`, api.Fails(uninstall))
	assert.Len(t, harness.ProcessesUnder(dir), 1)

	stranger.Drain()
	leaving.Start()
	harness.Until(t, "the cleanup removes the component", func() bool { return len(harness.ProcessesUnder(dir)) == 0 })
}
