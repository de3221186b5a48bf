package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/fault"
)

func sample(id, conditions, config string) policy.Policy {
	return policy.Policy{ID: id, Body: fmt.Appendf(nil, `{"policyName": "%s.7.xml", "matchingConditions": %s, "config": %s}`, id, conditions, config)}
}

func selected(t *testing.T, filter policy.Filter, policies ...policy.Policy) string {
	t.Helper()
	found, err := filter.Select(policies)
	require.NoError(t, err)
	var ids []string
	for _, p := range found {
		ids = append(ids, p.ID)
	}
	return strings.Join(ids, " ")
}

func TestFilterRule(t *testing.T) {
	policies := []policy.Policy{
		sample("mem", `{"ONAPName": "DCAE", "ConfigName": "memory", "site": "east, west", "guard": "false"}`, `{}`),
		sample("cpu_1", `{"ONAPName": "DCAE2", "ConfigName": "a+b"}`, `{}`),
		sample("cpu", `{"ONAPName": "DCAE", "ConfigName": "cpu", "site": "east", "rack": 4}`, `{}`),
		sample("bare", `null`, `"text"`),
	}
	attributes := func(key, value string) policy.Filter {
		return policy.Filter{ConfigAttributes: map[string]string{key: value}}
	}
	for _, test := range []struct {
		filter policy.Filter
		want   string
	}{
		{policy.Filter{}, "bare cpu cpu_1 mem"},
		{policy.Filter{PolicyName: "cpu"}, "cpu"},
		{policy.Filter{PolicyName: "pu"}, ""},
		{policy.Filter{PolicyName: "CPU"}, ""},
		{policy.Filter{PolicyName: "cpu|cpu_1"}, "cpu cpu_1"},
		{policy.Filter{PolicyName: "c.*?"}, "cpu cpu_1"},
		{policy.Filter{PolicyName: `mem\.\d+\.xml`}, "mem"},
		{policy.Filter{ONAPName: "DCAE"}, "bare cpu mem"},
		{policy.Filter{ONAPName: "DCAE.*", ConfigName: "m.*"}, "mem"},
		{policy.Filter{ConfigName: "a+b"}, "cpu_1"},
		{attributes("site", "east"), "cpu mem"},
		{attributes("site", "west"), "mem"},
		{attributes("site", ".*"), "cpu mem"},
		{attributes("rack", "4"), "cpu"},
		{attributes("guard", "true"), "bare cpu cpu_1"},
	} {
		assert.Equal(t, test.want, selected(t, test.filter, policies...), "%+v", test.filter)
	}
}

func TestUniqueFilter(t *testing.T) {
	unique := policy.Filter{Unique: true}
	plain := sample("plain", `{"a": "1"}`, `{}`)
	specific := sample("specific", `{"a": "1", "b": "2"}`, `{}`)
	ninth := sample("ninth", `{}`, `{"priority": 9}`)
	tenth := sample("tenth", `{"Priority": "10"}`, `{}`)

	assert.Empty(t, selected(t, unique))
	assert.Equal(t, "specific", selected(t, unique, plain, specific))
	assert.Equal(t, "tenth", selected(t, unique, specific, tenth))
	assert.Equal(t, "ninth", selected(t, unique, plain, tenth, ninth))

	_, err := unique.Select([]policy.Policy{sample("twin", `{"c": "1"}`, `{}`), plain})
	assert.ErrorContains(t, err, `"plain" and "twin"`)
	assert.True(t, fault.IsPermanent(err))
}

func TestValidateNamesEveryProblemInOneLine(t *testing.T) {
	assert.NoError(t, policy.Filter{PolicyName: "DCAE.Config_.*"}.Validate())

	err := policy.Filter{
		PolicyName: "a)(\nb", ONAPName: "(?=x)", ConfigName: strings.Repeat("x", 4097), ConfigAttributes: map[string]string{"site": "*"},
	}.Validate()
	for _, field := range []string{"policyName", "onapName", "configName", "configAttributes.site"} {
		require.ErrorContains(t, err, field)
	}
	assert.NotContains(t, err.Error(), "\n")
}
