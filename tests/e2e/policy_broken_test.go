package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/tests/harness"
)

func brokenPolicyHoldsUpNoOther(s policySite) {
	const broken, sound = "broken.Config_a", "broken.Config_b"
	app := s.seeded("broken", 1, broken, sound)
	s.engine.SetFailing(broken, true)
	s.engine.Put(broken, `{}`)
	s.engine.Put(sound, harness.Limit(2))
	s.engine.Notify(policy.Notice{ID: broken, Version: s.engine.VersionName(2)}, policy.Notice{ID: sound, Version: s.engine.VersionName(2)})
	app.Await(limits{broken: 1, sound: 2})
	s.AwaitPolicy(broken, "shows the engine's error", func(p harness.PolicyStatus) bool { return strings.Contains(p.Problem, "500") })

	s.engine.SetFailing(broken, false)
	s.AwaitPolicyState(broken, "unusable")
	s.engine.Publish(sound, harness.Limit(3))
	app.Await(limits{broken: 1, sound: 3})

	s.engine.Publish(broken, harness.Limit(4))
	app.Await(limits{broken: 4, sound: 3})
}

func padded(limit, bytes int) string {
	return fmt.Sprintf(`{"limit":%d,"padding":%q}`, limit, strings.Repeat("x", bytes))
}

func oversizedPolicyHoldsUpNoOther(s policySite) {
	const large, small = "size.Config_a", "size.Config_b"
	app := s.seeded("size", 1, large, small)
	s.engine.Publish(large, padded(2, 600<<10)) // Consul takes 512 KiB
	s.engine.Publish(small, harness.Limit(2))
	app.Await(limits{large: 1, small: 2})
	s.AwaitPolicy(large, "says why the component is behind", func(p harness.PolicyStatus) bool {
		return p.Components[0].Behind && strings.Contains(p.Components[0].Reason, "large")
	})

	s.engine.Publish(large, padded(3, 150<<10)) // an argument takes 128 KiB
	app.Await(limits{large: 3, small: 2})
	calls := app.Calls(0)
	assert.Equal(s.t, []string{"policies", `{"policies_on_stdin":true}`}, calls[len(calls)-1].Arguments)
}

func failingScriptIsShownPerReplica(s policySite) {
	const id = "failing.Config_a"
	app := s.seeded("failing", 2, id)
	app.SetRefusing(1, true)
	s.engine.Publish(id, harness.Limit(2))
	status := s.AwaitPolicy(id, "shows a second attempt", func(p harness.PolicyStatus) bool {
		return slices.ContainsFunc(p.Components[0].Replicas, func(r harness.ReplicaStatus) bool { return r.Attempts == 2 })
	})
	component := status.Components[0]
	assert.True(s.t, component.Behind)
	require.Len(s.t, component.Replicas, 2)
	assert.Equal(s.t, harness.ReplicaStatus{Name: "failing/0", Attempts: 1}, component.Replicas[0])
	assert.True(s.t, component.Replicas[1].Behind)
	assert.Contains(s.t, component.Replicas[1].Problem, "exited with 1: refused call")

	app.SetRefusing(1, false)
	s.engine.Publish(id, harness.Limit(3))
	app.Await(limits{id: 3})
	assert.Equal(s.t, [][]int{{2}, {3}}, app.Told(0), "a replica is not told again because another failed")
	s.AwaitPolicy(id, "has nobody behind", func(p harness.PolicyStatus) bool { return p.BehindCount == 0 })
}

func hangingComponentHoldsUpNoOther(s policySite) {
	const id = "shared.Config_a"
	hanging, sound := s.seeded("hanging", 1, id), s.follow("sound", 1, id)
	pid := s.pids("hanging")[0]
	require.NoError(s.t, syscall.Kill(pid, syscall.SIGSTOP)) // its script waits for it
	for limit := 2; limit <= 3; limit++ {
		s.engine.Publish(id, harness.Limit(limit))
		sound.Await(limits{id: limit})
		hanging.AwaitKeys(limits{id: limit})
	}
	s.AwaitPolicy(id, "has one component behind", func(p harness.PolicyStatus) bool { return p.BehindCount == 1 })
	require.NoError(s.t, syscall.Kill(pid, syscall.SIGCONT))
	hanging.Await(limits{id: 3})
}
