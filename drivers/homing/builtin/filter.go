package builtin

import (
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/text"
)

const maxQuotedRunes = 80

// filteredOut names the first filter that a candidate does not pass, if any.
func filteredOut(filters []plan.Filter, c homing.Candidate) string {
	for _, filter := range filters {
		values := c.Provider.Attributes
		if filter.Capability != "" {
			if !isCalled(c.Offer.Offer, filter.Capability) {
				return fmt.Sprintf("a filter is on the capability %s, and this is %s", filter.Capability, c.Offer.Name)
			}
			values = properties(c.Offer)
		}
		value, found := controller.Field(values, filter.Property)
		if !found || value == nil {
			return fmt.Sprintf("it has no %s, which a filter asks about", filter.Property)
		}
		if demand, holds := blueprint.Satisfies(value, filter.Operator, filter.Value); !holds {
			return fmt.Sprintf("its %s is %s, but must %s", filter.Property, brief(value), brief(demand))
		}
	}
	return ""
}

func isCalled(offer plan.Offer, name string) bool {
	return name == offer.Name || name == offer.Type || slices.Contains(offer.Ancestors, name)
}

func properties(offer homing.Offer) map[string]any {
	all := map[string]any{}
	maps.Copy(all, offer.Properties)
	if offer.Capacity != nil {
		all["capacity"] = *offer.Capacity
	}
	return all
}

func brief(value any) string { return text.OneLine(fmt.Sprint(value), maxQuotedRunes) }
