package blueprint_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
)

// withInput declares the input x and uses it as app's configuration.
func withInput(declaration string) string {
	return `
data_types: {address: {properties: {host: {}, port: {type: integer, default: 80}}}}
inputs: {other: {default: 7}, x: ` + declaration + "}" + holding("{get_input: x}")
}

func TestInputsAccepted(t *testing.T) {
	for _, c := range []struct{ declaration, given, want string }{
		{"{type: string}", `{"a":[1,true]}`, `{"a":[1,true]}`},
		{"{default: 3}", `null`, `null`},
		{"{type: float}", `2`, `2`},
		{"{type: regex}", `"a(?=b)"`, `"a(?=b)"`},
		{"{type: integer}", `{"get_input":"other"}`, `7`},
		{"{}", `{"get_secret":"s"}`, `{"get_secret":"s"}`},
		{"{type: address}", `{"host":"h"}`, `{"host":"h","port":80}`},
		{"{constraints: [{in_range: [1, 5]}, {valid_values: [2.0, 9]}]}", `2`, `2`},

		// As CLAMP sends them.
		{"{type: integer}", `" 010 "`, `10`},
		{"{type: boolean}", `"True"`, `true`},
		{"{type: float}", `"1.5"`, `1.5`},
		{"{type: list}", `"[1]"`, `[1]`},
		{"{type: dict}", `"{\"a\":1}"`, `{"a":1}`},
		{"{type: address}", `"{\"host\":\"h\"}"`, `{"host":"h","port":80}`},
		{"{type: string, default: {a: 0}}", `"{\"a\":1}"`, `{"a":1}`},
		{"{type: integer, default: {get_input: other}}", `"{\"get_input\":\"other\"}"`, `7`},
		{"{default: []}", `"words"`, `"words"`},
		{"{default: []}", `"5"`, `"5"`},
		{"{type: string, default: '{}'}", `"{\"a\":1}"`, `"{\"a\":1}"`},
		{"{default: 1}", `"2"`, `"2"`},
		{"{type: string, default: true}", `"true"`, `"true"`},
		{"{type: string}", `""`, `""`},
		{"{type: integer, required: false}", `""`, `null`},
	} {
		p := planned(t, withInput(c.declaration), `{"x":`+c.given+`}`)
		assert.Equal(t, c.want, config(t, p), "%s given %s", c.declaration, c.given)
	}
}

func TestInputsLeftOut(t *testing.T) {
	for declaration, want := range map[string]string{
		"{type: string, default: false}":      `false`,
		"{default: {get_input: other}}":       `7`,
		"{required: false}":                   `null`,
		"{type: address, default: {host: h}}": `{"host":"h","port":80}`,
	} {
		assert.Equal(t, want, config(t, planned(t, withInput(declaration), "")), declaration)
	}
}

func TestInputsRefusedWithoutShowingThem(t *testing.T) {
	for _, c := range []struct{ declaration, given, want string }{
		{"{type: integer}", `"hunter2"`, `input "x" must be an integer, not text`},
		{"{type: integer}", `1.0`, `input "x" must be an integer, not a decimal number`},
		{"{type: integer}", `null`, `input "x" must be an integer, not null`},
		{"{type: integer}", `""`, `input "x" is required`},
		{"{type: integer, default: 1}", `""`, `input "x" must be an integer, not text`},
		{"{type: float}", `true`, `input "x" must be a decimal number, not a boolean`},
		{"{type: float}", `"NaN"`, `input "x" must be a decimal number, not text`},
		{"{type: boolean}", `1`, `input "x" must be a boolean, not an integer`},
		{"{type: list}", `"{}"`, `input "x" must be a list, not a map`},
		{"{type: address}", `{}`, `field "host" of input "x" is required`},
		{"{}", `{"get_input":"hunter2"}`, `in the value given for get_input x: get_input: the blueprint declares no input of that name`},
		{"{constraints: [{equal: a}]}", `"hunter2"`, `input "x" must be "a"`},
		{"{constraints: [{greater_than: 5}]}", `5`, `input "x" must be greater than 5`},
		{"{constraints: [{greater_or_equal: 5}]}", `"hunter2"`, `input "x" must be at least 5`},
		{"{constraints: [{less_than: 5}]}", `5`, `input "x" must be less than 5`},
		{"{constraints: [{less_or_equal: 5}]}", `10`, `input "x" must be at most 5`},
		{"{constraints: [{in_range: [1, 5]}]}", `0`, `input "x" must be in the range [1,5]`},
		{"{constraints: [{valid_values: [a, b]}]}", `"hunter2"`, `input "x" must be one of ["a","b"]`},
		{"{constraints: [{length: 2}]}", `[1]`, `input "x" must have a length of 2`},
		{"{constraints: [{min_length: 8}]}", `"hunter2"`, `input "x" must have a length of at least 8`},
		{"{constraints: [{max_length: 6}]}", `"hunter2"`, `input "x" must have a length of at most 6`},
		{"{constraints: [{pattern: '[0-9]'}]}", `"hunter2"`, `input "x" must match [0-9]`},
		{"{constraints: [{length: 2}]}", `{"get_secret":"s"}`, `input "x" has constraints, so it cannot be a function`},
	} {
		_, _, err := compile(t, header+withInput(c.declaration), `{"x":`+c.given+`}`)
		assert.EqualError(t, err, c.want)
	}
}

