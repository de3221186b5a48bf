package blueprint_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTOSCANumbersAreReadByTheirType(t *testing.T) {
	p := toscaPlan(t, `
metadata: {template_version: 1.10}
data_types:
  Release: {properties: {number: {type: version}, name: {type: string}}}
node_types:
  T:
    `+created+`
    properties:
      ratio: {type: float}
      given: {type: version, constraints: [in_range: [1.9, 2.10]]}
      listed: {type: list, entry_schema: version, default: [1.20, 2]}
      passed: {type: version}
      release: {type: Release, default: {number: 3.10}}
    attributes: {seen: {type: version}}
topology_template:
  inputs: {v: {type: version, default: 1.30}, f: {type: float, default: 0.50}}
  node_templates:
    app:
      type: T
      properties: {ratio: 8.80, given: 1.10, passed: {get_input: v}, release: {name: x}}
      attributes: {seen: 4.10}`)
	app := nodeNamed(t, p, "app")
	assert.Equal(t, map[string]any{
		"ratio": json.Number("8.8"), "given": "1.10", "listed": []any{"1.20", "2"}, "passed": "1.30",
		"release": map[string]any{"number": "3.10", "name": "x"},
	}, app.Properties)
	assert.Equal(t, "4.10", app.Attributes["seen"])
}

func TestTOSCAWarnsOfNumbersInDoubt(t *testing.T) {
	for want, body := range map[string]string{
		"1.10 is read as the number 1.1 (put it in quotes": typed("", "interfaces: {Standard: {create: {implementation: http, inputs: {body: {v: 1.10}}}}}"),
		"0644 is read as the number 420, in base 8":        typed(created+", properties: {mode: {type: integer}}", "properties: {mode: 0644}"),
	} {
		_, warnings, err := load(t, toscaSource(t, toscaHeader+body), "")
		require.NoError(t, err)
		require.Len(t, warnings, 1, want)
		assert.Contains(t, warnings[0].Message, want)
	}
}

func TestTOSCAIsKnownWithoutItsVersionLine(t *testing.T) {
	for _, snippet := range []string{
		"node_types: {T: {derived_from: onap.nodes.Resource}}",
		"T: {derived_from: onap.nodes.Service}",
		"node_templates: {a: {type: T, requirements: [host: b]}}",
		"tosca_definitions_version: 1.3\ntopology_template: {}",
	} {
		_, _, err := load(t, toscaSource(t, snippet), "")
		require.Error(t, err, snippet)
		assert.NotContains(t, err.Error(), "cloudify")
		assert.Regexp(t, "use tosca_simple_yaml_1_3|belongs under", err.Error())
	}
}

func TestGzipIsNoCSAR(t *testing.T) {
	_, _, err := load(t, toscaSource(t, "\x1f\x8b\x08\x00"), "")
	assert.ErrorContains(t, err, "compressed with gzip")
}

func TestTOSCAHintsAtAMisspeltProvider(t *testing.T) {
	_, warnings, err := load(t, toscaSource(t, toscaVersion+`node_types:
  acme.Multiplexer: {capabilities: {c: `+providerCapability+`}}
  T: {requirements: [p: {node: acme.Multiplexre, capability: `+providerCapability+`}]}`), "")
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Message, `did you mean "acme.Multiplexer"?`)
}

func TestTOSCAFilterComparesASiblingsVersion(t *testing.T) {
	p := toscaPlan(t, "node_types: {T: {properties: {v: {type: version}}}}"+topology(`
    old: {type: T, properties: {v: 1.9}}, new: {type: T, properties: {v: 1.10}},
    app: {type: tosca.nodes.Root, requirements: [dependency: {node: T, node_filter: {properties: [v: {greater_or_equal: 1.10}]}}]}`))
	assert.Equal(t, []string{"new"}, nodeNamed(t, p, "app").DependsOn)
}

func TestTOSCACapabilitiesHaveAttributes(t *testing.T) {
	p := toscaPlan(t, typed("capabilities: {api: Endpoint, admin: {type: Endpoint, attributes: {realm: {type: string, default: ops}}}}",
		"capabilities: {api: {attributes: {ip_address: 192.0.2.1}}}",
		"outputs: {all: {value: [get_attribute: [app, api, ip_address], get_attribute: [app, admin, realm], get_attribute: [app, admin, ip_address]]}}"))
	assert.Equal(t, []any{"192.0.2.1", "ops", nil}, p.Outputs["all"].Value)
}

func TestTOSCAOperationOutputBecomesAnAttribute(t *testing.T) {
	p := toscaPlan(t, "node_types: {T: {"+created+"}}"+topology(`other: {type: T}, app: {type: T,
    interfaces: {Standard: {delete: {implementation: http, inputs: {path: [get_operation_output: [SELF, Standard, create, id]]}}}}}`,
		"outputs: {vni: {value: {get_operation_output: [app, Standard, create, vni]}}}"))
	calls := nodeNamed(t, p, "app").Calls
	require.Len(t, calls, 2)
	assert.Equal(t, map[string]string{"create.id": "id", "create.vni": "vni"}, calls[0].Outputs)
	assert.Equal(t, []any{map[string]any{"get_attribute": []any{"SELF", "create.id"}}}, calls[1].Inputs["path"])
	assert.Equal(t, map[string]any{"get_attribute": []any{"app", "create.vni"}}, p.Outputs["vni"].Value)
	assert.Empty(t, nodeNamed(t, p, "other").Calls[0].Outputs)

	assertTOSCARefused(t, map[string]string{
		`node "app" has no http operation "start"`:       typed(created, "", "outputs: {o: {get_operation_output: [app, Standard, start, x]}}"),
		"takes a list of four names":                     typed(created, "", "outputs: {o: {get_operation_output: [app, create, x]}}"),
		`attribute "n" of node "app" must be an integer`: typed("attributes: {n: {type: integer}}", "attributes: {n: many}"),
	})
}
