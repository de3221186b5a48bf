package e2e_test

import (
	"net/http"
	"path"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

func TestCancelRetryAndAbandon(t *testing.T) {
	t.Parallel()
	inventory := serve(t, "")
	proxy, refused := harness.NewProxy(t, inventory.API), new(sync.Map)
	proxy.Set(func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		if _, refuse := refused.Load(r.Method + " " + path.Base(r.URL.Path)); refuse {
			w.WriteHeader(http.StatusForbidden)
		} else {
			forward(w)
		}
	})
	refuse := func(method string, scenario func(s changeSite, relent func())) func(changeSite) {
		return func(s changeSite) {
			s.install()
			refused.Store(method+" "+s.id, true)
			scenario(s, func() { refused.Delete(method + " " + s.id) })
		}
	}
	s := newChangeSite(t, inventory, "inventory: {url: 'http://"+proxy.Address+"'}\noperations: {call_timeout: 5s, visibility_lag: 0s}")
	s.together(map[string]func(changeSite){
		"install":      cancelledInstallIsUndone,
		"update":       cancelledUpdateReturns,
		"retried":      refuse(http.MethodDelete, stuckCleanupIsRetried),
		"abandoned":    refuse(http.MethodDelete, stuckCleanupIsAbandoned),
		"unregistered": refuse(http.MethodGet, inventoryHoldsUpNoWayBack),
	})
	s.leavesNothing()
}

func cancelledInstallIsUndone(s changeSite) {
	s.gate("appone.hold")
	install := s.beginInstall()
	s.AwaitEvent(install, "app: 0 of 1 replicas ready")
	assert.Equal(s.t, install.ID(), s.accepted(s.steer(install, "cancel")).ID())
	assert.Regexp(s.t, "^cancelled by [^;]+$", s.Fails(install))
	d := s.deployment()
	assert.Equal(s.t, "failed", d.State)
	assert.Empty(s.t, d.Resources)
	assert.Equal(s.t, http.StatusAccepted, s.steer(install, "cancel").Status, "it may be repeated")
}

func cancelledUpdateReturns(s changeSite) {
	install := s.beginInstall()
	s.Succeeds(install)
	assert.Equal(s.t, http.StatusConflict, s.steer(install, "cancel").Status)
	before := s.pids()
	update, _ := s.heldUpdate()
	s.accepted(s.steer(update, "cancel"))
	assert.Regexp(s.t, "^cancelled by [^;]+; revision 1 is in place again$", s.Fails(update))
	s.isAsInstalled(before, s.first)
	s.checkHistory("update-cancellation", update)
}

func (s changeSite) stuckUninstall() (uninstall, cleanup harness.Operation) {
	uninstall = s.Uninstall(s.id)
	assert.Contains(s.t, s.Fails(uninstall), "a cleanup keeps trying")
	cleanup.Links.Status = s.URL("/dcae-deployments/" + s.id + "/operation/" + s.deployment().Operations[0].ID)
	s.AwaitEvent(cleanup, "will be tried again")
	return uninstall, cleanup
}

func (s changeSite) isForgotten() bool {
	return harness.Do(s.t, http.MethodGet, s.URL("/api/v1/deployments/"+s.id), "").Status == http.StatusNotFound
}

func stuckCleanupIsRetried(s changeSite, relent func()) {
	uninstall, cleanup := s.stuckUninstall()
	assert.Contains(s.t, s.steer(cleanup, "cancel").Body, "abandon it instead")
	retry := s.accepted(s.steer(uninstall, "retry"))
	assert.Regexp(s.t, "^retried by ", s.Fails(cleanup))
	s.AwaitEvent(retry, "will be tried again")
	relent()
	s.Succeeds(retry)
	assert.True(s.t, s.isForgotten())
	assert.Equal(s.t, http.StatusConflict, s.steer(uninstall, "abandon").Status)
}

func stuckCleanupIsAbandoned(s changeSite, _ func()) {
	t := s.t
	_, cleanup := s.stuckUninstall()
	remaining := s.deployment().Resources
	require.Len(t, remaining, 1)
	abandon := s.accepted(s.steer(cleanup, "abandon"))
	s.Succeeds(abandon)
	assert.Regexp(t, "^abandoned by ", s.Fails(cleanup))
	assert.Equal(t, remaining, s.detail(abandon).Abandoned)
	assert.True(t, s.isForgotten())
	s.checkHistory("abandon-success", abandon)
	assert.Equal(t, http.StatusOK, harness.Do(t, http.MethodDelete, s.inventory.URL("/dcae-services/"+s.id), "").Status, "it was left where it is")
}

func inventoryHoldsUpNoWayBack(s changeSite, relent func()) {
	before := s.pids()
	assert.Regexp(s.t, "up to date in Inventory: .*degraded", s.Fails(s.update(s.farReaching())))
	assert.Equal(s.t, "one", s.appEnv()["MAKE"], "the components are restored all the same")
	relent()
	s.Succeeds(s.accepted(s.ask("heal", wire.Consent{})))
	s.isAsInstalled(before, s.first)
}
