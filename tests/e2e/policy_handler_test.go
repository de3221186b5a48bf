package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

// With notifications off, each change below has only one way to arrive.
func TestPolicyChangesWithoutNotifications(t *testing.T) {
	t.Parallel()
	const id = "loop.Config_a"
	engine := policytest.Legacy(t, "")
	keys := fmt.Sprintf("engine: {api: legacy, url: %q}, notifications: {disabled: true}, removal_grace: 0s", engine.URL)
	s := newPolicySite(t, engine, keys+", catch_up_interval: 10000h")
	app := s.seeded("app", 1, id)

	s.AwaitIdle()
	engine.Put(id, harness.Limit(2))
	s.call(http.MethodPut, "/policy", handlerUpdate(id, 2))
	app.Await(limits{id: 2})

	s.AwaitIdle()
	s.Kill()
	engine.Put(id, harness.Limit(3))
	s.Start()
	app.Await(limits{id: 3})

	engine.Delete(id)
	s.call(http.MethodPut, "/policy", handlerRemoval(id))
	app.Await(limits{})
	assert.Zero(t, engine.Listeners())

	s.Stop()
	s.Configure(withImages(t, s.config(keys+", catch_up_interval: 1s")))
	s.Start()
	// The first could be the work of the catch-up at the start.
	for limit := 4; limit <= 5; limit++ {
		s.AwaitIdle()
		engine.Put(id, harness.Limit(limit))
		app.Await(limits{id: limit})
	}
	assert.Equal(t, [][]int{{2}, {3}, {}, {4}, {5}}, app.Told(0))
}

// handlerUpdate is a policy handler's message about version n, whose limit is n too.
func handlerUpdate(id string, n int) string {
	return fmt.Sprintf(`{"catch_up": false, "removed_policies": {}, "policy_filter_matches": {}, "latest_policies": {%[1]q:
		{"policy_id": %[1]q, "policy_body": {"policyName": "%[1]s.%[2]d.xml", "policyVersion": "%[2]d", "config": %[3]s}}}}`, id, n, harness.Limit(n))
}

func handlerRemoval(id string) string {
	return fmt.Sprintf(`{"catch_up": false, "latest_policies": {}, "removed_policies": {%q: true}, "policy_filter_matches": {}}`, id)
}
