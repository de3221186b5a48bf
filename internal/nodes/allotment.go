package nodes

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
)

// PNFType is a physical function, which exists before any install.
const PNFType = "onap.nodes.PNF"

// MaxAmount bounds capacities and amounts, so that their sums cannot overflow.
const MaxAmount = 1_000_000_000_000

// DecodeWishes reads the allotment property of an allotted resource.
func DecodeWishes(node plan.Node) (homing.Wishes, Findings) {
	var findings Findings
	allotment := field{value: node.Properties, findings: &findings}.section("allotment")
	rule, within, location := allotment.get("rule"), allotment.get("within_km"), allotment.section("location")
	w := homing.Wishes{
		Amount: allotment.get("amount").integer(1, MaxAmount), Rule: homing.Rule(rule.text()),
		Provider: allotment.get("provider").text(), Location: location.location(),
	}
	const aroundTheEarth = 40_075
	if km := within.decimal(0, aroundTheEarth); km != nil {
		w.WithinKM = *km
	}
	if w.Amount == 0 {
		allotment.get("amount").mustBe("at least 1")
	}
	if !slices.Contains([]homing.Rule{"", homing.Spread, homing.Pack, homing.Nearest}, w.Rule) {
		rule.mustBe("spread, pack or nearest")
	}
	if (w.Rule == homing.Nearest || w.WithinKM > 0) && w.Location.Latitude == nil && !plan.Deferred(location.value) {
		findings.Problemf("allotment.location needs a latitude and a longitude, to measure distance from")
	}
	public := []any{allotment.value}
	for _, need := range node.Needs {
		for _, filter := range need.Filters {
			public = append(public, filter.Value)
		}
	}
	if plan.ReadsSecret(public) {
		findings.Problemf("its allotment and node_filter cannot come from get_secret, since they are shown in clear")
	}
	return w, findings
}

// DecodeProvider reads what a node offers. The result has no ID yet.
func DecodeProvider(node plan.Node) (homing.Provider, Findings) {
	var findings Findings
	p := homing.Provider{Node: node.Name, Type: node.Type, Ancestors: node.Ancestors, Model: node.Provides.Model, Attributes: map[string]any{}}
	maps.Copy(p.Attributes, node.Properties)
	for name, value := range node.Attributes {
		if value != nil {
			p.Attributes[name] = value
		}
	}
	location := field{value: p.Attributes, findings: &findings}.get("location")
	p.Location = location.location()
	public := []any{location.value}
	for _, planned := range node.Provides.Offers {
		offer := homing.Offer{Offer: planned}
		if capacity := (field{path: planned.Name, value: planned.Properties, findings: &findings}).get("capacity"); !capacity.absent() {
			offer.Capacity = new(capacity.integer(0, MaxAmount))
		}
		p.Offers, public = append(p.Offers, offer), append(public, planned.Properties)
	}
	if plan.ReadsSecret(public) {
		findings.Problemf("its location and its capabilities' properties cannot come from get_secret, since they are shown in clear (use an attribute)")
	}
	return p, findings
}

// location takes plain text for the name of a place.
func (f field) location() homing.Location {
	if name, isText := f.value.(string); isText {
		return homing.Location{Name: name}
	}
	l := homing.Location{Name: f.get("name").text(), Latitude: f.get("latitude").decimal(-90, 90), Longitude: f.get("longitude").decimal(-180, 180)}
	if l.Latitude != nil && l.Longitude != nil {
		return l
	}
	given := func(name string) bool { return f.get(name).value != nil && f.get(name).value != "" }
	if given("latitude") != given("longitude") {
		f.mustBe("given both a latitude and a longitude, or neither")
	}
	return homing.Location{Name: l.Name}
}

func (f field) decimal(lowest, highest float64) *float64 {
	if f.absent() || f.value == "" {
		return nil
	}
	number, err := strconv.ParseFloat(fmt.Sprint(f.value), 64)
	if err != nil || math.IsNaN(number) || number < lowest || number > highest {
		f.mustBe(fmt.Sprintf("a number from %g to %g", lowest, highest))
		return nil
	}
	return &number
}
