package external_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/drivers/homing/builtin"
	"github.com/loopwright/loopwright/drivers/homing/external"
	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/plan"
)

var one = []homing.Candidate{{
	Provider: homing.Provider{ID: "mux-1", State: homing.Running},
	Offer:    homing.Offer{Offer: plan.Offer{Name: "tunnels", Type: "acme.Tunnels"}, Capacity: new(10), Used: 4, Consumers: 2},
}}

func serve(t *testing.T, handle http.HandlerFunc) homing.Service {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return external.New(outbound.Endpoint{URL: server.URL + "/rank/"})
}

func TestConformance(t *testing.T) {
	conformance.Homing(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Demand     homing.Demand
			Candidates []homing.Candidate
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		assert.NotEmpty(t, asked.Candidates, "there is nothing to ask")
		rank, err := builtin.New("").Consult(r.Context(), asked.Demand, asked.Candidates)
		assert.NoError(t, err)
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"candidates": rank(asked.Candidates)}))
	}))
}

func TestWireFormat(t *testing.T) {
	service := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, "POST /rank/", r.Method+" "+r.RequestURI)
		assert.JSONEq(t, `{
			"demand": {"deployment": "home", "node": "tunnel", "types": ["acme.Tunnel"], "need": {"name": "mux"}, "amount": 2},
			"candidates": [{"provider": {"id": "mux-1", "state": "running"}, "offer": {"name": "tunnels", "type": "acme.Tunnels", "capacity": 10, "used": 4, "consumers": 2}}]
		}`, string(body))
		_, _ = io.WriteString(w, `{"candidates": [
			{"provider": "unknown", "offer": "tunnels", "accepted": true},
			{"provider": "mux-1", "offer": "tunnels", "accepted": true, "reason": "it is\n\u001b`+strings.Repeat("x", 999)+`"},
			{"provider": "mux-1", "offer": "tunnels"}]}`)
	})
	demand := homing.Demand{Deployment: "home", Node: "tunnel", Types: []string{"acme.Tunnel"}, Need: plan.Need{Name: "mux"}, Wishes: homing.Wishes{Amount: 2}}
	rank, err := service.Consult(t.Context(), demand, one)
	require.NoError(t, err)
	assert.Equal(t, []homing.Judgement{{Provider: "mux-1", Offer: "tunnels", Accepted: true, Reason: "it is " + strings.Repeat("x", 193) + "…"}}, rank(one))
}

func TestFaults(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, says string
		permanent  bool
	}{{503, "", "503", false}, {400, "no such site", "no such site", true}, {200, "<html>", "expected JSON", true}, {200, "{}", "without a list", true}} {
		_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		}).Consult(t.Context(), homing.Demand{}, one)
		require.ErrorContains(t, err, test.says)
		assert.Equal(t, test.permanent, fault.IsPermanent(err), err)
	}
}
