package leaks_test

import (
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
	"github.com/loopwright/loopwright/workflows"
)

var seed = flag.Uint64("seed", 1, "chooses the templates, the faults and their order; timing still differs from run to run")

const (
	provisions    = 200
	perDeployment = 4
	// accounts spreads the machines, as moto slows down with the square of what one account holds.
	accounts = 5
	// atOnce is how many installs run together, which moto can serve within the call timeout.
	atOnce = 12
)

// The ways in which an install is cut short.
const (
	uninstalled    = "cancel: uninstall during the install"
	cancelled      = "cancel: the install, in Temporal"
	childCancelled = "cancel: one provision, in Temporal"
	killed         = "kill -9 with machines under way"
)

type deployment struct {
	id     string
	places []place
	// fate is empty for one that is left to succeed. Any other has a first place that never gets ready, and meets its fate after a while.
	fate  string
	after time.Duration

	due        time.Time
	met        bool
	operations []harness.Operation
}

func draw(random *rand.Rand) (deployments []*deployment) {
	plain, public, slow, stuck := templates()
	kinds := deck[template]{cards: append(slices.Repeat([]template{plain}, 12), public, public, public, slow)}
	fates := deck[string]{cards: append(make([]string, 7), uninstalled, cancelled, childCancelled)}
	for i := range provisions / perDeployment {
		d := &deployment{id: fmt.Sprint("d", i), fate: fates.deal(random), after: time.Duration(random.Int64N(int64(4 * time.Second)))}
		for n := range perDeployment {
			d.places = append(d.places, place{fmt.Sprintf("%s-m%d", d.id, n), (i + n) % accounts, kinds.deal(random)})
		}
		if d.fate != "" {
			d.places[0].template = stuck
		}
		deployments = append(deployments, d)
	}
	return deployments
}

// storm is a site in bad weather.
type storm struct {
	*site
	tally *tally
}

func TestSeededFaultsLeakNothing(t *testing.T) {
	t.Parallel()
	t.Logf("-seed %d", *seed)
	// With no sweep, only the workflows can have released anything.
	s := storm{newSite(t, accounts, never), &tally{counts: map[string]int{}}}
	faults := newWeather(rand.New(rand.NewPCG(*seed, 1)), s.tally)
	for _, c := range s.clouds {
		door := &doorman{t: t, cloud: c, tally: s.tally, attempts: map[string][]string{}}
		c.SetFaults(func(call ec2test.Call) ec2test.Fault {
			door.see(call)
			return faults.decide(call)
		})
	}
	random := rand.New(rand.NewPCG(*seed, 2))
	deployments, began := draw(random), time.Now()

	half := len(deployments) / 2
	s.installAll(deployments, 2+random.IntN(half-2), half+random.IntN(half))
	var standing []place
	for _, d := range deployments {
		if d.fate == "" {
			assert.Equal(t, "succeeded", s.Poll(d.operations[0]).Status, "%s: %s", d.id, s.Poll(d.operations[0]).Error)
			standing = append(standing, d.places...)
		} else {
			assert.Contains(t, s.Fails(d.operations[0]), "cancelled", d.id)
		}
	}
	spares := s.judge(standing...)
	t.Logf("after %s: %d machines stand, with %d spare addresses", time.Since(began).Round(time.Second), len(standing), spares)

	s.uninstallAll(deployments, half+random.IntN(half))
	s.judge()
	for _, c := range s.clouds {
		assert.Empty(t, c.Objects())
	}
	assert.Empty(t, harness.Get[struct{ Deployments []any }](t, s.URL("/dcae-deployments")).Deployments)
	assert.NotContains(t, harness.Do(t, http.MethodGet, s.URL("/api/v1/clouds"), "").Body, "succeeded_at", "a sweep ran")
	t.Logf("after %s: all is uninstalled", time.Since(began).Round(time.Second))
	s.requireThatAllHappened(faults.names())
}

