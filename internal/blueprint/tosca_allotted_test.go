package blueprint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/plan"
)

func sample(t testing.TB, name, inputs string) *plan.Plan {
	t.Helper()
	return loaded(t, toscaSource(t, string(readFile(t, "testdata", "tosca", name))), inputs)
}

func TestAConsumer(t *testing.T) {
	tunnel := nodeNamed(t, sample(t, "consumer.yaml", `{"bandwidth": 5, "rule": "pack"}`), "tunnel")
	assert.Equal(t, []plan.Need{{
		Name: "provider_service", Capability: providerCapability, ProviderType: "acme.service.Mux", ProvidingTypes: []string{"acme.service.Mux"},
	}}, tunnel.Needs)
	assert.JSONEq(t, `{"bandwidth": 5, "allotment": {"amount": 5, "rule": "pack"}}`, asJSON(t, tunnel.Properties))
	require.Len(t, tunnel.Calls, 2)
	assert.JSONEq(t, `{"bandwidth": 5, "site": {"get_attribute": ["SELF", "provider_service", "location", "name"]}}`, asJSON(t, tunnel.Calls[0].Inputs["body"]))
	assert.Equal(t, map[string]string{"vni": "vni", "remote_id": "tunnel.id"}, tunnel.Calls[0].Outputs)
}

func TestAProvidingService(t *testing.T) {
	p := sample(t, "provider.yaml", `{"size": 9}`)
	service := p.Nodes[len(p.Nodes)-1]
	assert.Equal(t, "(service)", service.Name)
	assert.Equal(t, []string{"mux"}, service.DependsOn)
	assert.JSONEq(t, `{"location": {"name": "north"}, "size": 9}`, asJSON(t, service.Properties))
	assert.JSONEq(t, `{"controller": {"concat": ["http://", {"get_attribute": ["mux", "addresses", 0]}]}}`, asJSON(t, service.Attributes))
	assert.JSONEq(t, `{"service": true, "model": {"uuid": "mux-1", "invariant_uuid": "mux", "name": "Mux"}, "offers": [{
		"name": "tunnels", "type": "`+providerCapability+`", "ancestors": ["tosca.capabilities.Root"],
		"valid_source_types": ["acme.resource.Tunnel"], "properties": {"capacity": 9}}]}`, asJSON(t, service.Provides))
}

func TestAMappedCapabilityIsOfferedOnce(t *testing.T) {
	p := toscaPlan(t, "node_types: {Box: {derived_from: onap.nodes.PNF, capabilities: {ports: "+providerCapability+"}}}"+
		topology("app: {type: Box, capabilities: {ports: {properties: {capacity: 7}}}}",
			"substitution_mappings: {node_type: acme.service.Mux, capabilities: {tunnels: [app, ports]}}"))
	assert.Nil(t, app(t, p).Provides)
	assert.JSONEq(t, `{"capacity": 7}`, asJSON(t, nodeNamed(t, p, "(service)").Provides.Offers[0].Properties))
}

func TestAServicesOwnNeedCountsOnce(t *testing.T) {
	const types = "node_types: {T: {derived_from: onap.nodes.Service, capabilities: {c: " + providerCapability + "}, requirements: [up: {capability: " + providerCapability + ", node: far.Core}]}," +
		" Uplink: {requirements: [core: {capability: " + providerCapability + ", node: far.Core}]}}"
	for body, want := range map[string]int{
		topology("", "substitution_mappings: {node_type: T}"):                                                     1,
		topology("app: {type: Uplink}", "substitution_mappings: {node_type: T}"):                                  0,
		topology("app: {type: Uplink}", "substitution_mappings: {node_type: T, requirements: {up: [app, core]}}"): 0,
	} {
		assert.Len(t, nodeNamed(t, toscaPlan(t, types+body), "(service)").Needs, want, body)
	}
}

