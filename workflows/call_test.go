package workflows_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
)

func TestOperationsRunInTOSCAsOrderAndAreUndoneInReverse(t *testing.T) {
	forward := []string{"create", "pre_configure_source", "pre_configure_target", "configure", "post_configure_source", "post_configure_target", "start", "add_target", "add_source"}
	undos := []string{"stop", "remove_source", "remove_target", "delete"}
	for name, c := range map[string]struct{ declared, install, uninstall []string }{
		"all":         {slices.Concat(forward, undos), forward, undos},
		"undos alone": {undos, nil, []string{"remove_source", "remove_target", "stop", "delete"}},
	} {
		t.Run(name, func(t *testing.T) {
			m, n := newMarket(t), tunnel()
			for _, operation := range c.declared {
				call := plan.Call{Operation: operation, Inputs: values{"method": "PUT", "path": operation}}
				if strings.Contains(operation, "_") {
					call.Requirement = "provider"
				}
				n.Calls = append([]plan.Call{call}, n.Calls...)
			}
			ran := func(from int) (operations []string) {
				for _, r := range m.Requests()[from:] {
					operations = append(operations, r.Path[1:])
				}
				return operations
			}
			m.succeeded(m.install(n))
			assert.Equal(t, c.install, ran(0))
			m.succeeded(m.uninstall("loop"))
			assert.Equal(t, c.uninstall, ran(len(c.install)))
			assert.Len(t, m.Held(), len(c.declared), "each has a key of its own, and so its own effect")
		})
	}
}

func TestRollbackUndoesOnlyWhatHadAnEffect(t *testing.T) {
	m, n := newMarket(t), numbered()
	n.Calls = append(n.Calls,
		plan.Call{Operation: "start", Inputs: values{"method": "PUT", "path": "power"}},
		plan.Call{Operation: "stop", Inputs: values{"method": "DELETE", "path": "power"}})
	m.Inject(mishap{Method: http.MethodPut, Status: http.StatusConflict})
	assert.Contains(t, m.install(n).Cause, "start of tunnel: the controller answered 409")
	assert.Equal(t, "POST /tunnels a, PUT /power b, DELETE /tunnels/1 c", m.changes())
	m.nothingLeft()
}

func TestCreateIsRepeatedUnderOneKey(t *testing.T) {
	for name, mishaps := range map[string][]mishap{
		"lost before the effect": {{Method: http.MethodPost}, {Method: http.MethodPost, Status: http.StatusServiceUnavailable}},
		"lost after the effect":  {{Method: http.MethodPost, AfterEffect: true}, {Method: http.MethodPost}},
		"still at work":          {{Method: http.MethodPost, AfterEffect: true}, {Method: http.MethodPost, Status: http.StatusConflict}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMarket(t)
			m.Inject(mishaps...)
			m.succeeded(m.install(numbered()))
			assert.Equal(t, []string{"/tunnels/1"}, m.Held())
			m.succeeded(m.uninstall("loop"))
			m.nothingLeft()
			m.succeeded(m.install(numbered()))
			assert.Equal(t, "POST /tunnels a, POST /tunnels a, POST /tunnels a, DELETE /tunnels/1 b, POST /tunnels c", m.changes())
		})
	}
}

func TestCancelledCreateIsFollowedUpForItsID(t *testing.T) {
	for name, afterEffect := range map[string]bool{"lost before the effect": false, "lost after the effect": true} {
		t.Run(name, func(t *testing.T) {
			m := newMarket(t)
			m.Inject(mishap{Method: http.MethodPost, AfterEffect: afterEffect, Meanwhile: m.abort})
			assert.Equal(t, "cancelled", m.install(numbered()).Cause)
			assert.Equal(t, "POST /tunnels a, POST /tunnels a, DELETE /tunnels/1 b", m.changes())
			m.nothingLeft()
		})
	}
}

func TestShareIsHeldWhileTheControllerSaysNothingOfALostCreate(t *testing.T) {
	for _, status := range []int{0, http.StatusUnauthorized, http.StatusConflict, http.StatusBadGateway} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			m := newMarket(t)
			m.Inject(mishap{Method: http.MethodPost, AfterEffect: true}, mishap{Method: http.MethodPost, Status: status, Lasting: true})
			assert.Contains(t, m.install(numbered()).Cause, "a cleanup keeps trying")
			assert.Equal(t, 1, m.used("mux"))
			m.Mend()
			m.succeeded(m.cleanUp())
			m.nothingLeft()
		})
	}
}

