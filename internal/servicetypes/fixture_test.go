package servicetypes_test

import (
	"context"
	"fmt"
	"iter"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

// shelf is an Inventory's active types.
type shelf struct {
	types   []inventory.Blueprint
	failure error
}

func (s *shelf) add(name string, version int64, template string) {
	s.types = append(s.types, inventory.Blueprint{TypeName: name, Version: version, Template: template})
}

func (s *shelf) ActiveTypes(_ context.Context, name string) iter.Seq2[inventory.Blueprint, error] {
	return func(yield func(inventory.Blueprint, error) bool) {
		if s.failure != nil {
			yield(inventory.Blueprint{}, s.failure)
			return
		}
		for _, t := range s.types {
			if (name == "" || t.TypeName == name) && !yield(t, nil) {
				return
			}
		}
	}
}

// types has the services A, B and C, and resources that are a share of one of them.
// EdgeA is an A, and only B and C have the capability Slots.
const types = `tosca_definitions_version: tosca_simple_yaml_1_3
capability_types:
  Slots: {derived_from: onap.capabilities.AllottedResourceProvider}
node_types:
  A: {derived_from: onap.nodes.Service, capabilities: {shares: {type: onap.capabilities.AllottedResourceProvider, valid_source_types: [OfA]}}}
  EdgeA: {derived_from: A}
  B: {derived_from: onap.nodes.Service, capabilities: {shares: Slots}}
  C: {derived_from: onap.nodes.Service, capabilities: {shares: Slots}}
  OfA: {derived_from: onap.nodes.Resource, requirements: [provider: {capability: onap.capabilities.AllottedResourceProvider, node: A}]}
  PartOfA: {derived_from: OfA}
  OfAny: {derived_from: onap.nodes.Resource, requirements: [provider: onap.capabilities.AllottedResourceProvider]}
  OfB: {derived_from: onap.nodes.Resource, requirements: [provider: {capability: Slots, node: B}]}
  OfC: {derived_from: onap.nodes.Resource, requirements: [provider: {capability: Slots, node: C}]}
  Slot: {derived_from: onap.nodes.Resource, requirements: [provider: {capability: Slots}]}
`

// service is one of those types, made of one node of another.
func service(mappedTo, uses string) string {
	return fmt.Sprintf(`tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  substitution_mappings: {node_type: %s}
  node_templates:
    part: {type: %s}
`, mappedTo, uses)
}

const nothing = "tosca.nodes.Root"

func newCatalog() (*shelf, *servicetypes.Catalog) {
	s := &shelf{}
	s.add("types", 1, types)
	return s, servicetypes.New(s)
}

func subject(t *testing.T, c *servicetypes.Catalog, name, source string) servicetypes.Subject {
	loaded, _, err := blueprint.Load(blueprint.Source{File: name, Content: []byte(source), Catalog: c.Imports().Finder(t.Context())})
	require.NoError(t, err)
	planned, _, err := loaded.Plan(nil)
	require.NoError(t, err)
	return servicetypes.Subject{Name: name, Plan: planned}
}
