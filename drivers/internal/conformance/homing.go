package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
)

// Homing checks an implementation of homing.Service that prefers the emptiest
// provider in the consumer's location.
func Homing(t *testing.T, service homing.Service) {
	demand := homing.Demand{
		Deployment: "customer", Node: "tunnel", Need: plan.Need{Name: "mux", Capability: plan.ProviderCapability},
		Wishes: homing.Wishes{Amount: 1, Location: homing.Location{Name: "east"}},
	}
	provider := func(id, location string, used int) homing.Provider {
		return homing.Provider{ID: id, State: homing.Running, Location: homing.Location{Name: location}, Offers: []homing.Offer{
			{Offer: plan.Offer{Name: "tunnels", Type: plan.ProviderCapability}, Capacity: new(10), Used: used},
		}}
	}
	providers := []homing.Provider{provider("busy", "east", 9), provider("far", "west", 0), provider("größe/1", "east", 1)}
	candidates := homing.Candidates(demand, providers)
	rank, err := service.Consult(t.Context(), demand, candidates)
	require.NoError(t, err)

	t.Run("names itself", func(t *testing.T) { assert.NotEmpty(t, service.Name()) })
	t.Run("judges each candidate, the best first, with a reason", func(t *testing.T) {
		verdicts := homing.Decide(demand, providers, service.Name(), rank).Verdicts
		var got []string
		for _, v := range verdicts {
			got = append(got, v.Provider+" "+string(v.Outcome))
			assert.Regexp(t, `^.{1,200}$`, v.Reason)
		}
		assert.Equal(t, []string{"größe/1 taken", "busy passed_over", "far rejected"}, got)
	})
	t.Run("ranks again alike, and changes nothing", func(t *testing.T) {
		before, first := slices.Clone(candidates), rank(candidates)
		assert.Equal(t, first, rank(candidates))
		assert.Equal(t, before, candidates)
	})
	t.Run("leaves out what is no longer a candidate", func(t *testing.T) {
		judgements := rank(candidates[:1])
		require.Len(t, judgements, 1)
		assert.Equal(t, "busy", judgements[0].Provider)
		assert.True(t, judgements[0].Accepted)
	})
	t.Run("takes no candidates", func(t *testing.T) {
		none, err := service.Consult(t.Context(), demand, nil)
		require.NoError(t, err)
		assert.Empty(t, none(nil))
	})
}
