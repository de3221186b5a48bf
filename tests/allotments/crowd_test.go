package allotments_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
)

const crowd, room = 50, 10

func TestFiftyConsumersAgainstRoomForTen(t *testing.T) {
	s := newSite(t)
	s.provide(room)
	s.exactlyTenAreServed(s.allAtOnce(http.MethodPut))
	s.allLeave(s.allAtOnce(http.MethodDelete))
}

func TestFiftyConsumersAgainstRoomForTenThroughKills(t *testing.T) {
	s := newSite(t)
	s.provide(room)

	installs := s.killUnanswered(http.MethodPost, func() []harness.Operation { return s.allAtOnce(http.MethodPut) })
	s.killWhen("half the tunnels exist", func() bool { return len(s.controller.Held()) >= room/2 })
	s.killWhen("an install has failed", func() bool {
		return slices.ContainsFunc(installs, func(o harness.Operation) bool { return s.Poll(o).Status == "failed" })
	})
	s.exactlyTenAreServed(installs)

	uninstalls := s.killUnanswered(http.MethodDelete, func() []harness.Operation { return s.allAtOnce(http.MethodDelete) })
	s.killWhen("half the tunnels are gone", func() bool { return len(s.controller.Held()) <= room/2 })
	s.allLeave(uninstalls)
}

func customer(i int) string { return fmt.Sprintf("customer%02d", i) }

func (s *site) allAtOnce(method string) (accepted []harness.Operation) {
	var all sync.WaitGroup
	replies, errs := make([]harness.Reply, crowd), make([]error, crowd)
	for i := range crowd {
		order := harness.Order(s.t, s.consumerType, harness.Inputs{"customer": customer(i)})
		all.Go(func() { replies[i], errs[i] = harness.Try(s.t, method, s.URL("/dcae-deployments/"+customer(i)), order) })
	}
	all.Wait()
	for i, reply := range replies {
		require.NoError(s.t, errs[i])
		accepted = append(accepted, harness.Decode[harness.Operation](s.t, reply, http.StatusAccepted))
	}
	return accepted
}

func (s *site) killWhen(what string, holds func() bool) {
	harness.UntilAtOnce(s.t, what, holds)
	s.Kill()
	s.Start()
}

// killUnanswered kills the server when a request has had its effect, and before the answer.
func (s *site) killUnanswered(method string, begin func() []harness.Operation) []harness.Operation {
	killed := make(chan struct{})
	defer close(killed)
	s.controller.Inject(controllertest.Fault{Method: method, AfterEffect: true, Meanwhile: func() { <-killed }})
	operations := begin()
	s.killWhen("the controller gets a "+method, func() bool { return len(s.controller.Requests(method)) > 0 })
	return operations
}

func (s *site) exactlyTenAreServed(installs []harness.Operation) {
	var served, tunnels []string
	for i, install := range installs {
		if final := s.Await(install); final.Status == "failed" {
			assert.Contains(s.t, final.Error, "no provider fits (mux: it has 0 of 10 free, and the need is 1)")
			assert.Empty(s.t, s.Deployment(customer(i)).Resources)
			continue
		}
		path := "/tunnels/" + s.outputs(customer(i))["id"]
		assert.Equal(s.t, customer(i), harness.Get[struct{ Given struct{ Customer string } }](s.t, s.controller.URL+path).Given.Customer)
		served, tunnels = append(served, customer(i)), append(tunnels, path)
	}
	require.Len(s.t, served, room)
	assert.ElementsMatch(s.t, tunnels, s.controller.Held())
	assert.Equal(s.t, use{used: room, consumers: served}, s.use("mux"))
	s.refusedAsInUse("/dcae-deployments/mux", strings.Join(served, ", "))
}

func (s *site) allLeave(uninstalls []harness.Operation) {
	for _, uninstall := range uninstalls {
		s.Succeeds(uninstall)
	}
	s.allIsFree(room)
	assert.Equal(s.t, room, s.controller.Made(), "tunnels that were ever made")
	s.Succeeds(s.Uninstall("mux"))
	assert.Empty(s.t, harness.Get[struct{ Providers []any }](s.t, s.URL("/api/v1/providers")).Providers)
	assert.Zero(s.t, s.Services())
}
