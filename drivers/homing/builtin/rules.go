package builtin

import (
	"fmt"
	"math"

	"github.com/loopwright/loopwright/drivers/homing"
)

// cost is compared figure by figure, and the lowest wins.
type cost [2]float64

// rule gives a candidate's cost, and the same in words.
type rule func(homing.Wishes, homing.Candidate) (cost, string)

var rules = map[homing.Rule]rule{homing.Spread: spread, homing.Pack: pack, homing.Nearest: nearest}

func spread(_ homing.Wishes, c homing.Candidate) (cost, string) {
	offer, consumers := c.Offer, fmt.Sprintf("%d consumers", c.Offer.Consumers)
	if offer.Consumers == 1 {
		consumers = "1 consumer"
	}
	if offer.Capacity == nil {
		return cost{0, float64(offer.Consumers)}, "by the rule spread, it has no limit and " + consumers
	}
	share := float64(offer.Used) / float64(max(*offer.Capacity, 1))
	return cost{share, float64(offer.Consumers)}, fmt.Sprintf("by the rule spread, it has %d of %d in use and %s", offer.Used, *offer.Capacity, consumers)
}

func pack(_ homing.Wishes, c homing.Candidate) (cost, string) {
	if c.Offer.Capacity == nil {
		return cost{math.Inf(1)}, "by the rule pack, it has no limit"
	}
	room := *c.Offer.Capacity - c.Offer.Used
	return cost{float64(room)}, fmt.Sprintf("by the rule pack, it has %d of %d free", room, *c.Offer.Capacity)
}

func nearest(wishes homing.Wishes, c homing.Candidate) (cost, string) {
	km := distanceKM(wishes.Location, c.Provider.Location)
	return cost{km}, fmt.Sprintf("by the rule nearest, it is %.1f km away", km)
}
