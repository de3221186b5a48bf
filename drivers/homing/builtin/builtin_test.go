package builtin_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/drivers/homing/builtin"
	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/plan"
)

func TestConformance(t *testing.T) { conformance.Homing(t, builtin.New("")) }

func candidate(id string, capacity *int, used, consumers int, at homing.Location) homing.Candidate {
	return homing.Candidate{
		Provider: homing.Provider{ID: id, Location: at},
		Offer:    homing.Offer{Offer: plan.Offer{Name: "tunnels", Type: "acme.Tunnels"}, Capacity: capacity, Used: used, Consumers: consumers},
	}
}

func onEquator(name string, longitude float64) homing.Location {
	return homing.Location{Name: name, Latitude: new(0.0), Longitude: &longitude}
}

func judge(t *testing.T, demand homing.Demand, candidates ...homing.Candidate) (lines []string) {
	rank, err := builtin.New(homing.Pack).Consult(t.Context(), demand, nil)
	require.NoError(t, err)
	for _, j := range rank(candidates) {
		lines = append(lines, fmt.Sprint(j.Provider, " ", j.Accepted, ": ", j.Reason))
	}
	return lines
}

func TestRulesAndLocations(t *testing.T) {
	candidates := []homing.Candidate{
		candidate("a", new(100), 20, 1, onEquator("east", -179)), candidate("b", new(4), 2, 2, onEquator("west", 176)), candidate("c", nil, 50, 9, homing.Location{}),
	}
	const unplaced = "c false: it has no coordinates to measure the distance by"
	for _, test := range []struct {
		wishes homing.Wishes
		want   []string
	}{
		{homing.Wishes{}, []string{"b true: by the rule pack, it has 2 of 4 free", "a true: by the rule pack, it has 80 of 100 free", "c true: by the rule pack, it has no limit"}},
		{homing.Wishes{Rule: homing.Spread}, []string{
			"c true: by the rule spread, it has no limit and 9 consumers", "a true: by the rule spread, it has 20 of 100 in use and 1 consumer", "b true: by the rule spread, it has 2 of 4 in use and 2 consumers",
		}},
		{homing.Wishes{Rule: homing.Nearest, Location: onEquator("west", 180)}, []string{
			"a true: by the rule nearest, it is 111.2 km away", "b true: by the rule nearest, it is 444.8 km away", unplaced,
		}},
		{homing.Wishes{Location: onEquator("west", 180), WithinKM: 200}, []string{
			"a true: by the rule pack, it has 80 of 100 free", "b false: it is 444.8 km away, and the limit is 200 km", unplaced,
		}},
		{homing.Wishes{Location: onEquator("west", 180)}, []string{
			"b true: by the rule pack, it has 2 of 4 free", "a false: it is in east, not west", "c false: it names no location, and the need is in west",
		}},
	} {
		assert.Equal(t, test.want, judge(t, homing.Demand{Wishes: test.wishes}, candidates...))
	}
}

func TestSpreadBreaksTiesByConsumersThenID(t *testing.T) {
	var nowhere homing.Location
	lines := judge(t, homing.Demand{Wishes: homing.Wishes{Rule: homing.Spread}},
		candidate("a", new(9), 3, 3, nowhere), candidate("c", new(3), 1, 1, nowhere), candidate("b", new(6), 2, 1, nowhere))
	assert.Equal(t, "bca", lines[0][:1]+lines[1][:1]+lines[2][:1])
}

func TestWishesThatCannotBeJudged(t *testing.T) {
	for says, wishes := range map[string]homing.Wishes{"no homing rule": {Rule: "random"}, "nearest needs": {Rule: homing.Nearest}, "within_km needs": {WithinKM: 5}} {
		_, err := builtin.New("").Consult(t.Context(), homing.Demand{Wishes: wishes}, nil)
		assert.ErrorContains(t, err, says)
		assert.True(t, fault.IsPermanent(err))
	}
}

func TestFilters(t *testing.T) {
	c := candidate("a", new(10), 0, 0, homing.Location{})
	c.Provider.Attributes, c.Offer.Properties = map[string]any{"site": map[string]any{"tier": "gold"}}, map[string]any{"buffer": "2 GB"}
	for _, test := range []struct {
		filter plan.Filter
		want   string
	}{
		{plan.Filter{Property: "site.tier", Operator: "valid_values", Value: []any{"gold", "silver"}}, "a true"},
		{plan.Filter{Capability: "acme.Tunnels", Property: "buffer", Operator: "greater_than", Value: "512 MB"}, "a true"},
		{plan.Filter{Capability: "tunnels", Property: "capacity", Operator: "less_than", Value: 5}, "a false: its capacity is 10, but must be less than 5"},
		{plan.Filter{Property: "buffer", Operator: "equal", Value: "2 GB"}, "a false: it has no buffer"},
		{plan.Filter{Capability: "ports", Property: "capacity", Operator: "equal", Value: 10}, "a false: a filter is on the capability ports"},
	} {
		assert.Contains(t, judge(t, homing.Demand{Need: plan.Need{Filters: []plan.Filter{test.filter}}}, c)[0], test.want)
	}
}

func TestOrderOfCandidatesDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		small := rapid.IntRange(0, 3)
		place := rapid.SampledFrom([]homing.Location{onEquator("", 0), onEquator("east", 1), onEquator("west", -1), {Name: "east"}, {}})
		var candidates []homing.Candidate
		for i := range rapid.IntRange(0, 20).Draw(t, "count") {
			c := candidate(fmt.Sprint(i/2), rapid.Ptr(rapid.IntRange(4, 6), true).Draw(t, "capacity"), small.Draw(t, "used"), small.Draw(t, "consumers"), place.Draw(t, "place"))
			c.Offer.Name = fmt.Sprint(i % 2)
			candidates = append(candidates, c)
		}
		rank, err := builtin.New("").Consult(t.Context(), homing.Demand{Wishes: homing.Wishes{
			Rule:     rapid.SampledFrom([]homing.Rule{homing.Spread, homing.Pack, homing.Nearest}).Draw(t, "rule"),
			Location: onEquator(place.Draw(t, "wanted").Name, 0), WithinKM: 100 * float64(small.Draw(t, "within")),
		}}, nil)
		require.NoError(t, err)
		require.Len(t, rank(candidates), len(candidates))
		require.Equal(t, rank(candidates), rank(rapid.Permutation(candidates).Draw(t, "shuffled")))
	})
}
