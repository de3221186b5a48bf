package blueprint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTOSCAProperties(t *testing.T) {
	const data = `data_types:
  Port: {derived_from: integer, constraints: [less_than: 100]}
  Ports: {derived_from: list, entry_schema: Port}
  Tree: {properties: {size: {type: integer, default: 1}, branches: {type: list, entry_schema: Branch, required: false}}}
  Branch: {derived_from: Tree, properties: {size: 2}}
`
	for name, c := range map[string]struct{ body, want string }{
		"defaults and null":      {typed("properties: {a: {type: string, default: x}, b: {type: string, required: false}}", "properties: {a: , b: }"), `{"a":"x"}`},
		"derived from primitive": {data + typed("properties: {a: {type: Ports}}", "properties: {a: [1, 2]}"), `{"a":[1,2]}`},
		"types that hold each other": {
			data + typed("properties: {a: {type: Tree}}", "properties: {a: {branches: [{}]}}"), `{"a":{"branches":[{"size":2}],"size":1}}`,
		},
		"narrowing": {
			"node_types: {P: {properties: {a: {type: integer}}}, T: {derived_from: P, properties: {a: {default: 3}}}}" + topology("app: {type: T}"), `{"a":3}`,
		},
		"short names": {"node_types: {T: {derived_from: 'tosca:Root', properties: {a: {type: PortDef}}}}" + topology("app: {type: T, properties: {a: 80}}"), `{"a":80}`},
		"sizes by value": {
			typed("properties: {a: {type: scalar-unit.size, constraints: [greater_than: 900 MB]}}", "properties: {a: 1 GB}"), `{"a":"1 GB"}`,
		},
		"copy": {
			"node_types: {T: {properties: {a: {type: string}, b: {type: string}}}}" + topology("one: {type: T, properties: {a: x, b: x}}, app: {copy: one, properties: {b: z}}"),
			`{"a":"x","b":"z"}`,
		},
		"an optional input that is left out": {
			typed("properties: {a: {type: string, default: x}}", "properties: {a: {get_input: a}}", "inputs: {a: {type: string, required: false}}"), `{"a":"x"}`,
		},
	} {
		t.Run(name, func(t *testing.T) { assert.JSONEq(t, c.want, asJSON(t, app(t, toscaPlan(t, c.body)).Properties)) })
	}
}

func TestTOSCAMistakesInTypes(t *testing.T) {
	assertTOSCARefused(t, map[string]string{
		`unknown node type "Comptue"`:                  topology("app: {type: Comptue}"),
		`(did you mean "acme.resource.Tunnel"?)`:       topology("app: {type: acme.resource.Tunel, properties: {a: b}}"),
		"derive from each other in a cycle: A -> B":    "node_types: {A: {derived_from: B}, B: {derived_from: A}}",
		`property "a" of node "app" is required`:       typed("properties: {a: {type: string}}", ""),
		`has no property "colour" (did you mean`:       typed("properties: {color: {type: string, default: x}}", "properties: {colour: y}"),
		"must be text, not an integer (put it in":      typed("properties: {a: {type: string}}", "properties: {a: 1}"),
		"must be an integer, with no decimal point":    typed("properties: {a: {type: integer}}", "properties: {a: 100.0}"),
		`item "1" of property "a" of node "app" must`:  typed("properties: {a: {type: list, entry_schema: {type: PortDef}}}", "properties: {a: [1, 0]}"),
		`the keys of property "a" of node "app" must`:  typed("properties: {a: {type: map, key_schema: {type: string, constraints: [max_length: 1]}}}", "properties: {a: {bb: 1}}"),
		`the default of property "a" of node type "T"`: typed("properties: {a: {type: integer, default: x}}", ""),
		"is inherited as integer":                      "node_types: {P: {properties: {a: {type: integer}}}, T: {derived_from: P, properties: {a: {type: string}}}}",
		"must be less than 5": "node_types: {P: {properties: {a: {type: integer, constraints: [less_than: 5]}}}, T: {derived_from: P, properties: {a: {constraints: [less_than: 9]}}}}" +
			topology("app: {type: T, properties: {a: 7}}"),
		`unknown constraint "in_rang"`:                  typed("properties: {a: {type: integer, required: false, constraints: [in_rang: [1, 2]]}}", ""),
		"with defaults filled in, values nest deeper":   "data_types: {D: {properties: {a: {type: D, default: {}}, b: {type: D, default: {}}}}}",
		`"acme.service.Mux" is already defined`:         "node_types: {acme.service.Mux: {}}",
		"node_templates belongs under topology_templ":   "node_templates: {}",
		`the type "a.B" belongs under a section`:        "a.B: {derived_from: Root}",
		`"provider_service" lacks a colon`:              "node_types: {T: {requirements: [provider_service]}}",
		"must have one key, its name":                   "node_types: {T: {requirements: [{provider_service: , node: X}]}}",
		`has a stray colon after "Root"`:                topology("app: {type: {Root: }}"),
		"may only narrow the inherited list":            "node_types: {T: {derived_from: acme.service.Mux, capabilities: {tunnels: {valid_source_types: [Compute]}}}}",
		"the occurrences of requirement":                "node_types: {T: {requirements: [r: {capability: Node, occurrences: [2, 1]}]}}",
		`has no property "capacty" (did you mean "capa`: "node_types: {T: {derived_from: acme.service.Mux, capabilities: {tunnels: {properties: {capacty: 1}}}}}",
	})
}

func TestConstraintsHoldForInputsOnceKnown(t *testing.T) {
	source := toscaSource(t, string(readFile(t, "testdata", "tosca", "consumer.yaml")))
	_, _, err := load(t, source, `{"bandwidth": 777, "rule": "best"}`)
	assert.Equal(t, []string{
		`t.yaml:10:31: property "bandwidth" of node "tunnel" must be in the range [1,100]`,
		`t.yaml:10:73: field "rule" of property "allotment" of node "tunnel" must be one of ["spread","pack","nearest"]`,
	}, lines(problemsOf(t, err)))
}

func TestEveryBuiltInTOSCATypeIsSound(t *testing.T) {
	for _, file := range []string{"tosca.yaml", "onap.yaml"} {
		// Under other names, they are checked as a user's types are.
		renamed := strings.NewReplacer("\n  tosca.", "\n  my.tosca.", "\n  onap.", "\n  my.onap.", "\n  loopwright.", "\n  my.").Replace(string(readFile(t, "library", file)))
		require.Empty(t, loaded(t, toscaSource(t, toscaVersion+renamed), "").Nodes)
	}
}

func TestWhatTOSCAIgnoresIsWarnedOf(t *testing.T) {
	for want, body := range map[string]string{
		"policies are ignored":               topology("", "policies: [p: {type: x}]"),
		"is built in, so this definition is": "node_types: {onap.nodes.Resource: {}}",
		`interface "Backup" of node "app"`:   topology("app: {type: Root, interfaces: {Backup: {run: x.sh}}}"),
		"so its inputs have no effect":       topology("app: {type: Root, interfaces: {Standard: {create: {inputs: {path: a}}}}}"),
	} {
		_, warnings, err := load(t, toscaSource(t, toscaHeader+body), "")
		require.NoError(t, err)
		require.Len(t, warnings, 1, want)
		assert.Contains(t, warnings[0].Message, want)
	}
}
