package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const someInputs = `
inputs:
  a.b-c: {default: 5}
  name: {default: a.b-c}
  tree: {default: {list: [x, {leaf: 1}], 80: http}}`

func TestFunctions(t *testing.T) {
	for written, want := range map[string]string{
		"{get_input : a.b-c}":                             `5`,
		"{get_input: [tree, list, 1, leaf]}":              `1`,
		"{get_input: [tree, list, -2]}":                   `"x"`,
		"{get_input: [tree, 80]}":                         `"http"`,
		"{get_input: {get_input: name}}":                  `5`,
		"{get_property: [SELF, replicas]}":                `1`,
		"{get_property: [app, external_cert, ca_name]}":   `"RA"`,
		"{concat: [a, 1, 1.0, true, null, [x]]}":          `"a11.0TrueNone['x']"`,
		"{concat: [{concat: [a, {get_input: a.b-c}]}]}":   `"a5"`,
		"{concat: ['80:', {get_input: a.b-c}], ipv6: on}": `{"concat":["80:",5],"ipv6":true}`,
		"{get_secret: {concat: [key-, 1]}}":               `{"get_secret":"key-1"}`,

		"{concat: [{get_input: a.b-c}, {get_attribute: [SELF, {get_input: name}, 0]}]}":  `{"concat":[5,{"get_attribute":["SELF","a.b-c",0]}]}`,
		"{t: {get_input: tree}, u: {get_property: [SELF, application_config, t, '80']}}": `{"t":{"80":"http","list":["x",{"leaf":1}]},"u":"http"}`,
	} {
		assert.Equal(t, want, config(t, planned(t, someInputs+holding(written), "")), written)
	}
}

func TestBadFunctions(t *testing.T) {
	assertRefused(t, map[string]string{
		`no input "tre" (did you mean "tree"?)`:            someInputs + holding("{get_input: tre}"),
		`get_input takes the name of an input`:             holding("{get_input: []}"),
		`get_property takes a list`:                        holding("{get_property: [SELF]}"),
		`get_attribute takes a list`:                       holding("{get_attribute: app}"),
		`there is no node "ap" (did you mean "app"?)`:      holding("{get_attribute: [ap, x]}"),
		`no value for a property "imag"`:                   holding("{get_property: [SELF, imag]}"),
		`property "image" of node "app" has no key or`:     holding("{get_property: [SELF, image, 0]}"),
		`must be a key or an index`:                        holding("{get_property: [SELF, {get_secret: s}]}"),
		`cannot go through get_secret`:                     holding("{a: {get_secret: s}, b: {get_property: [SELF, application_config, a, x]}}"),
		`TARGET has a meaning only in a relationship`:      holding("{get_attribute: [TARGET, x]}"),
		`SELF has a meaning only in a node's own`:          anyNode + "\noutputs: {o: {value: {get_attribute: [SELF, x]}}}",
		`concat takes a list`:                              holding("{concat: x}"),
		`get_secret takes the name of a secret`:            holding("{get_secret: {get_attribute: [SELF, x]}}"),
		`get_capability is not supported`:                  holding("{get_capability: [other, x]}"),
		`a cycle: get_property SELF.application_config ->`: holding("[{get_property: [SELF, application_config]}]"),
	})
}

func TestFunctionsThatFailOnlyWithInputs(t *testing.T) {
	_, _, err := compile(t, header+"\ninputs: {x: }"+holding("{get_input: [x, key]}"), `{"x": {"keys": 1}}`)
	assert.EqualError(t, err, `b.yaml:5:21: input "x" has no key or index "key"`)

	_, _, err = compile(t, header+"\ninputs: {x: }"+holding("{get_property: [SELF, {get_input: x}]}"), `{"x": "hunter2"}`)
	assert.EqualError(t, err, `b.yaml:5:27: get_property: node "app" has no value for a property of that name`)

	circular := header + "\ninputs: {x: {default: {get_input: y}}, y: {default: {get_input: x}}}" + holding("{get_input: x}")
	_, _, err = compile(t, circular, "")
	assert.ErrorContains(t, err, "in a cycle: get_input y -> get_input x -> get_input y")
	_, _, err = compile(t, circular, `{"y": 1}`)
	assert.NoError(t, err)
}

func TestNearFunctionsAreDataAndWarn(t *testing.T) {
	p, _, err := compile(t, header+someInputs+holding("{get_input: name, beside: {get_input: name}}"), "")
	require.NoError(t, err)
	assert.JSONEq(t, `{"get_input": "name", "beside": "a.b-c"}`, config(t, p))

	assertWarned(t, map[string]string{
		"get_input has other keys beside it":          holding("{get_input: name, beside: 1}"),
		`plain data (did you mean "get_input"?)`:      holding("{get_inputs: name}"),
		"put a space after the colon":                 holding("{get_input:name}"),
		"get_label is not a function of this version": holding("{get_label: name}"),
	})
}

func TestSelfKeepsItsMeaningInAnotherNode(t *testing.T) {
	p, warnings, err := compile(t, header+`
node_templates:
  app: {type: cloudify.nodes.WebServer, properties: {port: {get_property: [other, port]}}}
  other: {type: cloudify.nodes.WebServer, properties: {port: {get_attribute: [SELF, chosen]}}}
outputs:
  port: {description: The port, value: {get_property: [other, port]}}`, "")
	require.NoError(t, err)

	const want = `{"get_attribute": ["other", "chosen"]}`
	assert.JSONEq(t, want, asJSON(t, app(t, p).Properties["port"]))
	assert.JSONEq(t, `{"port": {"description": "The port", "value": `+want+`}}`, asJSON(t, p.Outputs))
	assert.Empty(t, app(t, p).DependsOn)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Message, `node "app" reads an attribute of "other" without depending on it`)
}
