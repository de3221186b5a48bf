package blueprint

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

func jsonValue(t *testing.T, written string) *document.Value {
	t.Helper()
	v, err := document.ReadJSON([]byte(written))
	require.NoError(t, err, written)
	return v
}

func TestTOSCAConstraintsCompareByValue(t *testing.T) {
	for _, c := range []struct{ typeName, operator, argument, admitted, refused string }{
		{"scalar-unit.size", "equal", `"1 GB"`, `["1000 MB", "1gb", "1e6 kB", "1\u00a0GB"]`, `["1 GiB", "1", 1000000000, null]`},
		{"scalar-unit.size", "in_range", `["512 MiB", "UNBOUNDED"]`, `["0.5 GiB", "9 TB"]`, `["512 MB", "1 h"]`},
		{"scalar-unit.time", "valid_values", `["0.1 s", "1 d"]`, `["100 ms", "24 H", "1440 m"]`, `["1 ms"]`},
		{"scalar-unit.frequency", "greater_than", `"900 MHz"`, `["2.4 GHz"]`, `["0.9 GHz", "1000 kHz"]`},
		{"scalar-unit.bitrate", "equal", `"8 Mbps"`, `["1 MBps", "8000 kbps"]`, `["8 MBps", "8 Mibps", "8 MBPS"]`},
		{"version", "greater_than", `1.9`, `["1.10", "1.9.1", 2, "1.10.0.beta"]`, `["1.9.0", "1.9.0.rc-1", 1.8]`},
		{"version", "greater_or_equal", `"1.0.0.beta-2"`, `["1.0.0.beta-10", "1.0"]`, `["1.0.0.beta", "1.0.0.rc-3"]`},
		{"timestamp", "equal", `"2024-03-01"`, `["2024-02-29T19:00:00-05:00", "2024-3-1 1:00:00.0 +1"]`, `["2024-03-01T00:00:00+01:00"]`},
		{"range", "in_range", `[1, 10]`, `[[1, 10], [3, 3]]`, `[[0, 5], [5, 11], [1, "UNBOUNDED"]]`},
		{"range", "in_range", `[1, "UNBOUNDED"]`, `[[1, "UNBOUNDED"], [2, 900]]`, `[[0, 1]]`},
		{"range", "equal", `[1, 2]`, `[[1, 2]]`, `[[1, 3]]`},
		{"integer", "in_range", `["1", 10]`, `[1, 9, 10]`, `[0, 11, [2, 3]]`},
		{"integer", "equal", `9007199254740993`, `[9007199254740993]`, `[9007199254740992]`},
		{"string", "valid_values", `[4, "1 GB"]`, `["4", "1 GB"]`, `["4.0", "1000 MB"]`},
		{"string", "pattern", `"a|ab+?"`, `["a", "abb"]`, `["abc", "ca", "a\n", null]`},
		{"string", "min_length", `2`, `["0123456789", "üü"]`, `["ü"]`},
		{"boolean", "equal", `true`, `[true]`, `[false, 1]`},
		{"list", "equal", `[1, [2]]`, `[[1.0, [2]]]`, `[[[2], 1], [1], {}]`},
		{"list", "valid_values", `[[1], []]`, `[[1], []]`, `[[1, 1]]`},
		{"list", "valid_values", `["a", "b"]`, `[["b", "a"], []]`, `[["a", "c"]]`},
		{"map", "valid_values", `[{"a": 1, "b": null}]`, `[{"b": null, "a": 1}]`, `[{"a": 1}, {"a": 1, "c": null}]`},
		{"", "greater_than", `"1.9"`, `["1.10", "2", 1.95]`, `["1.9.0", 1.10, "unknown"]`},
		{"", "less_than", `0.8`, `["0.75", 0]`, `["0.80", "", null, true]`},
		{"", "greater_or_equal", `"2 GB"`, `["10 GB"]`, `["300 MB", "3 GHz", "unknown", 3]`},
		{"", "equal", `7`, `["7", 7.0]`, `["007", [7]]`},
		{"", "equal", `true`, `[true, "true"]`, `["yes"]`},
		{"", "less_than", `"m"`, `["east"]`, `["west", 1]`},
	} {
		rule, err := newTOSCAConstraint(c.typeName, c.operator, jsonValue(t, c.argument))
		require.NoError(t, err, c)
		for want, values := range map[bool]string{true: c.admitted, false: c.refused} {
			for _, v := range jsonValue(t, values).Items {
				assert.Equal(t, want, rule.holds(v), "%s %v must %s", c.typeName, v.Plain(), rule.demand)
				if c.typeName == "" {
					_, holds := Satisfies(v.Plain(), c.operator, jsonValue(t, c.argument).Plain())
					assert.Equal(t, want, holds, "%v must %s", v.Plain(), rule.demand)
				}
			}
		}
	}
}

