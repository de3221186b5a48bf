package allotments_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/tests/harness"
)

func TestExternalServiceHomesAnInstall(t *testing.T) {
	var asked atomic.Int32
	// After one outage, it accepts "spare" alone, which the built-in rules would put last.
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var question struct{ Candidates []homing.Candidate }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&question))
		assert.True(t, slices.ContainsFunc(question.Candidates, func(c homing.Candidate) bool { return c.Provider.ID == "mux" }))
		assert.NotContains(t, fmt.Sprint(question), token)
		fmt.Fprint(w, `{"candidates": [
			{"provider": "mux", "offer": "tunnels", "reason": "it is being drained"},
			{"provider": "spare", "offer": "shares", "accepted": true, "reason": "it is cheap"}]}`)
	}))
	defer service.Close()
	s := newSite(t, fmt.Sprintf("homing: {service: {url: %q}}", service.URL))
	s.provide(1)
	s.send(http.MethodPut, "/api/v1/providers/spare", map[string]any{"type": "test.service.Mux", "capacity": 1, "controller": s.controller.URL})

	install := s.Install("home", s.consumerType, nil)
	s.Succeeds(install)
	decisions := harness.Get[struct{ Homing []homing.Decision }](t, s.URL("/api/v1/operations/"+install.ID())).Homing
	require.Len(t, decisions, 1)
	assert.Equal(t, "the homing service", decisions[0].By)
	assert.Equal(t, []homing.Verdict{
		{Provider: "spare", Offer: "shares", Outcome: homing.Taken, Reason: "it is cheap"},
		{Provider: "mux", Offer: "tunnels", Outcome: homing.Rejected, Reason: "it is being drained"},
	}, decisions[0].Verdicts)

	assert.Contains(t, s.Fails(s.Install("next", s.consumerType, nil)), "mux: it is being drained; spare: it has 0 of 1 free", "it cannot overbook")
	s.Succeeds(s.Uninstall("home"))
	assert.Equal(t, use{free: 1}, s.use("spare"))
	s.allIsFree(1)
}
