package e2e_test

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

func TestUpdates(t *testing.T) {
	t.Parallel()
	s := newChangeSite(t, nil, "operations: {call_timeout: 5s, visibility_lag: 0s}")
	s.together(map[string]func(changeSite){
		"inputs":      newInputsTouchOnlyWhatReadsThem,
		"policy":      anotherPolicyIsFollowed,
		"version":     anotherVersionAndBack,
		"renamed":     renamedNodeKeepsItsComponentName,
		"overrides":   scaleAndImage,
		"unsought":    catalogEntryOutlastsItsConnection,
		"failed":      failedUpdateReturns,
		"degraded":    failedWayBackIsHealed,
		"terminated":  terminatedUpdateIsUndone,
		"uninstalled": uninstallTakesOverFromAnUpdate,
		"returning":   uninstallTakesOverFromTheWayBack,
	})
	s.leavesNothing()
}

func withInputs(inputs harness.Inputs) wire.Update { return wire.Update{Inputs: inputs} }

func newInputsTouchOnlyWhatReadsThem(s changeSite) {
	t, before := s.t, s.install()
	names := s.deployment().Components
	configure := withInputs(harness.Inputs{"limit": 2, "password": newSecret})
	difference, actions := s.preview("update", configure)
	assert.Equal(t, map[string]string{"app": "modify"}, actions)
	assert.Equal(t, []wire.Edit{{Path: "limit", To: 2.0}, {Path: "password", To: secrets.Mask}}, difference.Inputs)
	assert.Equal(t, []wire.Edit{
		{Path: "properties.application_config.limit", From: 1.0, To: 2.0},
		{Path: "properties.application_config.password", From: secrets.Mask, To: secrets.Mask},
	}, difference.Nodes[slices.IndexFunc(difference.Nodes, func(n wire.NodeChange) bool { return n.Node == "app" })].Edits)
	assert.Len(t, s.deployment().Operations, 1, "a preview changes nothing")
	assert.Equal(t, 1, s.appConfig().Limit)

	s.Succeeds(s.update(configure))
	assert.Equal(t, appConfig{2, newSecret, s.component("back").Addresses}, s.appConfig())
	assert.Equal(t, before, s.pids(), "a configuration restarts nothing")
	assert.Equal(t, http.StatusNoContent, s.ask("update", configure).Status)

	restart := withInputs(harness.Inputs{"token": newSecret})
	_, actions = s.preview("update", restart)
	assert.Equal(t, map[string]string{"app": "modify, restart"}, actions)
	update := s.update(restart)
	s.Succeeds(update)
	assert.Equal(t, []string{"back", "bystander", "old"}, s.runs(before, "app", "back", "bystander", "old"))
	assert.Equal(t, newSecret, s.appEnv()["TOKEN"])
	assert.Equal(t, 2, s.appConfig().Limit, "the earlier inputs stay")
	assert.Equal(t, names, s.deployment().Components, "names and addresses stay")
	assert.Equal(t, []string{"superseded", "superseded", "current"}, s.revisions())
	s.standsAt(3, s.first)
	s.checkHistory("", update)

	require.NoError(t, syscall.Kill(before["old"][0], syscall.SIGKILL))
	harness.Until(t, "the process is gone", func() bool { return len(s.pids()["old"]) == 0 })
	before = s.pids()
	heal := s.accepted(s.ask("heal", wire.Consent{}))
	s.Succeeds(heal)
	assert.Equal(t, []string{"app", "back", "bystander"}, s.runs(before, "app", "back", "bystander", "old"))
	s.standsAt(3, s.first)
	s.checkHistory("heal-success", heal)
}

