package crash_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

const terminated = "A workflow is terminated"

// run is some clients at work on a plant.
type run struct {
	*plant
	lanes []*lane
	// operations counts those that have ended.
	operations atomic.Int64

	mutex  sync.Mutex
	counts map[string]int
}

func newRun(p *plant, lanes int) *run {
	r := &run{plant: p, counts: map[string]int{}}
	for i := range lanes {
		r.lanes = append(r.lanes, &lane{run: r, id: fmt.Sprintf("lane-%02d", i), dice: rand.New(rand.NewPCG(*seed, uint64(i)))})
	}
	return r
}

func TestRandomRun(t *testing.T) {
	for name, build := range map[string]func(*plant){"embedded": (*plant).embed, "cluster": (*plant).cluster} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lanes, operations := 8, int64(40)
			if *full {
				lanes, operations = 32, 1000
			}
			t.Logf("to repeat it, give -seed %d", *seed)
			p := newPlant(t, nil)
			build(p)
			r, began := newRun(p, lanes), time.Now()
			r.churn(operations)
			require.False(t, t.Failed())
			require.True(t, r.hasSeen("install succeeded"), "where all fails, there is nothing to judge")
			require.Empty(t, r.verdict(), "after the run")
			r.each(func(l *lane) {
				if l.blueprint != "" {
					assert.Equal(t, "succeeded", l.await(l.uninstall()).Status)
				}
			})
			require.Empty(t, r.verdict(), "after uninstalling all")
			r.report(name, time.Since(began))
		})
	}
}

// In a random run, the next kill would hide it if the server did not get over a full disk by itself.
func TestAFullDiskNeedsNoRestart(t *testing.T) {
	t.Parallel()
	p := newPlant(t, nil)
	p.embed()
	r := newRun(p, 6)
	var upsetting sync.WaitGroup
	var over atomic.Bool
	upsetting.Go(func() {
		defer over.Store(true)
		harness.Until(t, "work is under way", func() bool { return r.operations.Load() > 0 })
		defer p.fillDisk()()
		harness.Until(t, "the server suffers", func() bool { return r.complaintsOfSpace() >= 20 })
	})
	r.each(func(l *lane) {
		for !over.Load() {
			l.turn()
		}
		l.turn()
	})
	upsetting.Wait()
	assert.Empty(t, r.verdict())
}

// Here the step that removes a row from Inventory is answered, and has no effect. The product cannot know.
func TestTheJudgeNoticesAnUndoThatDoesNothing(t *testing.T) {
	t.Parallel()
	p := newPlant(t, harness.Answer(http.MethodDelete, http.StatusOK))
	p.embed()
	r := newRun(p, 1)
	l := r.lanes[0]
	l.install("loop", settings{1, "quiet", 1, "test/probe:1", policyID(0)}, -1)
	require.Empty(t, r.verdict())
	require.Equal(t, "succeeded", l.await(l.uninstall()).Status)
	assert.Equal(t, []string{"surplus: row " + l.id}, r.verdict())
}

func (r *run) each(act func(*lane)) {
	var running sync.WaitGroup
	for _, l := range r.lanes {
		running.Go(func() { act(l) })
	}
	running.Wait()
}

// churn goes on until there have been enough operations, and every upset has struck.
func (r *run) churn(operations int64) {
	ctx, calm := context.WithCancel(r.t.Context())
	defer calm()
	var upsetting sync.WaitGroup
	defer upsetting.Wait()
	var undealt atomic.Int64
	crashes := append(slices.Clone(r.crashes), upset{"A round of terminations", r.terminate})
	for i, track := range []struct {
		deck []upset
		rest time.Duration
	}{{crashes, 8 * time.Second}, {r.outages, 2 * time.Second}} {
		undealt.Add(int64(len(track.deck)))
		upsetting.Go(func() { r.deal(ctx, track.deck, track.rest, rand.New(rand.NewPCG(*seed, ^uint64(i))), &undealt) })
	}
	r.each(func(l *lane) {
		for !r.t.Failed() && (r.operations.Load() < operations || undealt.Load() > 0 || !r.hasSeen(terminated)) {
			l.turn()
		}
		calm()
	})
}

// deal goes through shuffled upsets. Each lasts less than call_timeout and visibility_lag together, as the promise requires of a hang.
// There are lulls, since an operation that is interrupted for ever cannot end.
func (r *run) deal(ctx context.Context, deck []upset, rest time.Duration, dice *rand.Rand, undealt *atomic.Int64) {
	const longest, storm, lull = 4 * time.Second, time.Minute, 30 * time.Second
	began := time.Now()
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(dice.Int64N(int64(most-least)))
	}
	for round := 0; ; round++ {
		for _, i := range dice.Perm(len(deck)) {
			pause := between(rest/4, rest)
			if into := time.Since(began) % (storm + lull); into > storm {
				pause += storm + lull - into
			}
			if clock.Sleep(ctx, pause) != nil {
				return
			}
			r.t.Log(time.Now().Format(time.TimeOnly), deck[i].name)
			end := deck[i].begin()
			_ = clock.Sleep(ctx, between(0, longest))
			end()
			if r.note(deck[i].name); round == 0 {
				undealt.Add(-1)
			}
		}
	}
}

