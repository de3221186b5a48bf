package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// These states are too brief, or too rare, to bring about in a real cluster.

func finishedRollout() rollout {
	ready := corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	return rollout{
		deployment: &appsv1.Deployment{
			Spec:   appsv1.DeploymentSpec{Replicas: new(int32(1))},
			Status: appsv1.DeploymentStatus{Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1},
		},
		live: []*corev1.Pod{{Status: ready}},
	}
}

func TestStaleCountsAreNotCompletion(t *testing.T) {
	require.True(t, finishedRollout().complete())
	for name, spoil := range map[string]func(rollout){
		"an unobserved change":  func(r rollout) { r.deployment.Generation++ },
		"an old pod remains":    func(r rollout) { r.deployment.Status.Replicas++ },
		"only an old pod is up": func(r rollout) { r.deployment.Status.UpdatedReplicas-- },
		"the pod has just died": func(r rollout) { r.live[0].Status.Conditions = nil },
	} {
		r := finishedRollout()
		spoil(r)
		assert.False(t, r.complete(), name)
	}
}

func TestOnlyRepeatedEvictionIsAProblem(t *testing.T) {
	evicted := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Message: "low on\ndisk"}}
	r := finishedRollout()
	r.failed = append(r.failed, evicted)
	assert.Empty(t, r.problems())
	r.failed = append(r.failed, evicted)
	assert.Equal(t, []problem{{"failed", "pods keep failing on their node (Evicted): low on disk"}}, r.problems())
}