func anotherPolicyIsFollowed(s changeSite) {
	t := s.t
	served := func() string {
		return harness.Do(t, http.MethodGet, "http://"+s.CBS+"/service_component_all/"+s.id+"-app", "").Body
	}
	s.PutPolicy("day", `{"word": "morning"}`)
	s.PutPolicy("night", `{"word": "dusk"}`)
	s.Succeeds(s.Install(s.id, s.first, harness.Inputs{"name": s.id, "policy_id": "day"}))
	before, change := s.pids(), withInputs(harness.Inputs{"policy_id": "night"})
	_, actions := s.preview("update", change)
	assert.Equal(t, map[string]string{"policy": "modify", "app": "modify"}, actions)
	s.Succeeds(s.update(change))
	assert.Contains(t, served(), "dusk")
	assert.NotContains(t, served(), "morning")

	s.PutPolicy("day", `{"word": "noon"}`)
	s.PutPolicy("night", `{"word": "midnight"}`)
	harness.Until(t, "the new policy is delivered", func() bool { return strings.Contains(served(), "midnight") })
	s.AwaitIdle()
	assert.NotContains(t, served(), "noon")

	s.Succeeds(s.accepted(s.ask("rollback", wire.Rollback{})))
	assert.Contains(t, served(), "noon", "a rollback brings the policy as it is now")
	assert.NotContains(t, served(), "midnight")
	assert.Equal(t, before, s.pids())
}

func anotherVersionAndBack(s changeSite) {
	t, before := s.t, s.install()
	change := wire.Update{ServiceTypeID: s.second}
	_, actions := s.preview("update", change)
	assert.Equal(t, map[string]string{"back": "replace, restart", "app": "modify", "fresh": "add", "old": "remove"}, actions)

	open := s.gate("fresh.hold")
	update := s.update(change)
	s.AwaitEvent(update, "fresh: 0 of 1 replicas ready")
	assert.Equal(t, map[string]string{"back": "done", "app": "done", "fresh": "running", "old": "waiting"}, s.nodeStates(update))
	d := s.deployment()
	assert.Equal(t, []any{"installed", "update", 1}, []any{d.State, d.Busy, d.Revision})
	assert.Equal(t, []string{"current", "pending"}, s.revisions())
	assert.Equal(t, before["old"], s.pids()["old"], "what is removed goes last")
	assert.Equal(t, http.StatusConflict, s.ask("update", withInputs(harness.Inputs{"limit": 2})).Status)
	open()
	s.Succeeds(update)
	assert.Equal(t, map[string]string{"back": "done", "app": "done", "fresh": "done", "old": "undone"}, s.nodeStates(update))
	assert.Regexp(t, "(?s)^update: blueprint .*Stop and remove back.*Start back.*Start fresh.*in Inventory.*Stop and remove old", strings.Join(s.Events(update), "\n"))
	assert.Equal(t, []string{"app", "bystander"}, s.runs(before, "app", "2-back", "bystander", "fresh"))
	assert.Equal(t, http.StatusNotFound, configStatus(t, s.Server, s.id+"-old"))
	s.standsAt(2, s.second)
	s.checkHistory("update-success", update)

	_, actions = s.preview("rollback", wire.Rollback{})
	assert.Equal(t, map[string]string{"back": "replace, restart", "app": "modify", "fresh": "remove", "old": "add"}, actions)
	rollback := s.accepted(s.ask("rollback", wire.Rollback{}))
	s.Succeeds(rollback)
	assert.Equal(t, []string{"app", "bystander"}, s.runs(before, "app", "back", "bystander", "old"))
	assert.Equal(t, []string{"superseded", "superseded", "current"}, s.revisions())
	assert.Equal(t, http.StatusNoContent, s.ask("rollback", wire.Rollback{Revision: 1}).Status)
	s.standsAt(3, s.first)
	s.checkHistory("rollback-success", rollback)
}

func renamedNodeKeepsItsComponentName(s changeSite) {
	before, renamed := s.install(), s.RegisterType(strings.Replace(firstChain, "\n  old:", "\n  heir:", 1))
	s.Succeeds(s.update(wire.Update{ServiceTypeID: renamed}))
	assert.Equal(s.t, []string{"app", "back", "bystander"}, s.runs(before, "app", "back", "bystander", "old"))
	assert.Equal(s.t, s.id+"-old", s.component("heir").Name)
	s.standsAt(2, renamed)
}

func catalogEntryOutlastsItsConnection(s changeSite) {
	s.install()
	unconnected := s.RegisterType(strings.Replace(firstChain, "dcae.relationships.component_connected_to", "cloudify.relationships.depends_on", 1))
	s.Succeeds(s.update(wire.Update{ServiceTypeID: unconnected, Nodes: map[string]wire.Override{"back": {Replicas: 2}}}))
	assert.Empty(s.t, s.drift())
}

