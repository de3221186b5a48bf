package e2e_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestFailedInstallIsUndoneInReverse(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	typeID := s.RegisterType(blueprint)
	install := s.Install("loop", typeID, named("tca", crashing()))
	cause := s.Fails(install)
	assert.Regexp(t, "^Start tca: .*exit status 3.*process-failures.log", cause)
	requireNothingLeft(t, s, s, "tca")
	events := s.Events(install)
	assert.Equal(t, []string{"Stop and remove tca", "Remove the configuration of tca", "tca is undone", "Remove loop from Inventory"}, events[len(events)-4:])

	s.Succeeds(s.Install("loop", typeID, harness.Inputs{"name": "tca"}))
	assert.Equal(t, cause, s.Fails(install), "the old status URL still answers")

	s.Fails(s.Install("deleted", typeID, harness.Inputs{"required": true}))
	s.Succeeds(s.Uninstall("deleted"))
	assert.Len(t, s.Processes(), 1)
}

func TestInstallThatTakesTooLongIsUndone(t *testing.T) {
	t.Parallel()
	s := serve(t, "operations: {install_timeout: 20s}")
	typeID := s.RegisterType(blueprint)
	whole := s.Install("whole", typeID, named("a", neverReady()))
	inputs := named("b", neverReady())
	maps.Copy(inputs, harness.Inputs{"max_wait": 1})
	assert.Regexp(t, "max_wait of 1s: 0 of 1 replicas ready; waiting for the health check GET /missing", s.Fails(s.Install("node", typeID, inputs)))
	assert.Regexp(t, "install timeout of 20s .*health check GET /missing", s.Fails(whole))
	requireNothingLeft(t, s, s, "a", "b")
}

func TestDeleteCancelsARunningInstall(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	install := s.Install("loop", s.RegisterType(blueprint), named("tca", neverReady()))
	s.AwaitEvent(install, "waiting for the health check")
	assert.Contains(t, s.Poll(install).Progress, "health check")
	require.Len(t, s.Processes(), 1)

	s.Succeeds(s.Uninstall("loop"))
	assert.Equal(t, "cancelled by an uninstall", s.Poll(install).Error)
	requireNothingLeft(t, s, s, "tca")
	assert.NotContains(t, s.Output(), "Activity error", "a cancelled step is no failure")
}

// The create is held until the undo has looked once and found nothing. Only then does it land.
func TestCreateThatLandsLateIsStillUndone(t *testing.T) {
	t.Parallel()
	s, inventory, proxy := withExternalInventory(t, "operations: {attempts: 1, call_timeout: 5s, visibility_lag: 15s}")
	typeID := inventory.RegisterType(blueprint)
	release, landed := make(chan struct{}), make(chan int, 1)
	proxy.Set(func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		if r.Method != http.MethodPut {
			forward(w)
			return
		}
		select {
		case <-release:
		case <-t.Context().Done():
		}
		reply := httptest.NewRecorder()
		forward(reply)
		landed <- reply.Code
	})
	install := s.Install("loop", typeID, nil)
	s.AwaitEvent(install, "never answered")
	close(release)
	require.Equal(t, http.StatusOK, <-landed)

	assert.Contains(t, s.Fails(install), "Register loop in Inventory")
	requireNothingLeft(t, s, inventory)
}

func TestCreateWhoseReplyWasLostIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	s, inventory, proxy := withExternalInventory(t, "")
	var lost atomic.Bool
	var requestID atomic.Value
	proxy.Set(func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		if r.Method == http.MethodPut && lost.CompareAndSwap(false, true) {
			requestID.Store(r.Header.Get("X-ONAP-RequestID"))
			forward(httptest.NewRecorder())
			panic(http.ErrAbortHandler)
		}
		forward(w)
	})
	s.Succeeds(s.Install("loop", inventory.RegisterType(blueprint), nil, "X-ECOMP-RequestID", "from-clamp"))
	assert.Equal(t, 1, inventory.Services())
	assert.Equal(t, "from-clamp", requestID.Load())
}

