package cluster_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestPolicyScriptRunsInEveryPod(t *testing.T) {
	t.Parallel()
	s := &site{t: t, cluster: testbed.Kubernetes(t), consul: consultest.Start(t), engine: policytest.Legacy(t, "")}
	s.namespace = s.cluster.Namespace(t)
	s.cluster.LoadImage(t, probeImage, "./tests/testbed/probeapp")
	s.Server = harness.Serve(t, programs.Path(t, "./cmd/loopwright"), harness.Options{
		CBSHost: s.cluster.NodeIP.String(),
		Config: fmt.Sprintf("kubernetes: {kubeconfig: %q, namespace: %s}\nconsul: {address: %q}\npolicy: {engine: {api: legacy, url: %q}, removal_grace: 1s}",
			s.cluster.Kubeconfig, s.namespace, s.consul, s.engine.URL),
	})
	const first, second = "loop.Config_MS_a", "loop.Config_MS_b"
	s.engine.Put(first, harness.Limit(1))
	s.engine.Put(second, harness.Limit(1))
	s.Succeeds(s.Install("loop", s.RegisterType(harness.FollowerBlueprint),
		harness.Inputs{"name": "app", "image": probeImage, "replicas": 2, "policy_id": first, "other_id": second}))

	// restarts maps the address of each pod to how often its container has restarted.
	restarts := func() map[string]int32 {
		pods, err := s.cluster.Core.Pods(s.namespace).List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		counts := map[string]int32{}
		for _, pod := range pods.Items {
			counts[pod.Status.PodIP+":8080"] = pod.Status.ContainerStatuses[0].RestartCount
		}
		return counts
	}
	before := restarts()
	s.engine.AwaitListeners(t, 1)
	app := harness.Follower{T: t, Name: "app", Consul: s.consul, Replicas: slices.Sorted(maps.Keys(before))}
	app.CheckScripts(s.Server, first, second, s.engine.Publish, s.engine.Withdraw)
	assert.Equal(t, before, restarts())

	s.Succeeds(s.Uninstall("loop"))
	s.requireEmpty()
}