func scaleAndImage(s changeSite) {
	t, before := s.t, s.install()
	override := func(node string, o wire.Override) wire.Update {
		return wire.Update{Nodes: map[string]wire.Override{node: o}}
	}
	s.Succeeds(s.update(override("back", wire.Override{Replicas: 3})))
	assert.Len(t, s.pids()["back"], 3)
	assert.Subset(t, s.pids()["back"], before["back"], "scaling restarts no replica")

	s.Succeeds(s.update(override("app", wire.Override{Image: "test/gated:2", Replicas: 2})))
	assert.Len(t, s.pids()["app"], 2)
	assert.NotContains(t, s.pids()["app"], before["app"][0])

	last := s.Succeeds(s.update(withInputs(harness.Inputs{"replicas": 3})))
	assert.Contains(t, last.Warnings, "node app: the blueprint or its inputs now change replicas, so the override of that ends")
	assert.Len(t, s.pids()["app"], 3)
	assert.Len(t, s.pids()["back"], 3, "the other overrides stay")
	assert.Contains(t, harness.Do(t, http.MethodGet, s.URL("/api/v1/deployments/"+s.id+"/configuration"), "").Body, "test/gated:2")
	s.standsAt(4, s.first)

	s.Succeeds(s.accepted(s.ask("rollback", wire.Rollback{Revision: 1})))
	assert.Equal(t, []string{"back", "bystander", "old"}, s.runs(before, "app", "back", "bystander", "old"))
	s.standsAt(5, s.first)
}

// farReaching replaces, modifies, adds and removes.
func (s changeSite) farReaching() wire.Update {
	return wire.Update{ServiceTypeID: s.second, Inputs: harness.Inputs{"make": "two", "limit": 2, "password": newSecret}}
}

// isAsInstalled is for a deployment that has come back from farReaching.
func (s changeSite) isAsInstalled(before map[string][]int, typeID string) {
	s.t.Helper()
	assert.Equal(s.t, []string{"bystander", "old"}, s.runs(before, "app", "back", "bystander", "old"))
	assert.Equal(s.t, "one", s.appEnv()["MAKE"])
	assert.Equal(s.t, appConfig{1, oldSecret, s.component("back").Addresses}, s.appConfig())
	for _, name := range []string{"-fresh", "-2-back"} {
		assert.Equal(s.t, http.StatusNotFound, configStatus(s.t, s.Server, s.id+name))
	}
	assert.Equal(s.t, []string{"current", "failed"}, s.revisions())
	s.standsAt(1, typeID)
}

// The old type is deactivated, as it often is once there is a new one. Inventory would not take the service back.
func failedUpdateReturns(s changeSite) {
	s.first = s.RegisterType(firstChain)
	t, before := s.t, s.install()
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodDelete, s.URL("/dcae-service-types/"+s.first), "").Status)
	mend := s.gate("fresh.fail")
	update := s.update(s.farReaching())
	assert.Regexp(t, "^Start fresh: .*exit status 3.*; revision 1 is in place again$", s.Fails(update))
	assert.Equal(t, map[string]string{"back": "undone", "app": "undone", "fresh": "failed"}, s.nodeStates(update))
	s.isAsInstalled(before, s.first)
	s.checkHistory("update-failure", update)

	mend()
	s.Succeeds(s.accepted(s.ask("rollback", wire.Rollback{Revision: 2})))
	s.standsAt(3, s.second)
	assert.Equal(t, http.StatusUnprocessableEntity, s.ask("rollback", wire.Rollback{}).Status)
}

