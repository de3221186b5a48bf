package nodes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

func TestWishes(t *testing.T) {
	const later = `{"get_attribute": ["other", "x"]}`
	for allotment, want := range map[string]homing.Wishes{
		`null`: {Amount: 1},
		later:  {Amount: 1},
		`{"amount": "7", "rule": "pack", "provider": "mux", "location": {"name": "Oslo"}}`: {Amount: 7, Rule: homing.Pack, Provider: "mux", Location: homing.Location{Name: "Oslo"}},
		`{"rule": "nearest", "within_km": 1.5, "location": {"latitude": 0, "longitude": "-180"}}`: {
			Amount: 1, Rule: homing.Nearest, WithinKM: 1.5, Location: homing.Location{Latitude: new(0.0), Longitude: new(-180.0)},
		},
		`{"rule": "nearest", "location": {"latitude": 1, "longitude": ` + later + `}}`: {Amount: 1, Rule: homing.Nearest},
	} {
		wishes, findings := nodes.DecodeWishes(node(t, "Tunnel", `"allotment": `+allotment, ""))
		assert.NoError(t, findings.Err(), allotment)
		assert.Equal(t, want, wishes, allotment)
	}
}

func TestWishesThatCannotBeMet(t *testing.T) {
	for allotment, problem := range map[string]string{
		`[1]`:                               "allotment must be a map",
		`{"amount": 0}`:                     "allotment.amount must be at least 1",
		`{"amount": -1}`:                    "allotment.amount must be a whole number",
		`{"amount": 1000000000001}`:         "allotment.amount must be a whole number",
		`{"rule": "random"}`:                "allotment.rule must be spread, pack or nearest",
		`{"rule": "nearest"}`:               "needs a latitude and a longitude",
		`{"within_km": 5}`:                  "needs a latitude and a longitude",
		`{"within_km": "NaN"}`:              "allotment.within_km must be a number",
		`{"provider": {"get_secret": "a"}}`: "cannot come from get_secret",
		`{"location": {"latitude": 91, "longitude": 0}}`: "allotment.location.latitude must be a number from -90 to 90",
		`{"location": {"latitude": "", "longitude": 3}}`: "both a latitude and a longitude",
	} {
		_, findings := nodes.DecodeWishes(node(t, "Tunnel", `"allotment": `+allotment, ""))
		assert.ErrorContains(t, findings.Err(), problem, allotment)
	}
	_, findings := nodes.DecodeWishes(plan.Node{Needs: []plan.Need{{Filters: []plan.Filter{{Value: map[string]any{plan.GetSecret: "a"}}}}}})
	assert.ErrorContains(t, findings.Err(), "node_filter cannot come from get_secret")
}

func provider(t *testing.T, properties string, capacities ...any) plan.Node {
	n := node(t, "Mux", properties, "")
	n.Provides = &plan.Provider{}
	for _, capacity := range capacities {
		n.Provides.Offers = append(n.Provides.Offers, plan.Offer{Name: "tunnels", Properties: map[string]any{"capacity": capacity}})
	}
	return n
}

func TestProviderShowsItsAttributesOverItsProperties(t *testing.T) {
	n := provider(t, `"controller": "http://planned", "location": "Oslo"`, "0", nil)
	n.Attributes = map[string]any{"controller": "http://found", "location": nil}
	p, findings := nodes.DecodeProvider(n)
	require.NoError(t, findings.Err())
	assert.Equal(t, "http://found", p.Attributes["controller"])
	assert.Equal(t, homing.Location{Name: "Oslo"}, p.Location)
	assert.Equal(t, new(0), p.Offers[0].Capacity)
	assert.Nil(t, p.Offers[1].Capacity)
}

func TestProviderThatCannotBeOffered(t *testing.T) {
	for problem, n := range map[string]plan.Node{
		"tunnels.capacity must be a whole number": provider(t, `"location": null`, "lots"),
		"properties cannot come from get_secret":  provider(t, `"location": null`, map[string]any{plan.GetSecret: "a"}),
		"its location and":                        provider(t, `"location": {"name": {"get_secret": "a"}}`),
		"both a latitude and a longitude":         provider(t, `"location": {"latitude": 1}`),
	} {
		_, findings := nodes.DecodeProvider(n)
		assert.ErrorContains(t, findings.Err(), problem)
	}
}