func TestNeeds(t *testing.T) {
	requiring := func(rest string) string {
		return "requirements: [p: {capability: " + providerCapability + ", " + rest + "}]"
	}
	const tunnel = "derived_from: acme.resource.Tunnel, properties: {bandwidth: 1}"
	for name, c := range map[string]struct{ body, want string }{
		"optional":            {typed(requiring("occurrences: [0, 1]"), ""), `[{"name": "p"}]`},
		"twice":               {typed(requiring("occurrences: [2, 2]"), ""), `[{"name": "p"}, {"name": "p_2"}]`},
		"a type from afar":    {typed(requiring("node: far.Mux"), ""), `[{"name": "p", "provider_type": "far.Mux"}]`},
		"a subtype is served": {typed(tunnel, ""), `[{"name": "provider_service", "provider_type": "acme.service.Mux", "providing_types": ["acme.service.Mux"]}]`},
		"a sibling": {
			"node_types: {T: {" + requiring("") + "}, Box: {derived_from: onap.nodes.PNF, capabilities: {c: " + providerCapability + "}}}" +
				topology("box: {type: Box}, app: {type: T, requirements: [p: box]}"),
			`[{"name": "p", "node": "box", "providing_types": ["Box"]}]`,
		},
		"filters": {
			typed(requiring(""), "requirements: [p: {node_filter: {properties: [tier: {get_input: tier}, size: [greater_than: 1, less_than: 5]], capabilities: [c: {properties: [kind: x]}]}}]",
				"inputs: {tier: {default: gold}}"),
			`[{"name": "p", "filters": [{"property": "tier", "operator": "equal", "value": "gold"}, {"property": "size", "operator": "greater_than", "value": 1},
			  {"property": "size", "operator": "less_than", "value": 5}, {"capability": "c", "property": "kind", "operator": "equal", "value": "x"}]}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			node := app(t, toscaPlan(t, c.body))
			for i := range node.Needs {
				assert.Equal(t, providerCapability, node.Needs[i].Capability)
				node.Needs[i].Capability = ""
			}
			assert.JSONEq(t, c.want, asJSON(t, node.Needs))
			assert.Empty(t, node.Uncreatable)
			assert.Equal(t, name == "a sibling", len(node.DependsOn) == 1)
		})
	}
}

func TestAllottedByReadsTheProvider(t *testing.T) {
	node := app(t, toscaPlan(t, typed("requirements: [p: {capability: "+providerCapability+`, relationship: {type: onap.relationships.AllottedBy,
    interfaces: {Configure: {add_source: {implementation: http, inputs: {url: {get_attribute: [TARGET, controller]}, body: [{get_property: [TARGET, size]}, {get_property: [SOURCE, p, id]}]}}}}}}]`, "")))
	assert.JSONEq(t, `[{"operation": "add_source", "requirement": "p",
		"inputs": {"url": {"get_attribute": ["SELF", "p", "controller"]}, "body": [{"get_attribute": ["SELF", "p", "size"]}, {"get_attribute": ["SELF", "p", "id"]}]}}]`, asJSON(t, node.Calls))
}

func TestProvidersThatCannotWork(t *testing.T) {
	both := func(name, needs string) string {
		return name + ": {capabilities: {c: " + providerCapability + "}, requirements: [p: {capability: " + providerCapability + ", node: " + needs + "}]}"
	}
	assertTOSCARefused(t, map[string]string{
		`"acme.service.Mux" cannot provide T: the valid_source_types`: typed("requirements: [p: {capability: "+providerCapability+", node: acme.service.Mux}]", ""),
		`"T" cannot provide U: it has no capability`:                  "node_types: {T: {}, U: {requirements: [p: {capability: " + providerCapability + ", node: T}]}}",
		"first: A -> A": "node_types: {" + both("A", "A") + "}",
		"first: acme.service.Mux -> acme.service.Mux":                                       topology("app: {type: acme.resource.Tunnel, properties: {bandwidth: 1}}", "substitution_mappings: {node_type: acme.service.Mux}"),
		`unknown capability type "onap.capabilities.AllotedResourceProvider" (did you mean`: typed("requirements: [p: onap.capabilities.AllotedResourceProvider]", ""),
	})
	_, _, err := load(t, toscaSource(t, toscaHeader+"node_types: {"+both("A", "B")+", "+both("B", "A")+"}"), "")
	assert.ErrorContains(t, err, "A -> B -> A")
}

func TestTextPastedFromAWiki(t *testing.T) {
	pasted := strings.ReplaceAll(toscaVersion+`imports: [onap-types.yaml]
node_types:
  my.Share:  
    derived_from:  onap.nodes.Resource
    properties:
      # none
    attributes:
    capabilities:
    requirements:
     - provider_service:
         node: my.Service
         capability: onap.capabilities.AllottedResourceProvider
         relationship:  onap.relationships.AllottedBy
    interfaces:
  my.Service:
    derived_from:  onap.nodes.Service
    capabilities:
      shares:
        type: onap.capabilities.AllottedResourceProvider
        valid_source_types: [my.Share]
topology_template:
  node_templates:
    app:
      type: my.Share
      properties:
         # none
`, "  ", "\u00a0 ")
	assert.Equal(t, []string{"my.Service"}, app(t, loaded(t, toscaSource(t, pasted), "")).Needs[0].ProvidingTypes)
}
