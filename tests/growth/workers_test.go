package growth_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/growth"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/temporaltest"
	"github.com/loopwright/loopwright/workers"
)

func TestAPoolOfWorkers(t *testing.T) {
	const namespace, appHost, brokenHost = "growth", 2, 3
	l := newLab(t, 4)
	postgres := postgrestest.Start(t, "log_statement=none")
	temporal := temporaltest.Start(t, &programs, postgres, temporaltest.Options{MutualTLS: true})
	// A drain that waited for itself would outlast the test.
	cluster := harness.NewCluster(t, l.program, harness.ClusterOptions{Postgres: postgres, Temporal: temporal.Settings(namespace), Config: fmt.Sprintf(`
workers: {drain_timeout: 8m}
machines: {watch_interval: 1000h}
clouds:
  lab: {driver: byon, templates: {small: %s, broken: %s}}
  edge: {driver: byon, own_pools: true, templates: {small: %s}}
`, l.template(0, 1), l.template(brokenHost, brokenHost, `install: [{inline: "mkdir worker; touch worker/data"}]`), l.template(appHost, appHost))})
	api, local := cluster.AddAPI(), cluster.NewWorker("--pools", "ssh")
	local.Launch()
	cluster.AddWorker("--pools", "workflows,machines")
	scale := func(name, count string, flags ...string) *command {
		return l.run(append([]string{"workers", name, "--server", api.URL(""), "--count", count}, flags...)...)
	}
	pools := func() []growth.Pool {
		return harness.Get[struct{ Pools []growth.Pool }](t, api.URL(growth.PoolsRoute)).Pools
	}

	scale("more", "1").exits(1, "its cloud, template and pools must be given")
	scale("more", "1", "--cloud", "lab", "--template", "small", "--pools", "sssh").exits(1, `there is no pool "sssh"`)
	broken := scale("broken", "1", "--cloud", "lab", "--template", "broken", "--pools", "services")
	scale("more", "1", "--cloud", "lab", "--template", "small", "--pools", "ssh,ssh:edge,machines:edge").exits(0, "worker #0 has joined")
	broken.exits(1, "it ended at its start", "not a directory")
	l.isClean(brokenHost)

	scale("more", "2").says("Upload worker #1").signal(os.Kill)
	scale("more", "2").exits(0)
	require.Len(t, pools(), 1)
	grown := pools()[0].Workers
	require.Len(t, grown, 2)
	seen, err := workers.Survey(t.Context(), temporal.Client(namespace), []string{"ssh:edge"})
	require.NoError(t, err)
	for _, identity := range grown {
		assert.True(t, slices.ContainsFunc(seen[0].Pollers, func(p workers.Poller) bool { return p.Identity == identity }), identity)
	}
	scale("more", "2", "--pools", "policy").exits(1, "only its count can change")
	scale("more", "1").exits(0, "worker #1 has stopped")
	l.isClean(1)

	// Only the grown worker has the pools of cloud edge.
	install := api.Install("web", api.RegisterType(application("edge", "small", "start")), nil)
	harness.Until(t, "the application is starting", func() bool { return l.has(appHost, "noted") })

	// With the other worker of pool ssh away, it is handed its own drain.
	local.Drain()
	removal := scale("more", "0").until("the worker drains", func() bool { return l.has(0, "loopwright/worker/stopping") })
	local.Start()
	removal.says("another takes over")
	assert.True(t, l.runs(0), "the worker waits for its step")
	require.NoError(t, os.WriteFile(l.path(appHost, "open"), nil, 0o600))
	assert.NotContains(t, removal.exits(0, "worker #0 has stopped"), "killed")
	api.Succeeds(install)
	assert.Equal(t, "begun\n", l.read(appHost, "noted"), "the step ran once")
	l.isClean(0)
	assert.Empty(t, pools())

	// A teardown keeps the pool for as long as the application needs it.
	scale("last", "1", "--cloud", "lab", "--template", "small", "--pools", "ssh:edge,machines:edge").exits(0)
	said := l.run("teardown", "--server", api.URL(""), "--yes").exits(0, "application web", "worker pool last")
	assert.Regexp(t, `(?s)web: host #0: \w+ is released.*workers@last: Drain and remove`, said)
	l.isClean(0, 1, appHost)
}