func TestRefusedCreateIsNeitherRepeatedNorUndone(t *testing.T) {
	m := newMarket(t)
	m.Inject(mishap{Method: http.MethodPost, Status: http.StatusConflict})
	o := m.install(numbered())
	assert.Contains(t, o.Cause, "create of tunnel: the controller answered 409 Conflict")
	assert.Contains(t, m.said(o), "delete of tunnel is not called")
	assert.Equal(t, "POST /tunnels a", m.changes())
	m.nothingLeft()
}

func TestControllerThatWasNeverReachedHoldsNothingUp(t *testing.T) {
	m, gone := newMarket(t), httptest.NewServer(nil)
	gone.Close()
	m.register(gone.URL)
	assert.Contains(t, m.install(numbered()).Cause, "did not answer")
	m.nothingLeft()
}

func TestDeleteThatLacksItsIDEndsInAWarning(t *testing.T) {
	for name, inputs := range map[string]values{
		"in the path": {"path": values{plan.Concat: []any{"tunnels/", attribute("remote_id")}}},
		"in the body": {"path": "tunnels", "body": values{"id": attribute("remote_id")}},
	} {
		t.Run(name, func(t *testing.T) {
			m, n := newMarket(t), numbered()
			n.Calls[1].Inputs = inputs
			m.Inject(mishap{Method: http.MethodPost, Status: http.StatusInternalServerError, Lasting: true}, mishap{Method: http.MethodDelete, Status: http.StatusBadRequest})
			assert.Regexp(t, "never gave the remote_id", m.install(n).AllWarnings())
			assert.Equal(t, inputs["body"] != nil, len(m.Requests(http.MethodDelete)) > 0, "whether a delete was tried")
			m.nothingLeft()
		})
	}
}

func TestReplyThatLacksAnOutputIsUndone(t *testing.T) {
	m, n := newMarket(t), numbered()
	n.Calls[0].Outputs["vni"] = "tunnel.vni"
	assert.Contains(t, m.install(n).Cause, `no field "tunnel.vni"`)
	m.nothingLeft()
}

func TestSlowCreateIsPolledAndNotSentAgain(t *testing.T) {
	m := newMarket(t)
	m.finishAfterOnePoll(controllertest.Active)
	assert.Contains(t, m.said(m.succeeded(m.install(polled("1m")))), "the controller is at work (building)")
	assert.Equal(t, "POST /tunnels a", m.changes())
}

func TestSlowCreateThatFailsIsDeleted(t *testing.T) {
	m := newMarket(t)
	m.finishAfterOnePoll(controllertest.Broken)
	assert.Contains(t, m.install(polled("1m")).Cause, `its state is "broken"`)
	assert.Equal(t, "POST /tunnels a, DELETE /tunnels/1 b", m.changes())
	m.nothingLeft()
}

func TestSlowCreateThatTakesTooLongIsDeleted(t *testing.T) {
	m, n := newMarket(t), polled("1s")
	n.Calls[0].Inputs["poll"].(values)["done"] = "never"
	assert.Contains(t, m.install(n).Cause, "has not finished within the poll timeout of 1s")
	m.nothingLeft()
}

func TestDeleteWaitsForACreateThatCannotBePolled(t *testing.T) {
	m := newMarket(t)
	m.SetSlow(true)
	m.Inject(mishap{Method: http.MethodGet, Status: http.StatusBadRequest}, mishap{Method: http.MethodGet, Status: http.StatusInternalServerError, Meanwhile: func() {
		m.SetSlow(false)
		m.Finish(controllertest.Active)
	}})
	assert.Contains(t, m.install(polled("1m")).Cause, "answered 400")
	assert.Len(t, m.Requests(http.MethodGet), 3, "the 500 is not taken for the end of the work")
	m.nothingLeft()
}

func TestControllerMovesWhileItIsPolledAndAgainBeforeTheDelete(t *testing.T) {
	m := newMarket(t)
	first, last := httptest.NewServer(m.Controller), httptest.NewServer(m.Controller)
	defer first.Close()
	defer last.Close()
	m.Inject(mishap{Method: http.MethodGet, Meanwhile: func() { m.register(first.URL) }})
	m.finishAfterOnePoll(controllertest.Active)
	m.succeeded(m.install(polled("1m")))

	first.Close()
	m.register(last.URL)
	m.succeeded(m.uninstall("loop"))
	assert.Equal(t, "POST /tunnels a, POST /tunnels a, DELETE /tunnels/1 b", m.changes())
	m.nothingLeft()
}
