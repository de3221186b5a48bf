package homing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxRecorded = 200
	maxQuoted   = 5
)

// Outcome is what became of a candidate.
type Outcome string

// A provider that is PassedOver would have done, but another was better.
const (
	Taken      Outcome = "taken"
	PassedOver Outcome = "passed_over"
	Rejected   Outcome = "rejected"
)

// Verdict says what became of one offer, and why.
type Verdict struct {
	Provider string  `json:"provider"`
	Offer    string  `json:"offer"`
	Outcome  Outcome `json:"outcome"`
	Reason   string  `json:"reason"`
}

// Decision is the result of homing one demand.
type Decision struct {
	Node   string `json:"node"`
	Need   string `json:"need"`
	Wanted string `json:"wanted"`
	Amount int    `json:"amount"`
	// By names the Service.
	By string `json:"by"`
	// Provider and Offer are empty if none fits.
	Provider string `json:"provider,omitempty"`
	Offer    string `json:"offer,omitempty"`
	// Verdicts has the best first. Omitted counts those past the first 200.
	Verdicts []Verdict `json:"candidates"`
	Omitted  int       `json:"omitted,omitempty"`
}

// Decide picks a provider. Whatever the ranking says, that is one of the Candidates.
func Decide(demand Demand, providers []Provider, by string, rank Ranking) Decision {
	candidates, unfit := sift(demand, providers)
	type key struct{ provider, offer string }
	unjudged := make(map[key]bool, len(candidates))
	for _, c := range candidates {
		unjudged[key{c.Provider.ID, c.Offer.Name}] = true
	}

	d := Decision{Node: demand.Node, Need: demand.Need.Name, Wanted: Describe(demand.Need), Amount: demand.Amount, By: by}
	var accepted, rejected []Verdict
	for _, j := range rank(candidates) {
		if !unjudged[key{j.Provider, j.Offer}] {
			continue
		}
		delete(unjudged, key{j.Provider, j.Offer})
		switch {
		case !j.Accepted:
			rejected = append(rejected, Verdict{j.Provider, j.Offer, Rejected, j.Reason})
		case d.Provider == "":
			d.Provider, d.Offer = j.Provider, j.Offer
			accepted = append(accepted, Verdict{j.Provider, j.Offer, Taken, j.Reason})
		default:
			accepted = append(accepted, Verdict{j.Provider, j.Offer, PassedOver, j.Reason})
		}
	}
	for _, c := range candidates {
		if unjudged[key{c.Provider.ID, c.Offer.Name}] {
			rejected = append(rejected, Verdict{c.Provider.ID, c.Offer.Name, Rejected, by + " did not choose it"})
		}
	}
	all := slices.Concat(accepted, rejected, unfit)
	d.Verdicts = append([]Verdict{}, all[:min(len(all), maxRecorded)]...)
	d.Omitted = len(all) - len(d.Verdicts)
	return d
}

// String says in one line which provider was taken, or which were tried and why none was.
func (d Decision) String() string {
	if d.Provider != "" {
		return fmt.Sprintf("%d of %s is taken from %s: %s", d.Amount, d.Offer, d.Provider, cmp.Or(d.Verdicts[0].Reason, d.By+" chose it"))
	}
	if len(d.Verdicts) == 0 {
		return "there is no " + d.Wanted + ": install one, or register one under /api/v1/providers"
	}
	var tried []string
	for _, v := range d.Verdicts[:min(len(d.Verdicts), maxQuoted)] {
		tried = append(tried, v.Provider+": "+v.Reason)
	}
	if more := len(d.Verdicts) + d.Omitted - len(tried); more > 0 {
		tried = append(tried, fmt.Sprintf("and %d more, which the operation lists", more))
	}
	return "no provider fits (" + strings.Join(tried, "; ") + ")"
}