func TestUninstallNeverSucceedsWhileSomethingRemains(t *testing.T) {
	t.Parallel()
	s, inventory, proxy := withExternalInventory(t, "")
	typeID := inventory.RegisterType(blueprint)
	s.Succeeds(s.Install("loop", typeID, harness.Inputs{"name": "tca"}))

	proxy.Set(harness.Answer(http.MethodDelete, http.StatusForbidden))
	first := s.Uninstall("loop")
	assert.Regexp(t, "not everything is removed.*Remove loop from Inventory.*403", s.Fails(first))
	assert.Empty(t, s.Processes())
	assert.Len(t, s.Deployment("loop").Resources, 1)
	assert.Equal(t, http.StatusConflict, harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/loop"), harness.Order(t, typeID, nil)).Status)

	second := s.Uninstall("loop")
	assert.NotEqual(t, first.ID(), second.ID())
	s.Fails(second)

	// Nobody asks again: the cleanup finishes by itself.
	proxy.Set(nil)
	harness.Until(t, "the deployment is gone", func() bool { return harness.Do(t, http.MethodGet, first.Links.Self, "").Status == http.StatusNotFound })
	requireNothingLeft(t, s, inventory, "tca")
}

func TestUninstallTakesAlreadyGoneAsDone(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	s.Succeeds(s.Install("loop", s.RegisterType(blueprint), harness.Inputs{"name": "tca"}))
	require.NoError(t, syscall.Kill(s.Processes()[0].PID, syscall.SIGKILL))
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodDelete, s.URL("/dcae-services/loop"), "").Status)
	s.Succeeds(s.Uninstall("loop"))
	requireNothingLeft(t, s, s, "tca")
}

func TestUndoRunsOnlyWhereTheResourceWasMade(t *testing.T) {
	t.Parallel()
	s, inventory, _ := withExternalInventory(t, "")
	s.Succeeds(s.Install("loop", inventory.RegisterType(blueprint), nil))
	resources := s.Deployment("loop").Resources
	recorded := resources[len(resources)-1].Target

	s.Stop()
	moved := "inventory: {url: 'http://" + inventory.API + "'}\n"
	s.Configure(withImages(t, moved))
	s.Start()
	cause := s.Fails(s.Uninstall("loop"))
	assert.Contains(t, cause, recorded)
	assert.Equal(t, 1, inventory.Services())

	s.Stop()
	current := regexp.MustCompile(`now names \["(.*)"\]`).FindStringSubmatch(cause)[1]
	s.Configure(withImages(t, moved+"operations: {moved: {'"+recorded+"': '"+current+"'}}"))
	s.Start()
	harness.Until(t, "the cleanup has removed the service", func() bool { return inventory.Services() == 0 })
}

func TestRacingPutsAndDeletesNeverOverlap(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	order := harness.Order(t, s.RegisterType(blueprint), harness.Inputs{"name": "tca"})
	var (
		racing   sync.WaitGroup
		mutex    sync.Mutex
		accepted []harness.Reply
		installs atomic.Int32
	)
	for _, method := range slices.Repeat([]string{http.MethodPut, http.MethodDelete}, 3) {
		racing.Go(func() {
			for ticks := time.Tick(30 * time.Millisecond); installs.Load() < 10 && !t.Failed(); <-ticks {
				reply, err := harness.Try(t, method, s.URL("/dcae-deployments/loop"), order)
				assert.NoError(t, err)
				assert.Contains(t, []int{http.StatusAccepted, http.StatusConflict, http.StatusNotFound}, reply.Status, reply.Body)
				assert.LessOrEqual(t, len(s.Processes()), 1)
				if reply.Status == http.StatusAccepted {
					mutex.Lock()
					accepted = append(accepted, reply)
					mutex.Unlock()
					if method == http.MethodPut {
						installs.Add(1)
					}
				}
			}
		})
	}
	racing.Wait()
	for _, reply := range accepted {
		final := s.Await(harness.Decode[harness.Operation](t, reply, http.StatusAccepted))
		assert.True(t, final.Status == "succeeded" || strings.HasPrefix(final.Error, "cancelled by an uninstall"), "%+v", final)
	}
	if last := harness.Do(t, http.MethodDelete, s.URL("/dcae-deployments/loop"), ""); last.Status != http.StatusNotFound {
		s.Succeeds(harness.Decode[harness.Operation](t, last, http.StatusAccepted))
	}
	requireNothingLeft(t, s, s, "tca")
}