func TestTOSCAConstraintsThatMakeNoSense(t *testing.T) {
	for want, c := range map[string][3]string{
		"is not supported":             {"string", "schema", `"{}"`},
		"is unknown":                   {"string", "matches", `"a"`},
		"must be a size such as":       {"scalar-unit.size", "less_than", `10`},
		"must be a time such as":       {"scalar-unit.time", "in_range", `["1 s", "1 week"]`},
		"must be a version":            {"version", "valid_values", `["1.0", "latest"]`},
		"must be a number":             {"string", "max_length", `"long"`},
		"takes the lowest value first": {"integer", "in_range", `[5, 1]`},
		"the lowest and the highest":   {"integer", "in_range", `[5]`},
		"takes a single value":         {"list", "less_than", `[5]`},
		"RE2":                          {"string", "pattern", `"a)|(b"`},
	} {
		_, err := newTOSCAConstraint(c[0], c[1], jsonValue(t, c[2]))
		assert.ErrorContains(t, err, want)
	}
}

func TestWellFormedTOSCAScalars(t *testing.T) {
	for typeName, c := range map[string]struct{ good, bad string }{
		"version":          {`[1, 1.2, "18.0.3.beta-1"]`, `["v1", "1.x", "1.2.3-4", -1, [1]]`},
		"timestamp":        {`["2024-02-29", "2001-12-14t21:59:43.10Z"]`, `["2023-02-29", "01/02/2024", "2024-01-01T25:00:00", 2024]`},
		"range":            {`[[0, 0], [-1, "UNBOUNDED"]]`, `[[2, 1], [1], [1.5, 2], ["UNBOUNDED", 1], "1-2"]`},
		"scalar-unit.size": {`["0 B", ".5  TiB", "1. kb"]`, `[10, "GB", "-1 GB", "1,5 GB", "1 s", "1e999999999 B", "` + strings.Repeat("9", 500) + ` B"]`},
		"string":           {`["anything"]`, `[]`},
	} {
		for want, values := range map[bool]string{true: c.good, false: c.bad} {
			for _, v := range jsonValue(t, values).Items {
				demand, ok := wellFormed(typeName, v)
				assert.Equal(t, want, ok, "%v must %s", v.Plain(), demand)
			}
		}
	}
}

func TestSatisfiesWordsItsDemand(t *testing.T) {
	demand, holds := Satisfies(3, "in_range", []float64{1, 4.5})
	assert.True(t, holds)
	assert.Equal(t, "be in the range [1,4.5]", demand)

	demand, holds = Satisfies("a", "valid_values", "a")
	assert.False(t, holds)
	assert.Equal(t, "meet the constraint valid_values, which takes a list of values", demand)
}

func TestComparingByValueIsPaidFor(t *testing.T) {
	many := jsonValue(t, "["+strings.Repeat("1,", 99)+"1]")
	rule, err := newTOSCAConstraint("list", "valid_values", many)
	require.NoError(t, err)
	assert.Greater(t, rule.cost(many), 100*100*comparisonBytes)
}
