package preview

import (
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

const maxShownCandidates = 10

// AllotmentsText shows the allotted resources and their providing types to a person. It is empty if there are none.
func (v Verdict) AllotmentsText() string {
	var out page
	for _, r := range v.AllottedResources {
		out.resource(r)
	}
	return out.String()
}

func (p *page) allotments(resources []servicetypes.Resource, decisions []homing.Decision) {
	if len(resources) == 0 {
		p.linef(0, "It has no allotted resources.")
		return
	}
	p.linef(0, "Allotted resources")
	decided := map[[2]string]homing.Decision{}
	for _, d := range decisions {
		decided[[2]string{d.Node, d.Need}] = d
	}
	for _, r := range resources {
		p.resource(r)
		if d, found := decided[[2]string{r.Node, r.Need}]; found {
			p.decision(d)
		}
	}
}

func (p *page) resource(r servicetypes.Resource) {
	if r.Wanted == servicetypes.Unnamed {
		p.linef(2, "%s (%s): %s", r.Node, r.Need, r.Wanted)
		return
	}
	p.linef(2, "%s (%s) needs a %s", r.Node, r.Need, r.Wanted)
	if len(r.ProvidingTypes) == 0 {
		p.linef(4, "No providing service type is known")
	}
	for _, t := range r.ProvidingTypes {
		switch names := strings.Join(t.Names, ", "); t.FoundIn {
		case servicetypes.InBlueprint:
			p.linef(4, "Providing type %s, in the blueprint or its imports", t.Type)
		case servicetypes.InCatalogue:
			p.linef(4, "Providing type %s, in the catalogue: %s", t.Type, names)
		case servicetypes.InProviders:
			p.linef(4, "Providing type %s, among the providers: %s", t.Type, names)
		}
	}
}

func (p *page) decision(d homing.Decision) {
	if d.Provider == "" {
		p.linef(4, "Homing finds no provider for %d", d.Amount)
	} else {
		p.linef(4, "Homing would take %d of %s from %s", d.Amount, d.Offer, d.Provider)
	}
	shown := d.Verdicts[:min(len(d.Verdicts), maxShownCandidates)]
	for _, v := range shown {
		p.linef(6, "- %s, %s: %s", v.Provider, strings.ReplaceAll(string(v.Outcome), "_", " "), v.Reason)
	}
	if more := len(d.Verdicts) + d.Omitted - len(shown); more > 0 {
		p.linef(6, "- and %d more", more)
	}
}

func describeOffer(offer plan.Offer) string {
	facts := []string{offer.Type}
	if capacity := offer.Properties["capacity"]; plan.Deferred(capacity) {
		facts = append(facts, "capacity known at run time")
	} else if capacity != nil {
		facts = append(facts, "capacity "+plan.Text(capacity))
	}
	if offer.MaxConsumers > 0 {
		facts = append(facts, fmt.Sprintf("at most %d consumers", offer.MaxConsumers))
	}
	takers := "any allotted resource"
	if len(offer.ValidSourceTypes) > 0 {
		takers = strings.Join(offer.ValidSourceTypes, ", ")
	}
	return fmt.Sprintf("%s (%s) to %s", offer.Name, strings.Join(facts, "; "), takers)
}
