package allotments_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
)

// A replaced node has the identity of the one before it. The controller must not take its create for a repeat.
func TestUpdateReplacesAnAllottedResource(t *testing.T) {
	s := newSite(t)
	s.provide(1)
	s.Succeeds(s.Install("vpn", s.consumerType, nil))
	ask := func(id string, inputs harness.Inputs, destroy bool) harness.Reply {
		return harness.Do(t, http.MethodPost, s.URL("/api/v1/deployments/"+id+"/update"), harness.JSON(t, wire.Update{Inputs: inputs, Consent: wire.Consent{Destroy: destroy}}))
	}
	update := func(customer string) (o harness.Operation) {
		accepted := harness.Decode[wire.Accepted](t, ask("vpn", harness.Inputs{"customer": customer}, true), http.StatusAccepted)
		o.Links.Status = s.URL("/dcae-deployments/vpn/operation/" + accepted.Operation.ID)
		return o
	}
	holdsOneFor := func(customer string) {
		t.Helper()
		creates := s.controller.Requests(http.MethodPost)
		assert.Equal(t, map[string]any{"customer": customer, "token": token}, creates[len(creates)-1].Body)
		assert.Len(t, s.controller.Held(), 1)
		assert.Equal(t, use{used: 1, consumers: []string{"vpn"}}, s.use("mux"))
	}
	assert.Contains(t, ask("vpn", harness.Inputs{"customer": "ann"}, false).Body, "allow_destroy")
	assert.Contains(t, ask("mux", harness.Inputs{"capacity": 2}, true).Body, "an update cannot remove or replace it")

	s.Succeeds(update("ann"))
	holdsOneFor("ann")

	s.controller.Inject(controllertest.Fault{Method: http.MethodPost, Status: http.StatusBadRequest, Remembered: true})
	assert.Contains(t, s.Fails(update("bob")), "revision 2 is in place again")
	holdsOneFor("ann")

	s.Succeeds(s.Uninstall("vpn"))
	s.allIsFree(1)
}
