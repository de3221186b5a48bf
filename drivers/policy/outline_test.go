package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/policy"
)

func TestOutlineKeepsOnlyWhatFiltersLookAt(t *testing.T) {
	for body, want := range map[string]string{
		`{"policyName":"a.1.xml","type":"JSON","matchingConditions":{"x":1},"config":{"large":[1],"priority":3}}`: `{"policyName":"a.1.xml","matchingConditions":{"x":1},"config":{"priority":3}}`,
		`{"config":{"large":[1]}}`: `{}`,
		`{"config":"text"}`:        `{}`,
		`[1]`:                      `{}`,
		`not JSON`:                 `{}`,
	} {
		outline := policy.Policy{ID: "a", Body: []byte(body)}.Outline()
		assert.Equal(t, "a", outline.ID)
		assert.JSONEq(t, want, string(outline.Body), body)
	}
}

func TestOutlinesAreSelectedAsTheirPoliciesAre(t *testing.T) {
	policies := []policy.Policy{
		sample("cpu", `{"ONAPName": "DCAE", "site": "east, west"}`, `{"priority": "7"}`),
		sample("disk", `{"ONAPName": "DCAE", "ConfigName": "disk"}`, `{"priority": 2, "limit": 9}`),
		sample("mem", `{"Priority": "1"}`, `{"priority": 9}`),
		sample("bare", `null`, `"text"`),
	}
	var outlines []policy.Policy
	for _, p := range policies {
		outlines = append(outlines, p.Outline())
	}
	for want, filter := range map[string]policy.Filter{
		"bare cpu disk mem": {},
		"bare":              {PolicyName: `bare\.7\.xml`},
		"cpu":               {ConfigAttributes: map[string]string{"site": "west"}},
		"disk":              {ONAPName: "DCAE", Unique: true},
		"mem":               {Unique: true},
	} {
		assert.Equal(t, want, selected(t, filter, policies...))
		assert.Equal(t, want, selected(t, filter, outlines...))
	}
}
