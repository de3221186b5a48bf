package e2e_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

// An announced version is awaited for twenty times the grace.
const engineKeys = "engine: {api: %s, url: %q}, notifications: {url: %q}, removal_grace: 2s, script_attempts: 2"

func TestPolicyChangesOverTheLegacyWebsocket(t *testing.T) {
	t.Parallel()
	followEngine(t, "legacy", policytest.Legacy(t, ""), scenarios{
		"filter":            filterFollowsItsMatches,
		"unique filter":     uniqueFilterFollowsTheBest,
		"sibling":           siblingIsNotMistaken,
		"failing script":    failingScriptIsShownPerReplica,
		"hanging component": hangingComponentHoldsUpNoOther,
		"oversized policy":  oversizedPolicyHoldsUpNoOther,
	})
}

func TestPolicyChangesOverTheDecisionTopic(t *testing.T) {
	t.Parallel()
	followEngine(t, "decision", policytest.Decision(t), scenarios{})
}

func followEngine(t *testing.T, api string, engine *policytest.Engine, more scenarios) {
	s := newPolicySite(t, engine, fmt.Sprintf(engineKeys, api, engine.URL, engine.NotificationsURL))
	engine.AwaitListeners(t, 1)
	catchesUpAndStripsNothing(s)
	maps.Copy(more, scenarios{
		"script":        scriptIsToldInEveryReplica,
		"same version":  newContentUnderTheSameVersion,
		"late version":  announcedVersionIsServedLate,
		"out of order":  noticesArriveOutOfOrder,
		"created later": policyIsCreatedAfterTheInstall,
		"broken policy": brokenPolicyHoldsUpNoOther,
	})
	s.together(more)
}

// catchesUpAndStripsNothing upsets the whole engine, so it runs alone. No change in it is announced.
func catchesUpAndStripsNothing(s policySite) {
	const id = "quiet.Config_a"
	t := s.t
	s.engine.Put(id, harness.Limit(1))
	app := s.follow("quiet", 1, id)

	s.AwaitIdle()
	before := s.Delivery().CatchUp.SucceededAt
	s.engine.Put(id, harness.Limit(2))
	s.call(http.MethodGet, "/catch_up", "")
	app.Await(limits{id: 2})
	s.AwaitIdle()
	assert.True(t, s.Delivery().CatchUp.SucceededAt.After(before))

	s.engine.SetNotificationsDown(true)
	harness.Until(t, "the lost connection is shown", func() bool { return !s.Delivery().Notifications.Connected })
	s.engine.Put(id, harness.Limit(3))
	s.engine.SetNotificationsDown(false)
	app.Await(limits{id: 3})

	s.AwaitIdle()
	before = s.Delivery().CatchUp.SucceededAt
	s.engine.SetDown(true)
	s.call(http.MethodPost, "/catch_up", "")
	s.AwaitPolicy(id, "shows the outage", func(p harness.PolicyStatus) bool { return strings.Contains(p.Problem, "503") })
	assert.Equal(t, before, s.Delivery().CatchUp.SucceededAt)
	assert.Equal(t, http.StatusConflict, harness.Do(t, http.MethodPost, s.URL("/api/v1/policies/"+id+"/confirm-removal"), "").Status)

	s.engine.SetEmpty(true)
	s.engine.SetDown(false)
	s.AwaitPolicyState(id, "missing")
	s.awaitLookups(id, 5) // which take longer than the grace
	assert.Equal(t, []string{id}, s.Delivery().UnconfirmedRemovals)
	assert.Equal(t, limits{id: 3}, app.Limits())
	assert.Contains(t, s.Output(), "confirm-removal")

	s.call(http.MethodPost, "/api/v1/policies/"+id+"/confirm-removal", "")
	app.Await(limits{})
	assert.Zero(t, app.Event().Count)
	assert.Equal(t, [][]int{{2}, {3}, {}}, app.Told(0))

	s.engine.SetEmpty(false)
	s.call(http.MethodPost, "/catch_up", "")
	app.Await(limits{id: 3})
	s.engine.AwaitListeners(t, 1)
	s.AwaitIdle()
}

