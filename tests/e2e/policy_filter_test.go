package e2e_test

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

// filtered installs a component whose first policy node is a filter.
func (s policySite) filtered(name, filter string) harness.Follower {
	s.t.Helper()
	typeID := s.RegisterType(strings.Replace(harness.FollowerBlueprint,
		"{type: dcae.nodes.policy, properties: {policy_id: {get_input: policy_id}}}",
		"{type: dcae.nodes.policies, properties: {policy_filter: "+filter+"}}", 1))
	return s.installed(name, s.beginInstall(typeID, name, nil))
}

func filterFollowsItsMatches(s policySite) {
	const a, b, c, stranger = "some.Config_a", "some.Config_b", "some.Config_c", "some.Other_d"
	s.engine.Put(a, harness.Limit(1))
	app := s.filtered("some", `{policyName: "some.Config_.*", onapName: DCAE}`)
	require.Equal(s.t, limits{a: 1}, app.Limits())

	s.engine.Publish(stranger, harness.Limit(99))
	s.engine.Publish(b, harness.Limit(2))
	app.Await(limits{a: 1, b: 2})
	s.engine.Publish(a, harness.Limit(3))
	app.Await(limits{a: 3, b: 2})

	s.engine.SetConditions(a, map[string]string{"ONAPName": "SDNC"})
	s.engine.Publish(a, harness.Limit(4))
	app.Await(limits{b: 2})

	s.engine.Put(c, harness.Limit(5))
	s.call(http.MethodPost, "/catch_up", "")
	app.Await(limits{b: 2, c: 5})
	s.engine.Withdraw(b)
	app.Await(limits{c: 5})
	assert.Equal(s.t, [][]int{{1, 2}, {3, 2}, {2}, {2, 5}, {5}}, app.Told(0))
}

func uniqueFilterFollowsTheBest(s policySite) {
	const a, b, c = "best.Config_a", "best.Config_b", "best.Config_c"
	ranked := func(n int) string { return fmt.Sprintf(`{"limit":%d,"priority":"%d"}`, n, n) }
	s.engine.Put(a, ranked(5))
	s.engine.Put(b, ranked(7))
	app := s.filtered("best", `{policyName: "best.Config_.*", unique: true}`)
	require.Equal(s.t, limits{a: 5}, app.Limits())

	s.engine.Publish(c, ranked(3))
	app.Await(limits{c: 3})
	s.engine.Publish(c, ranked(9))
	app.Await(limits{a: 5})
	s.engine.Withdraw(a)
	app.Await(limits{b: 7})
	assert.Equal(s.t, [][]int{{3}, {5}, {7}}, app.Told(0))
}
