package machines_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestWatch(t *testing.T) {
	together(t, "{watch_interval: 1s, dead_after: 2s, sweep_interval: 1000h}", map[string]func(*site){
		"command":  commandRuleScalesWithinItsBounds,
		"pushed":   pushedMetricsRespectTheCooldown,
		"silent":   silentHostIsReplaced,
		"outage":   silenceOfAllHostsReplacesNone,
		"crowd":    silenceOfACrowdDoesNotCount,
		"killed":   failedReplacementIsTriedAgain,
		"asked":    replacedByRequest,
		"stranger": strangerAtTheAddressIsShownAndLeftAlone,
	})
}

func commandRuleScalesWithinItsBounds(s *site) {
	t, b := s.t, s.serveLocal()
	b.put("queue", "90")
	// A window needs a sample in each third, so it leaves room for a slow watch.
	s.Succeeds(s.install(s.blueprint(1, `min: 1, max: 2, rules: [{metric: queue, command: 'cat "$BOARD/queue"', window: 9s, above: 80, increase: 5, below: 20, decrease: 5}]`)))
	out := s.awaitOperation("scale-out", 1)
	b.put("queue", "1")
	s.Succeeds(out)
	assert.Contains(t, s.said(out), "queue is 90")
	assert.Len(t, s.localMachines(), 2)

	s.Succeeds(s.awaitOperation("scale-in", 1))
	assert.Len(t, s.localMachines(), 1)
	s.uninstall()
}

func pushedMetricsRespectTheCooldown(s *site) {
	const cooldown = 8 * time.Second
	t := s.t
	s.serveLocal()
	s.Succeeds(s.install(s.bare(1, fmt.Sprintf("min: 1, max: 2, scale_in_cooldown: %s, rules: [{metric: calls, window: 3s, above: 80, below: 20}]", cooldown))))
	pace := time.Tick(200 * time.Millisecond)
	pushUntil := func(value, operations int) {
		harness.Until(t, "a rule fires", func() bool {
			<-pace
			for _, m := range s.machines("ready") {
				// An instance that has just gone is refused.
				s.post("/deployments/"+s.name+"/nodes/host/metrics", fmt.Sprintf(`{"samples": [{"metric": "calls", "instance": %d, "value": %d}]}`, m.Instance, value))
			}
			return len(s.Deployment(s.name).Operations) == operations
		})
	}
	pushUntil(90, 2)
	s.Succeeds(s.awaitOperation("scale-out", 1))
	assert.Len(t, s.localMachines(), 2)
	pushUntil(1, 3)
	s.Succeeds(s.awaitOperation("scale-in", 1))
	assert.Len(t, s.localMachines(), 1)

	operations := harness.Get[struct {
		Operations []struct {
			CreatedAt  time.Time `json:"created_at"`
			FinishedAt time.Time `json:"finished_at"`
		}
	}](t, s.URL("/api/v1/deployments/"+s.name)).Operations
	assert.GreaterOrEqual(t, operations[0].CreatedAt.Sub(operations[1].FinishedAt), cooldown)
	s.uninstall()
}

func silentHostIsReplaced(s *site) {
	t, l := s.t, s.serveLab(3)
	s.Succeeds(s.install(s.blueprint(2, "")))
	before := s.machines("ready")
	dying, lasting := before[0], before[1]
	l.Stop(l.host(dying))
	retire, replace := s.awaitOperation("retire", 1), s.awaitOperation("replace", 1)
	s.Succeeds(retire)
	s.Succeeds(replace)
	assert.Contains(t, s.said(retire), "it has not answered for 2s")

	after := s.machines("")
	require.Len(t, after, 2)
	assert.Equal(t, lasting.ID, after[0].ID)
	assert.Len(t, l.board(l.host(lasting)).journal(), 2, "the other machine is left alone")
	assert.Equal(t, []string{fmt.Sprintf("host %d install", dying.Instance), fmt.Sprintf("app %d start %s", dying.Instance, after[1].Address)},
		l.board(l.host(after[1])).journal())
	s.checkHistory("retire", s.workflowID("retire", retire))
	s.checkHistory("replace", s.workflowID("replace", replace))
	s.uninstall()
}

