package homing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/plan"
)

// Candidates returns the offers that are of the wanted kind, are running, and have room.
func Candidates(demand Demand, providers []Provider) []Candidate {
	candidates, _ := sift(demand, providers)
	return candidates
}

// sift has no word for providers of another kind: they were never in question.
func sift(demand Demand, providers []Provider) (candidates []Candidate, unfit []Verdict) {
	for _, provider := range providers {
		offers := provider.Offers
		provider.Offers = nil
		for _, offer := range offers {
			if !ofWantedKind(demand, provider, offer.Offer) {
				continue
			}
			if reason := cmp.Or(mismatch(demand, provider, offer.Offer), unavailable(demand, provider, offer)); reason != "" {
				unfit = append(unfit, Verdict{provider.ID, offer.Name, Rejected, reason})
			} else {
				candidates = append(candidates, Candidate{provider, offer})
			}
		}
	}
	return candidates, unfit
}

// CanServe reports whether a provider is of a kind that meets a demand, whatever its state and room.
func CanServe(demand Demand, provider Provider) bool {
	demand.Provider = ""
	return slices.ContainsFunc(provider.Offers, func(offer Offer) bool {
		return ofWantedKind(demand, provider, offer.Offer) && mismatch(demand, provider, offer.Offer) == ""
	})
}

func ofWantedKind(demand Demand, p Provider, offer plan.Offer) bool {
	switch need := demand.Need; {
	case need.Node != "":
		return p.Deployment == demand.Deployment && p.Node == need.Node
	case need.Model != plan.Model{}:
		return sameModel(need.Model, p)
	case need.ProviderType != "":
		return isA(need.ProviderType, p.Type, p.Ancestors)
	case need.Unnamed():
		return p.ID == demand.Provider
	default:
		return isA(need.Capability, offer.Type, offer.Ancestors)
	}
}

// sameModel goes by name only where the two have no UUID to compare, since names are free text.
func sameModel(wanted plan.Model, p Provider) bool {
	switch {
	case wanted.UUID != "" && strings.EqualFold(wanted.UUID, p.Model.UUID):
		return true
	case wanted.InvariantUUID != "" && p.Model.InvariantUUID != "":
		return strings.EqualFold(wanted.InvariantUUID, p.Model.InvariantUUID)
	case wanted.UUID != "" && p.Model.UUID != "":
		return false
	}
	return wanted.Name != "" && (wanted.Name == p.Model.Name || isA(wanted.Name, p.Type, p.Ancestors))
}

// mismatch says why an offer could never meet a demand.
func mismatch(demand Demand, p Provider, offer plan.Offer) string {
	need := demand.Need
	switch {
	case need.Model.UUID != "" && p.Model.UUID != "" && !strings.EqualFold(need.Model.UUID, p.Model.UUID):
		return "it is another version of the model, " + p.Model.UUID
	case need.Capability != "" && !isA(need.Capability, offer.Type, offer.Ancestors):
		return fmt.Sprintf("its capability %s is no %s", offer.Name, need.Capability)
	case len(offer.ValidSourceTypes) > 0 && !slices.ContainsFunc(demand.Types, func(t string) bool { return slices.Contains(offer.ValidSourceTypes, t) }):
		return fmt.Sprintf("its capability %s serves only %s", offer.Name, strings.Join(offer.ValidSourceTypes, ", "))
	case demand.Provider != "" && demand.Provider != p.ID:
		return "the consumer asks for " + demand.Provider
	}
	return ""
}

// unavailable says why an offer cannot meet a demand just now.
func unavailable(demand Demand, p Provider, offer Offer) string {
	switch {
	case demand.Need.Node == "" && p.Deployment != "" && p.Deployment == demand.Deployment:
		return "it is part of the consumer's own deployment"
	case demand.Need.Node == "" && p.State != Running:
		return "it is " + p.State
	case offer.Capacity != nil && demand.Amount > *offer.Capacity-offer.Used:
		return fmt.Sprintf("it has %d of %d free, and the need is %d", max(*offer.Capacity-offer.Used, 0), *offer.Capacity, demand.Amount)
	case offer.MaxConsumers > 0 && offer.Consumers >= offer.MaxConsumers:
		return fmt.Sprintf("it has the %d consumers that its occurrences allow", offer.MaxConsumers)
	}
	return ""
}

func isA(wanted, name string, ancestors []string) bool {
	return name == wanted || slices.Contains(ancestors, wanted)
}

// Describe names the kind of provider that a need asks for, as in "provider of type acme.Mux".
func Describe(need plan.Need) string {
	switch {
	case need.Node != "":
		return "provider that is the node " + need.Node
	case need.Model != plan.Model{}:
		var parts []string
		for _, part := range [][2]string{{"", need.Model.Name}, {"UUID ", need.Model.UUID}, {"invariant UUID ", need.Model.InvariantUUID}} {
			if part[1] != "" {
				parts = append(parts, part[0]+part[1])
			}
		}
		return "provider of the model " + strings.Join(parts, ", ")
	case need.ProviderType != "":
		return "provider of type " + need.ProviderType
	case need.Capability != "":
		return "provider with the capability " + need.Capability
	}
	return "provider of that id"
}