func failedWayBackIsHealed(s changeSite) {
	t, before := s.t, s.install()
	s.gate("fresh.fail")
	mend := s.gate("back.fail")
	update := s.update(s.farReaching())
	assert.Regexp(t, "^Start fresh: .*revision 1 could not be restored either: Start back: .*degraded", s.Fails(update))
	assert.Equal(t, "degraded", s.deployment().Health)
	assert.Contains(t, s.Fails(s.accepted(s.steer(update, "retry"))), "degraded")

	mend()
	require.NoError(t, syscall.Kill(before["bystander"][0], syscall.SIGKILL))
	harness.Until(t, "the process is gone", func() bool { return len(s.pids()["bystander"]) == 0 })
	retry := func() harness.Operation {
		return s.accepted(harness.Do(t, http.MethodPost, s.URL("/api/v1/operations/"+update.ID()+"/retry"), "{}", "X-ONAP-RequestID", "once"))
	}
	heal := retry()
	assert.Equal(t, "heal", heal.OperationType)
	s.Succeeds(heal)
	assert.Equal(t, heal.ID(), retry().ID())
	before["bystander"] = s.pids()["bystander"]
	assert.Len(t, before["bystander"], 1, "it also repairs what has drifted")
	s.isAsInstalled(before, s.first)
	assert.Equal(t, http.StatusConflict, s.steer(update, "retry").Status)
}

// heldUpdate returns once farReaching has done all that it can without fresh.
func (s changeSite) heldUpdate() (update harness.Operation, open func()) {
	open = s.gate("fresh.hold")
	update = s.update(s.farReaching())
	s.AwaitEvent(update, "fresh: 0 of 1 replicas ready")
	return update, open
}

// heldWayBack returns once farReaching has failed, and waits for back to be restored.
func (s changeSite) heldWayBack() (update harness.Operation, open func()) {
	s.gate("fresh.fail")
	open = s.gate("back.hold")
	update = s.update(s.farReaching())
	harness.Until(s.t, "the way back waits for back", func() bool {
		_, wayBack, _ := strings.Cut(strings.Join(s.Events(update), "\n"), "Returning to revision 1")
		return strings.Contains(wayBack, "back: 0 of 1 replicas ready")
	})
	return update, open
}

func terminatedUpdateIsUndone(s changeSite) {
	before := s.install()
	update, _ := s.heldUpdate()
	require.Equal(s.t, http.StatusOK, harness.Do(s.t, http.MethodPost, workflowAPI(s.Server, s.id, "update", update)+"/terminate", "{}").Status)
	assert.Equal(s.t, "its workflow ended early in Temporal: terminated; revision 1 is in place again", s.Fails(update))
	s.isAsInstalled(before, s.first)
}

func uninstallTakesOverFromAnUpdate(s changeSite) {
	s.install()
	update, _ := s.heldUpdate()
	uninstall := s.Uninstall(s.id)
	s.Succeeds(uninstall)
	assert.Equal(s.t, "cancelled by an uninstall", s.Fails(update))
	assert.NotContains(s.t, strings.Join(s.Events(update), "\n"), "Returning to", "nothing is restored just to be removed")
	s.checkHistory("uninstall-during-update", uninstall)
}

func uninstallTakesOverFromTheWayBack(s changeSite) {
	s.install()
	update, _ := s.heldWayBack()
	s.Succeeds(s.Uninstall(s.id))
	assert.Regexp(s.t, "^Start fresh: ", s.Fails(update))
	s.checkHistory("update-yield", update)
}

// One kill finds an update on its way out, one on its way back, and one just accepted. Another finds the first as it prunes.
func TestUpdatesSurviveKill(t *testing.T) {
	t.Parallel()
	s := newChangeSite(t, nil, "operations: {call_timeout: 5s, visibility_lag: 0s}")
	out, back, early := s.named("out"), s.named("back"), s.named("early")
	for _, install := range []harness.Operation{out.beginInstall(), back.beginInstall(), early.beginInstall()} {
		s.Succeeds(install)
	}
	outBefore, backBefore := out.pids(), back.pids()
	returning, openBack := back.heldWayBack()
	advancing, openFresh := out.heldUpdate()
	accepted := s.KillAt(early.update(s.farReaching()), "")
	openBack()
	openFresh()
	s.KillAt(advancing, "Stop and remove old")

	s.Succeeds(advancing)
	assert.Equal(t, []string{"bystander"}, out.runs(outBefore, "app", "2-back", "bystander", "fresh"))
	out.standsAt(2, s.second)
	s.Succeeds(accepted)
	early.standsAt(2, s.second)
	assert.Contains(t, s.Fails(returning), "revision 1 is in place again")
	back.isAsInstalled(backBefore, s.first)
	assert.Len(t, s.Processes(), 3*4, "one process for each component")
	s.leavesNothing()
}
