package servicetypes_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

func providingTypes(t *testing.T, c *servicetypes.Catalog, of servicetypes.Subject) []servicetypes.ProvidingType {
	resources, _, err := c.Survey(t.Context(), of)
	require.NoError(t, err)
	require.Len(t, resources, 1)
	return resources[0].ProvidingTypes
}

func TestProvidingTypesAreFoundEverywhere(t *testing.T) {
	s, c := newCatalog()
	s.add("edge", 2, service("EdgeA", nothing))
	s.add("edge", 1, service("EdgeA", nothing))
	s.add("c", 1, service("C", nothing))
	s.add("broken", 1, "tosca_definitions_version: [")
	s.add("tca", 1, "tosca_definitions_version: cloudify_dsl_1_3")
	consumer := subject(t, c, "b", service("B", "PartOfA"))
	consumer.Providers = func(context.Context) ([]homing.Provider, error) {
		offers := []homing.Offer{{Offer: plan.Offer{Type: plan.ProviderCapability}}}
		return []homing.Provider{{ID: "pnf-1", Type: "A", Offers: offers}, {ID: "pnf-2", Type: "C", Offers: offers}}, nil
	}
	assert.ElementsMatch(t, []servicetypes.ProvidingType{
		{Type: "A", FoundIn: servicetypes.InBlueprint},
		{Type: "EdgeA", FoundIn: servicetypes.InBlueprint},
		{Type: "EdgeA", FoundIn: servicetypes.InCatalogue, Names: []string{"edge version 2", "edge version 1"}},
		{Type: "A", FoundIn: servicetypes.InProviders, Names: []string{"pnf-1"}},
	}, providingTypes(t, c, consumer))

	assert.ElementsMatch(t, []servicetypes.ProvidingType{
		{Type: "B", FoundIn: servicetypes.InBlueprint},
		{Type: "C", FoundIn: servicetypes.InBlueprint},
		{Type: "C", FoundIn: servicetypes.InCatalogue, Names: []string{"c version 1"}},
	}, providingTypes(t, c, subject(t, c, "b", service("B", "OfAny"))), "an A has valid_source_types")

	s.failure = errors.New("down")
	_, _, err := c.Survey(t.Context(), consumer)
	assert.Equal(t, s.failure, err)
}

func TestWhatATypeProvidesFollowsItsImports(t *testing.T) {
	s, c := newCatalog()
	s.add("edge", 1, service("EdgeA", nothing))
	consumer := subject(t, c, "b", service("B", "OfA"))
	edge := servicetypes.ProvidingType{Type: "EdgeA", FoundIn: servicetypes.InCatalogue, Names: []string{"edge version 1"}}
	for range 2 {
		assert.Contains(t, providingTypes(t, c, consumer), edge)
	}
	s.add("types", 2, strings.Replace(types, "EdgeA: {derived_from: A}", "EdgeA: {derived_from: C}", 1))
	assert.NotContains(t, providingTypes(t, c, consumer), edge)
}

func TestCyclesAreNamed(t *testing.T) {
	type entry struct {
		name           string
		version        int64
		mappedTo, uses string
	}
	for name, test := range map[string]struct {
		mappedTo, uses string
		others         []entry
		want           string
	}{
		"two": {"A", "OfB", []entry{{"b", 1, "B", "OfA"}},
			"a needs a provider of type B, which is b; that needs a provider of type A, which is a"},
		"three":                          {"A", "OfB", []entry{{"b", 1, "B", "OfC"}, {"c", 1, "C", "OfA"}}, "which is c; that needs a provider of type A, which is a"},
		"a chain":                        {"A", "OfB", []entry{{"b", 1, "B", "OfC"}, {"c", 1, "C", nothing}}, ""},
		"a cycle of others":              {"A", "OfB", []entry{{"b", 1, "B", "OfC"}, {"c", 1, "C", "OfB"}}, ""},
		"a subtype on its base":          {"EdgeA", "OfA", nil, ""},
		"its own earlier version":        {"A", "OfB", []entry{{"old-a", 1, "A", nothing}, {"b", 1, "B", "OfA"}}, "which is b;"},
		"one that a new version closes":  {"A", "OfB", []entry{{"b", 1, "B", nothing}, {"b", 2, "B", "OfA"}}, "which is b;"},
		"one that a new version opens":   {"A", "OfB", []entry{{"b", 1, "B", "OfA"}, {"b", 2, "B", nothing}}, ""},
		"every provider of a capability": {"A", "Slot", []entry{{"b", 1, "B", "OfA"}, {"c", 1, "C", "OfB"}}, "a needs a provider with the capability Slots, which is b;"},
		"one provider of a capability":   {"A", "Slot", []entry{{"b", 1, "B", "OfA"}, {"c", 1, "C", nothing}}, ""},
		"a provider that is yet to come": {"A", "Slot", []entry{{"b", 1, "B", "OfA"}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, c := newCatalog()
			for _, other := range test.others {
				s.add(other.name, other.version, service(other.mappedTo, other.uses))
			}
			a := subject(t, c, "a", service(test.mappedTo, test.uses))
			cycle, err := c.Cycle(t.Context(), a)
			require.NoError(t, err)
			assert.Equal(t, test.want == "", cycle == "", cycle)
			assert.Contains(t, cycle, test.want)
			_, surveyed, err := c.Survey(t.Context(), a)
			require.NoError(t, err)
			assert.Equal(t, cycle, surveyed)
		})
	}
}