// installAll returns when every operation is over. It kills the server before the deployments at some positions.
func (s storm) installAll(deployments []*deployment, kills ...int) {
	var running []*deployment
	await := func(atMost int) {
		for len(running) > atMost {
			before := len(running)
			s.until("one more install is over", func() bool {
				running = slices.DeleteFunc(running, func(d *deployment) bool { return s.strike(d) && s.over(d) })
				return len(running) < before
			})
		}
	}
	for i, d := range deployments {
		await(atOnce - 1)
		d.operations, running = append(d.operations, s.install(d.id, d.places...)), append(running, d)
		if slices.Contains(kills, i) {
			s.kill()
		}
	}
	await(0)
}

func (s storm) uninstallAll(deployments []*deployment, kill int) {
	for i, d := range deployments {
		if d.fate != uninstalled {
			d.operations = append(d.operations, s.Uninstall(d.id))
		}
		if i == kill {
			s.kill()
		}
	}
	for _, d := range deployments {
		s.until(d.id+" is uninstalled", func() bool { return s.over(d) })
	}
}

// until looks seldom, to leave the processors to the server.
func (s storm) until(what string, holds func() bool) {
	ticks := time.Tick(500 * time.Millisecond)
	harness.Until(s.t, what, func() bool {
		held := holds()
		if !held {
			<-ticks
		}
		return held
	})
}

func (s storm) kill() {
	s.until("a machine is under way", func() bool {
		return slices.ContainsFunc(s.machines(""), func(m machine) bool { return m.State != "ready" })
	})
	s.Kill()
	s.tally.add(killed)
	s.Start()
}

// strike cuts an install short once that is due, and reports whether there is no more of that to come.
func (s storm) strike(d *deployment) bool {
	if d.fate == "" || d.met {
		return true
	}
	if d.due.IsZero() && firstAttempts(s.machines("state=all&deployment="+d.id)) == len(d.places) {
		d.due = time.Now().Add(d.after)
	}
	if d.due.IsZero() || time.Now().Before(d.due) {
		return false
	}
	switch install := (activities.Operation{ID: d.operations[0].ID(), DeploymentID: d.id, Kind: "install"}); d.fate {
	case uninstalled:
		d.operations = append(d.operations, s.Uninstall(d.id))
	case cancelled:
		s.cancel(workflows.ID(install))
	case childCancelled:
		s.cancel(workflows.ChildID(install, d.places[0].node, 0))
	}
	s.tally.add(d.fate)
	d.met = true
	return true
}

func (s storm) cancel(workflowID string) {
	temporal, err := client.DialContext(s.t.Context(), client.Options{HostPort: s.Temporal, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	require.NoError(s.t, err)
	defer temporal.Close()
	require.NoError(s.t, temporal.CancelWorkflow(s.t.Context(), workflowID, ""))
}

// over reports whether each operation on a deployment has a final status, any cleanup included.
func (s storm) over(d *deployment) bool {
	if slices.ContainsFunc(d.operations, func(o harness.Operation) bool { return s.Poll(o).Status == "processing" }) {
		return false
	}
	reply := harness.Do(s.t, http.MethodGet, s.URL("/api/v1/deployments/"+d.id), "")
	return reply.Status == http.StatusNotFound || harness.Decode[harness.Deployment](s.t, reply, http.StatusOK).Operations[0].Status != "processing"
}

func firstAttempts(machines []machine) (count int) {
	for _, m := range machines {
		if m.Attempt == 1 {
			count++
		}
	}
	return count
}

// requireThatAllHappened keeps the test from passing in fair weather.
func (s storm) requireThatAllHappened(faults []string) {
	wanted := slices.Concat(faults, []string{uninstalled, cancelled, childCancelled, killed, reissued})
	all := s.machines("state=all")
	for name, cause := range map[string]string{
		"released: its install script hung past the timeout": "(at: Run the install)",
		"released: no capacity":                              "no machine to give",
		"released: over quota":                               "quota is used up",
		"released: stillborn":                                "Internal error on launch",
		"released: cancelled":                                "cancelled",
	} {
		wanted = append(wanted, name)
		for _, m := range all {
			if strings.Contains(m.Cause, cause) {
				s.tally.add(name)
			}
		}
	}
	counts := s.tally.read()
	s.t.Logf("%d provisions took %d attempts", firstAttempts(all), len(all))
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		s.t.Logf("%4d  %s", counts[name], name)
	}
	assert.Equal(s.t, provisions, firstAttempts(all))
	for _, name := range wanted {
		assert.Positive(s.t, counts[name], name)
	}
}
