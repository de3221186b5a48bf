package bench_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/rig"
)

const policyID = "sample.Config_MS_cpu"

// newSite has the policy that the example's TCA follows, and no workers.
func newSite(b *testing.B, settings config.Config, equip func(*rig.Rig)) *rig.Rig {
	r := rig.New(b, settings, equip)
	r.PutPolicy(policyID, harness.PolicyConfig(b))
	return r
}

func nothing(context.Context) error { return nil }

func oneActivity(ctx workflow.Context) error {
	return workflow.ExecuteActivity(workflow.WithStartToCloseTimeout(ctx, time.Minute), nothing).Get(ctx, nil)
}

// baseline returns a function that runs one workflow of one empty activity on a site's Temporal.
// If tuned, it has Loopwright's pollers and eager start, and else the SDK's defaults.
func baseline(b *testing.B, r *rig.Rig, tuned bool) func(int) error {
	queue, options := fmt.Sprint("baseline-", tuned), worker.Options{}
	if tuned {
		options = worker.Options{MaxConcurrentActivityTaskPollers: 4, MaxConcurrentWorkflowTaskPollers: 8}
	}
	temporal, err := client.DialContext(b.Context(), r.Plain)
	require.NoError(b, err)
	b.Cleanup(temporal.Close)
	w := worker.New(temporal, queue, options)
	w.RegisterWorkflow(oneActivity)
	w.RegisterActivity(nothing)
	require.NoError(b, w.Start())
	b.Cleanup(w.Stop)
	return func(int) error {
		run, err := temporal.ExecuteWorkflow(b.Context(), client.StartWorkflowOptions{TaskQueue: queue, EnableEagerStart: tuned}, oneActivity)
		if err != nil {
			return err
		}
		return run.Get(b.Context(), nil)
	}
}

// settle keeps what one side has left for Temporal to do out of the other's time.
func settle(b *testing.B, r *rig.Rig) {
	harness.Until(b, "Temporal lists no workflow as running", func() bool {
		running, err := r.Temporal.CountWorkflow(b.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: "ExecutionStatus = 'Running'"})
		require.NoError(b, err)
		return running.GetCount() == 0
	})
}

func BenchmarkInstallRate(b *testing.B) {
	const atOnce = 32
	r := newSite(b, config.Default(), nil)
	r.Work(r.Steps)
	install := newCaller(b).installer(r.Server, string(examples.Blueprint()), nil, 100*time.Millisecond)
	of := func(times int, work func(int) error) func() float64 {
		return func() float64 {
			defer settle(b, r)
			return rate(b, times, atOnce, work)
		}
	}
	compare(b, perSecond, side{name: "Installs, instant", measure: of(160, install)},
		side{"One-activity workflows", of(320, baseline(b, r, false)), 0.4}, side{"The same, tuned", of(320, baseline(b, r, true)), 0.4})
}

func BenchmarkInstallLatency(b *testing.B) {
	r := newSite(b, config.Default(), nil)
	r.Work(r.Steps)
	latency := func(work func(int) error) func() float64 {
		return func() float64 { return typically(15, func() { require.NoError(b, work(0)) }) }
	}
	compare(b, milliseconds,
		side{name: "One install, instant", measure: latency(newCaller(b).installer(r.Server, string(examples.Blueprint()), nil, 4*time.Millisecond))},
		side{"One such workflow", latency(baseline(b, r, false)), 6}, side{"The same, tuned", latency(baseline(b, r, true)), 6})
}

// tree has components that each depend on a parent, and read its name at run time.
func tree(nodes int) string {
	var source strings.Builder
	source.WriteString("tosca_definitions_version: cloudify_dsl_1_3\nimports: [\"plugin:k8splugin?version=3.4.2\"]\nnode_templates:\n")
	for i := range nodes {
		fmt.Fprintf(&source, "  n%d:\n    type: dcae.nodes.ContainerizedServiceComponent\n", i)
		configuration := "{}"
		if parent := (i - 1) / 10; i > 0 {
			fmt.Fprintf(&source, "    relationships: [{type: cloudify.relationships.depends_on, target: n%d}]\n", parent)
			configuration = fmt.Sprintf("{parent: {get_attribute: [n%d, service_component_name]}}", parent)
		}
		fmt.Fprintf(&source, "    properties: {service_component_type: n%d, image: \"app:1\", application_config: %s}\n", i, configuration)
	}
	return source.String()
}

func BenchmarkLargeInstall(b *testing.B) {
	r := newSite(b, config.Default(), nil)
	r.Work(r.Steps)
	of := func(nodes int) func() float64 {
		install := newCaller(b).installer(r.Server, tree(nodes), nil, 20*time.Millisecond)
		return func() float64 { return took(func() { require.NoError(b, install(0)) }) }
	}
	compare(b, milliseconds, side{name: "Install of 1,000 nodes, instant", measure: of(1000)}, side{"Of 100", of(100), 12})
}

// Each of a worker's pools takes two steps, and they share two places in which a step first waits.
func BenchmarkWorkers(b *testing.B) {
	const places, wait = 2, 200 * time.Millisecond
	settings := config.Default()
	settings.Workers.Pools = map[string]config.Pool{}
	for _, pool := range settings.Pools() {
		settings.Workers.Pools[pool] = config.Pool{Concurrency: places}
	}
	with := func(workers int) func() float64 {
		r := newSite(b, settings, nil)
		for range workers {
			taken := make(chan struct{}, places)
			r.Work(rig.Intercept(r.Steps, func(ctx context.Context, run func() error) error {
				if activity.GetInfo(ctx).IsLocalActivity {
					return run()
				}
				taken <- struct{}{}
				defer func() { <-taken }()
				if err := clock.Sleep(ctx, wait); err != nil {
					return err
				}
				return run()
			}))
		}
		install := newCaller(b).installer(r.Server, string(examples.Blueprint()), nil, 50*time.Millisecond)
		return func() float64 { return rate(b, 12*workers, 12*workers, install) }
	}
	compare(b, perSecond, side{name: "Installs with 4 workers, each of 2 steps that wait 200 ms", measure: with(4)}, side{"With 1", with(1), 3.2})
}