func TestEveryBadInputIsNamedAtOnce(t *testing.T) {
	_, warnings, err := compile(t, header+`
inputs: {image: , name: {default: }, count: {type: integer}, tls: {type: boolean}, extra: {default: {}}}`+anyNode,
		`{"count": "x", "tls": "x", "imaeg": 1, "extra": "{oops", "policy_id": "p", "dcae_target_type": "VM"}`)

	assert.Equal(t, []string{
		`input "count" must be an integer, not text`,
		`input "tls" must be a boolean, not text`,
		`input "image" is required`,
		`input "name" is required`,
		`input "imaeg" is not declared by the blueprint (did you mean "image"?)`,
	}, lines(problemsOf(t, err)))
	assert.Equal(t, []string{
		`input "extra" starts like JSON but is not valid JSON, so it is taken as text`,
		`input "dcae_target_type" is ignored, as the blueprint does not declare it`,
		`input "policy_id" is ignored, as the blueprint does not declare it`,
	}, lines(warnings))
}

func TestBadInputDeclarations(t *testing.T) {
	assertRefused(t, map[string]string{
		`the default of input "x" must be an integer, not text`: withInput(`{type: integer, default: "1"}`),
		`the default of input "x" must be at least 2`:           withInput("{default: 1, constraints: [{greater_or_equal: 2}]}"),
		`unknown type "String" (did you mean "string"?)`:        withInput("{type: String}"),
		`"defalut" in input "x" (did you mean "default"?)`:      withInput("{defalut: 1}"),
		`input "x" must be a map, not an integer`:               withInput("5"),
		`declares no input "nowhere"`:                           withInput("{default: {get_input: nowhere}}"),
		`(did you mean "max_length"?)`:                          withInput("{constraints: [{maxlength: 1}]}"),
		`in_range takes a list of the lowest and the highest`:   withInput("{constraints: [{in_range: 1}]}"),
		`pattern takes a regular expression in RE2 syntax`:      withInput("{constraints: [{pattern: 'a(?=b)'}]}"),
	})
}

func TestInputsFiles(t *testing.T) {
	for source, want := range map[string]map[string]any{
		"":                                     {},
		"# none\n":                             {},
		"a: on\nb: [1]":                        {"a": true, "b": []any{json.Number("1")}},
		"\ufeff{\r\n\t\"a\": 1e3}":             {"a": json.Number("1e3")},
		`{"a":` + "\u00a0" + `"\ud83d\ude00"}`: {"a": "😀"},
	} {
		got, _, err := blueprint.ParseInputs("inputs", []byte(source))
		require.NoError(t, err, source)
		assert.Equal(t, want, got.Values, source)
	}

	_, _, err := blueprint.ParseInputs("i.yaml", []byte("- a"))
	assert.EqualError(t, err, "i.yaml:1:1: an inputs file must be a map of names to values, not a list")
	_, _, err = blueprint.ParseInputs("i.json", []byte("{\n\"a\": 1,}"))
	assert.ErrorContains(t, err, "i.json:2:8: cannot read the JSON: invalid character")
	_, _, err = blueprint.ParseInputs("i.yaml", []byte("password: *hunter2"))
	require.ErrorContains(t, err, "i.yaml:1:11")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestAnInputsFileWarnsOfWhatIsNotKeptAsWritten(t *testing.T) {
	_, warnings, err := blueprint.ParseInputs("i.yaml", []byte("version: 1.10\na: 1\na: 2"))
	require.NoError(t, err)
	assert.Regexp(t, `^i.yaml:1:10: .*; i.yaml:3:1: `, warnings.Error())

	_, warnings, err = blueprint.ParseInputs("i.json", []byte(`{"ratio": 1.10}`))
	require.NoError(t, err)
	assert.Empty(t, warnings)
}
