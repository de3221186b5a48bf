package workflows_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/plan"
)

func TestDelete(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(market)
		changes string
	}{
		"404": {func(m market) { m.Forget() }, "b"},
		"202": {func(m market) { m.finishAfterOnePoll("") }, "b, DELETE /tunnels/1 c"},
		"lost reply": {func(m market) {
			m.Inject(mishap{Method: http.MethodDelete, AfterEffect: true})
		}, "b, DELETE /tunnels/1 b"},
		"500 that the controller remembers": {func(m market) {
			m.Inject(mishap{Method: http.MethodDelete, Status: http.StatusInternalServerError, Remembered: true})
		}, "b, DELETE /tunnels/1 c"},
		"404 of the job alone": {func(m market) {
			m.SetSlow(true)
			m.Inject(mishap{Method: http.MethodGet, Status: http.StatusNotFound, Meanwhile: func() { m.SetSlow(false) }})
		}, "b, DELETE /tunnels/1 c"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMarket(t)
			m.succeeded(m.install(numbered()))
			c.prepare(m)
			m.succeeded(m.uninstall("loop"))
			assert.Equal(t, "POST /tunnels a, DELETE /tunnels/1 "+c.changes, m.changes())
			m.nothingLeft()
		})
	}
}

func TestShareIsHeldUntilTheDeleteSucceeds(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusConflict, http.StatusInternalServerError} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			m := newMarket(t)
			m.succeeded(m.install(numbered()))
			m.Inject(mishap{Method: http.MethodDelete, Status: status, Lasting: true, Remembered: true})
			assert.Contains(t, m.uninstall("loop").Cause, http.StatusText(status))
			assert.Equal(t, 1, m.used("mux"))
			m.Mend()
			m.succeeded(m.cleanUp())
			m.nothingLeft()
		})
	}
}

func TestNothingIsMadeThatCouldNotBeDeleted(t *testing.T) {
	m := newMarket(t)
	for problem, inputs := range map[string]values{
		"delete has nowhere to go":         {"url": attribute("provider", "misspelt")},
		"delete.path[1] must not be empty": {"path": []any{"tunnels", attribute("provider", "misspelt")}},
		"this site does not allow calls":   {"url": strings.Replace(m.URL, "127.0.0.1", "localhost", 1), "path": attribute("remote_id")},
	} {
		remove := plan.Call{Operation: "delete", Inputs: inputs}
		assert.Contains(t, m.install(tunnel(numbered().Calls[0], remove)).Cause, "it could not be undone: "+problem)
		assert.Contains(t, m.install(tunnel(remove)).Cause, "it could not be undone: ")
	}
	assert.Empty(t, m.Requests())
	m.nothingLeft()
}