// awaitLookups waits until the engine has been asked for a policy n more times.
func (s policySite) awaitLookups(id string, n int) {
	s.t.Helper()
	n += s.engine.Lookups(id)
	harness.Until(s.t, "the engine is asked for "+id+" again", func() bool { return s.engine.Lookups(id) >= n })
}

// seeded installs a component with policies of Limit(1), and waits until the look that follows an install is over.
func (s policySite) seeded(name string, replicas int, ids ...string) harness.Follower {
	s.t.Helper()
	for _, id := range ids {
		s.engine.Put(id, harness.Limit(1))
	}
	app := s.follow(name, replicas, ids...)
	for _, id := range ids {
		s.AwaitPolicyState(id, "current")
	}
	return app
}

func scriptIsToldInEveryReplica(s policySite) {
	const first, second = "script.Config_a", "script.Config_b"
	app := s.seeded("script", 2, first, second)
	before := s.pids("script")
	require.Len(s.t, before, 2)
	app.CheckScripts(s.Server, first, second, s.engine.Publish, s.engine.Withdraw)
	assert.Equal(s.t, before, s.pids("script"), "nothing restarts")
}

func newContentUnderTheSameVersion(s policySite) {
	const id = "same.Config_a"
	app := s.seeded("same", 1, id)
	s.engine.Resubmit(id, harness.Limit(2))
	app.Await(limits{id: 2})
	status := s.AwaitPolicy(id, "has nobody behind", func(p harness.PolicyStatus) bool { return p.BehindCount == 0 })
	assert.Equal(s.t, s.engine.VersionName(1), status.Version)
	assert.Equal(s.t, status.Revision, status.Components[0].Revision)
}

func announcedVersionIsServedLate(s policySite) {
	const id = "late.Config_a"
	app := s.seeded("late", 1, id)
	s.engine.Notify(policy.Notice{ID: id, Version: s.engine.VersionName(2)})
	s.AwaitPolicy(id, "awaits the version", func(p harness.PolicyStatus) bool { return p.AwaitedVersion == s.engine.VersionName(2) })
	s.awaitLookups(id, 2)
	s.engine.Put(id, harness.Limit(2))
	app.Await(limits{id: 2})
	assert.Equal(s.t, [][]int{{2}}, app.Told(0))
}

func noticesArriveOutOfOrder(s policySite) {
	const id = "order.Config_a"
	app := s.seeded("order", 1, id)
	notice := func(n int, removed bool) {
		s.engine.Notify(policy.Notice{ID: id, Version: s.engine.VersionName(n), Removed: removed})
	}
	s.engine.Put(id, harness.Limit(2))
	s.engine.Put(id, harness.Limit(3))
	notice(3, false)
	app.Await(limits{id: 3})
	event := app.Event()

	notice(2, true)
	notice(2, false)
	notice(1, true)
	notice(3, false)
	s.awaitLookups(id, 2)
	assert.Equal(s.t, event, app.Event(), "nothing is written again")

	s.engine.Publish(id, harness.Limit(4))
	app.Await(limits{id: 4})
	assert.Equal(s.t, [][]int{{3}, {4}}, app.Told(0))

	// Only the removal of the newest version leads back to an older one.
	s.engine.RollBack(id)
	notice(4, true)
	app.Await(limits{id: 3})
}

func policyIsCreatedAfterTheInstall(s policySite) {
	const id = "later.Config_a"
	app := s.follow("later", 1, id)
	assert.Empty(s.t, app.Keys(":policies/"))
	s.engine.Publish(id, harness.Limit(1))
	app.Await(limits{id: 1})
	s.engine.Withdraw(id)
	app.Await(limits{})
	s.engine.Publish(id, harness.Limit(2))
	app.Await(limits{id: 2})
}

func siblingIsNotMistaken(s policySite) {
	const id, sibling = "kin.Config_a", "kin.Config_a_1"
	for range 5 {
		s.engine.Put(sibling, harness.Limit(99))
	}
	app := s.seeded("kin", 1, id)
	s.engine.Publish(sibling, harness.Limit(98))
	s.engine.Publish(id, harness.Limit(2))
	app.Await(limits{id: 2})
	assert.Equal(s.t, [][]int{{2}}, app.Told(0))
}