// terminate ends a few running workflows, whatever they are.
func (r *run) terminate() (end func()) {
	ctx, cancel := context.WithTimeout(r.t.Context(), 10*time.Second)
	defer cancel()
	listed, _ := r.temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: "ExecutionStatus = 'Running'", PageSize: 8}) // Temporal may be in trouble
	for _, running := range listed.GetExecutions() {
		if r.temporal.TerminateWorkflow(ctx, running.GetExecution().GetWorkflowId(), "", "by the crash suite") == nil {
			r.note(terminated)
		}
	}
	return func() {}
}

// call goes to any API server. The Status is 0 if none came.
func (r *run) call(method, route, body, requestID string) harness.Reply {
	reply, err := harness.Try(r.t, method, r.apis[rand.N(len(r.apis))].URL("/api/v1/"+route), body, "X-ONAP-RequestID", requestID)
	if err != nil {
		return harness.Reply{}
	}
	return reply
}

func (r *run) note(what string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.counts[what]++
}

func (r *run) hasSeen(what string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.counts[what] > 0
}

func (r *run) processes(name string) []harness.Process {
	return slices.DeleteFunc(harness.ProcessesUnder(r.processDir), func(p harness.Process) bool { return p.Env["HOSTNAME"] != name })
}

// verdict compares the outside systems with what the clients were told, once no cleanup is left. Only policies are given time.
func (r *run) verdict() (problems []string) {
	harness.Until(r.t, "no operation is running", func() bool {
		reply := r.call(http.MethodGet, "operations?status=processing", "", "")
		return reply.Status == http.StatusOK && len(harness.Decode[wire.OperationPage](r.t, reply, http.StatusOK).Operations) == 0
	})
	for deadline := time.Now().Add(harness.Patience); ; <-time.After(250 * time.Millisecond) {
		var wanted []string
		for _, l := range r.lanes {
			wanted = append(wanted, l.owns()...)
		}
		problems = difference(wanted, r.outside())
		onlyPolicies := !slices.ContainsFunc(problems, func(problem string) bool { return !strings.Contains(problem, ":policies/") })
		if len(problems) == 0 || !onlyPolicies || time.Now().After(deadline) {
			return problems
		}
	}
}

// outside asks the operating system, Consul, Inventory and the controller. The shares that are in use must add up to its tunnels.
func (r *run) outside() (lines []string) {
	for _, p := range harness.ProcessesUnder(r.processDir) {
		lines = append(lines, "process "+p.Env["HOSTNAME"]+" "+p.Env["MODE"])
	}
	for _, key := range keysIn(r.t, r.consul, "") {
		lines = append(lines, fmt.Sprintf("key %s %s", key.Key, limit.Find(key.Value)))
	}
	for _, l := range r.lanes {
		if harness.Do(r.t, http.MethodGet, r.inventory.URL("/dcae-services/"+l.id), "").Status == http.StatusOK {
			lines = append(lines, "row "+l.id)
		}
	}
	tunnels := r.controller.Held()
	assert.LessOrEqual(r.t, len(tunnels), tunnelCapacity)
	for _, tunnel := range tunnels {
		lines = append(lines, "tunnel "+path.Dir(tunnel))
	}
	mux := harness.Get[struct{ Offers []struct{ Used int } }](r.t, r.apis[0].URL("/api/v1/providers/mux"))
	return append(lines, slices.Repeat([]string{"share"}, mux.Offers[0].Used)...)
}

func (r *run) report(topology string, took time.Duration) {
	fmt.Printf("\n| Seed %d, %s: %d operations in %s, judged sound | Times |\n|---|---|\n", *seed, topology, r.operations.Load(), took.Round(time.Second))
	for _, what := range slices.Sorted(maps.Keys(r.counts)) {
		printRow(what, r.counts[what])
	}
	printRow("Log lines that tell of a full disk", r.complaintsOfSpace())
}

// complaintsOfSpace shows that a full disk was felt. A database may have room inside its files, and not notice.
func (r *run) complaintsOfSpace() (lines int) {
	for _, s := range r.all {
		lines += len(regexp.MustCompile(`(?im)^.*(disk is full|no space left)`).FindAllString(s.Output(), -1))
	}
	return lines
}
