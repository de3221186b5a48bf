package machines_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestSetbacks(t *testing.T) {
	together(t, unwatched, map[string]func(*site){
		"failing":          failingScriptIsIssuedAgainUpToTheLimit,
		"timeout":          timeoutReleasesAndIssuesAgain,
		"uninstall":        uninstallDuringProvisioning,
		"terminate-child":  terminating((*site).childID, "its workflow was terminated"),
		"terminate-parent": terminating(func(s *site, o harness.Operation) string { return s.workflowID("install", o) }, ""),
		"unreachable":      unreachableHostIsSetAside,
		"too-many":         moreInstancesThanHosts,
	})
}

func failingScriptIsIssuedAgainUpToTheLimit(s *site) {
	t, b := s.t, s.serveLocal("attempts: 3, backoff: 500ms")
	b.put("fail-install", "")
	install := s.install(s.blueprint(1, ""))
	assert.Contains(t, s.Fails(install), "attempt 3 of 3 failed: Run the install: host #0 install[0] exited with 7")
	assert.Contains(t, s.Events(install), "host #0 install[0]: install went wrong")
	assert.Equal(t, []string{"host 0 install"}, b.journal(), "no node is started")
	assert.Empty(t, s.localMachines())
	states, ends := s.progress(install)
	assert.Equal(t, map[string]string{"host": "failed"}, states)
	assert.Equal(t, []string{"host is undone"}, ends)

	attempts := s.machines("released")
	require.Len(t, attempts, 3)
	for i, backoff := range []time.Duration{500 * time.Millisecond, time.Second} {
		assert.GreaterOrEqual(t, attempts[i+1].CreatedAt.Sub(attempts[i].ReleasedAt), backoff)
	}
	s.checkHistory("provision-limit", s.childID(install))
}

// sleeper is a command that hangs, and a count of the processes that run it.
func sleeper() (command string, running func() int) {
	seconds := fmt.Sprintf("3600.%d", rand.Uint32())
	return "sleep " + seconds, func() int { return len(processesWith("sleep\x00" + seconds)) }
}

func timeoutReleasesAndIssuesAgain(s *site) {
	t := s.t
	sleep, sleeping := sleeper()
	// On a busy computer, later attempts may time out as well.
	l := s.serveLab(2, "timeout: 8s, attempts: 20, backoff: 100ms", fmt.Sprintf(`after: [{inline: '[ $LOOPWRIGHT_ATTEMPT != 1 ] || %s'}]`, sleep))
	install := s.install(s.blueprint(1, ""))
	s.Succeeds(install)
	attempts := s.machines("all")
	assert.Contains(t, attempts[0].Cause, "not ready within the timeout of 8s")
	assert.False(t, attempts[1].CreatedAt.Before(attempts[0].ReleasedAt), "the release comes first")
	assert.Zero(t, sleeping())
	_, ends := s.progress(install)
	assert.Equal(t, []string{"host is done", "app is done"}, ends)
	assert.NotContains(t, l.board(1-l.host(s.machines("ready")[0])).names(), "loopwright")
	s.checkHistory("provision-timeout", s.childID(install))
	s.uninstall()
}

// hang starts an install, and returns once its script hangs on a host.
func (s *site) hang() (install harness.Operation, requireNothingLeft func()) {
	sleep, sleeping := sleeper()
	l := s.serveLab(1, fmt.Sprintf("after: [{inline: %s}]", sleep))
	install = s.install(s.blueprint(1, ""))
	harness.Until(s.t, "the script hangs", func() bool { return sleeping() == 1 })
	return install, func() {
		assert.Empty(s.t, s.machines(""))
		assert.Equal(s.t, []string{"free"}, s.hostStates())
		harness.Until(s.t, "the script has ended", func() bool { return sleeping() == 0 })
		assert.Equal(s.t, []string{"journal"}, l.board(0).names())
		assert.Equal(s.t, []string{"host 0 install"}, l.board(0).journal())
	}
}

func uninstallDuringProvisioning(s *site) {
	install, requireNothingLeft := s.hang()
	s.uninstall()
	s.Fails(install)
	requireNothingLeft()
	s.checkHistory("provision-cancellation", s.childID(install))
	s.checkHistory("install-machine-cancellation", s.workflowID("install", install))
}

func terminating(workflowID func(*site, harness.Operation) string, cause string) func(*site) {
	return func(s *site) {
		install, requireNothingLeft := s.hang()
		require.NoError(s.t, s.DialTemporal().TerminateWorkflow(s.t.Context(), workflowID(s, install), "", "an operator's slip"))
		assert.Contains(s.t, s.Fails(install), cause)
		requireNothingLeft()
	}
}

func unreachableHostIsSetAside(s *site) {
	l := s.serveLab(2)
	l.Stop(0)
	s.Succeeds(s.install(s.bare(1, "")))
	assert.Len(s.t, s.machines("all"), 1, "it costs no attempt")
	assert.Equal(s.t, []string{"set_aside", "in_use"}, s.hostStates())

	l.Restart(0)
	s.Succeeds(s.scale(2))
	assert.Equal(s.t, []string{"host 1 install"}, l.board(0).journal())
	s.uninstall()
}

func moreInstancesThanHosts(s *site) {
	l := s.serveLab(2, "attempts: 2, backoff: 1s")
	cause := s.Fails(s.install(s.bare(3, "")))
	assert.Contains(s.t, cause, "attempt 2 of 2 failed")
	assert.Contains(s.t, cause, "2 in use")
	assert.Empty(s.t, s.machines(""))
	assert.Equal(s.t, []string{"free", "free"}, s.hostStates())
	for host := range 2 {
		assert.LessOrEqual(s.t, len(l.board(host).journal()), 1, "no host serves two instances")
		assert.NotContains(s.t, l.board(host).names(), "loopwright")
	}
}

func TestKilledServerGoesOnProvisioning(t *testing.T) {
	t.Parallel()
	b := board{t, t.TempDir()}
	s := &site{t: t, name: "killed", Server: harness.Serve(t, loopwright(t), harness.Options{Config: "clouds: {killed: " + localCloud(b) + "}"})}
	b.put("hold-install", "")
	install := s.install(s.blueprint(2, ""))
	b.await("install", 2)
	before := s.localMachines()
	require.Len(t, before, 2)
	s.Kill()
	b.remove("hold-install")
	s.Start()

	s.Succeeds(install)
	assert.Equal(t, before, s.localMachines(), "it goes on with the machines that it had")
	assert.Len(t, s.machines("all"), 2)
	assert.Subset(t, b.journal(), []string{"app 0 start 127.0.0.1", "app 1 start 127.0.0.1"})
	s.uninstall()
	assert.Empty(t, s.localMachines())
	assert.Empty(t, s.Processes())
}