func silenceOfAllHostsReplacesNone(s *site) {
	l := s.serveLab(1)
	s.Succeeds(s.install(s.bare(1, "")))
	id := s.machines("ready")[0].ID
	l.Stop(0)
	s.awaitMachine(id, "is spared", func(m machine) bool { return strings.Contains(m.Problem, "it is not replaced") })
	l.Restart(0)
	s.awaitMachine(id, "answers again", func(m machine) bool { return m.State == "ready" && m.Problem == "" })
	assert.Len(s.t, s.Deployment(s.name).Operations, 1)
	s.uninstall()
}

func silenceOfACrowdDoesNotCount(s *site) {
	t, l := s.t, s.serveLab(4)
	s.Succeeds(s.install(s.bare(3, "")))
	crowd := s.machines("ready")
	for host := range l.Addresses {
		l.Stop(host)
	}
	stopped := time.Now()
	s.awaitMachine(crowd[1].ID, "has long been spared", func(m machine) bool {
		return strings.Contains(m.Problem, "it is not replaced") && time.Since(stopped) > 4*time.Second
	})
	assert.Len(t, s.Deployment(s.name).Operations, 1)

	l.Restart(l.host(crowd[0]))
	s.awaitMachine(crowd[1].ID, "is given up, now that another answers", func(m machine) bool { return m.State != "ready" })
	s.uninstall()
}

func failedReplacementIsTriedAgain(s *site) {
	t, b := s.t, s.serveLocal("attempts: 1")
	s.Succeeds(s.install(s.blueprint(1, "")))
	b.put("fail-start", "")
	serving := s.localMachines()
	require.Len(t, serving, 1)
	require.NoError(t, syscall.Kill(serving[0], syscall.SIGKILL))
	assert.Contains(t, s.Fails(s.awaitOperation("replace", 1)), "start exited with 7")
	b.remove("fail-start")
	for n := 2; s.Await(s.awaitOperation("replace", n)).Status != "succeeded"; n++ {
		require.Less(t, n, 4)
	}
	assert.Len(t, s.localMachines(), 1)
	assert.True(t, strings.HasSuffix(b.read("journal"), "host 0 install\napp 0 start 127.0.0.1\n"), b.journal())
	s.uninstall()
	assert.Empty(t, s.localMachines())
}

func replacedByRequest(s *site) {
	t, b := s.t, s.serveLocal()
	s.Succeeds(s.install(s.blueprint(1, "")))
	old, serving := s.machines("ready")[0], s.localMachines()
	require.Equal(t, http.StatusAccepted, s.post("/machines/"+old.ID+"/replace", "").Status)
	s.Succeeds(s.awaitOperation("replace", 1))
	assert.Len(t, s.localMachines(), 1)
	assert.NotEqual(t, serving, s.localMachines())
	assert.Equal(t, []string{"host 0 install", "app 0 start 127.0.0.1", "app 0 stop 127.0.0.1", "host 0 install", "app 0 start 127.0.0.1"}, b.journal(),
		"a machine that still answers has its nodes stopped")
	assert.Equal(t, http.StatusConflict, s.post("/machines/"+old.ID+"/replace", "").Status)
	s.uninstall()
}

func strangerAtTheAddressIsShownAndLeftAlone(s *site) {
	l := s.serveLab(1)
	s.Succeeds(s.install(s.blueprint(1, "")))
	id := s.machines("ready")[0].ID
	l.Rekey(0)
	s.awaitMachine(id, "shows the problem", func(m machine) bool { return strings.Contains(m.Problem+m.Cause, "host key") })
	s.uninstall()
	assert.NotContains(s.t, l.board(0).read("journal"), "stop")
}
