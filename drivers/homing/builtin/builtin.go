// Package builtin homes by filters, then by location, then by a rule. It calls
// nothing, and its choice does not depend on the order of the candidates.
package builtin

import (
	"cmp"
	"context"
	"slices"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/fault"
)

type service struct{ rule homing.Rule }

// New returns a Service that applies rule, or else spread, to demands that name none.
func New(rule homing.Rule) homing.Service { return service{cmp.Or(rule, homing.Spread)} }

func (service) Name() string { return "built-in homing" }

func (s service) Consult(_ context.Context, demand homing.Demand, _ []homing.Candidate) (homing.Ranking, error) {
	demand.Rule = cmp.Or(demand.Rule, s.rule)
	score, known := rules[demand.Rule]
	switch {
	case !known:
		return nil, fault.Permanentf("there is no homing rule %q: use spread, pack or nearest", demand.Rule)
	case demand.Rule == homing.Nearest && !hasCoordinates(demand.Location):
		return nil, fault.Permanentf("the rule nearest needs a latitude and a longitude in allotment.location: give them, or set allotment.rule to spread or pack")
	case demand.WithinKM > 0 && !hasCoordinates(demand.Location) && demand.Location.Name == "":
		return nil, fault.Permanentf("allotment.within_km needs a latitude and a longitude in allotment.location")
	}
	return func(candidates []homing.Candidate) []homing.Judgement { return rank(demand, score, candidates) }, nil
}

func rank(demand homing.Demand, score rule, candidates []homing.Candidate) []homing.Judgement {
	type scored struct {
		homing.Judgement
		cost cost
	}
	var accepted, rejected []scored
	for _, c := range candidates {
		s := scored{Judgement: homing.Judgement{Provider: c.Provider.ID, Offer: c.Offer.Name}}
		if s.Reason = cmp.Or(filteredOut(demand.Need.Filters, c), misplaced(demand.Wishes, c.Provider.Location)); s.Reason != "" {
			rejected = append(rejected, s)
			continue
		}
		s.Accepted = true
		s.cost, s.Reason = score(demand.Wishes, c)
		accepted = append(accepted, s)
	}
	judgements := make([]homing.Judgement, 0, len(candidates))
	for _, group := range [][]scored{accepted, rejected} {
		slices.SortFunc(group, func(a, b scored) int {
			return cmp.Or(slices.Compare(a.cost[:], b.cost[:]), cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Offer, b.Offer))
		})
		for _, s := range group {
			judgements = append(judgements, s.Judgement)
		}
	}
	return judgements
}
