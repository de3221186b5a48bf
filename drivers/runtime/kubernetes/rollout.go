package kubernetes

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// rollout is a Deployment and the pods of its present template at one moment, without those that are being deleted.
type rollout struct {
	deployment *appsv1.Deployment
	// current is the ReplicaSet of that template, and zero until there is one.
	current appsv1.ReplicaSet
	live    []*corev1.Pod
	// failed pods were evicted or refused by their node. They stay listed beside their replacements.
	failed []*corev1.Pod
	// unissued and refusal say why the Certificate, if there is one, is not ready.
	unissued string
	refusal  problem
}

func newRollout(name string, objects []object) rollout {
	var r rollout
	for _, deployment := range present[*appsv1.Deployment](objects) {
		if deployment.Name == name {
			r.deployment = deployment
		}
	}
	for _, certificate := range present[*unstructured.Unstructured](objects) {
		r.unissued, r.refusal = issuance(certificate)
	}
	for _, set := range present[*appsv1.ReplicaSet](objects) {
		// Of several with one template, Kubernetes uses the oldest.
		older := r.current.UID == "" || set.CreationTimestamp.Before(&r.current.CreationTimestamp)
		if r.deployment != nil && older && runsTemplateOf(set, r.deployment) {
			r.current = *set
		}
	}
	for _, pod := range present[*corev1.Pod](objects) {
		switch {
		case !metav1.IsControlledBy(pod, &r.current):
		case pod.Status.Phase == corev1.PodFailed:
			r.failed = append(r.failed, pod)
		default:
			r.live = append(r.live, pod)
		}
	}
	return r
}

// present returns the objects of one type that are not being deleted.
func present[T object](objects []object) (found []T) {
	for _, o := range objects {
		if typed, ok := o.(T); ok && o.GetDeletionTimestamp() == nil {
			found = append(found, typed)
		}
	}
	return found
}

// runsTemplateOf compares templates, as Kubernetes does. Revision numbers lag when an update is taken back.
func runsTemplateOf(set *appsv1.ReplicaSet, deployment *appsv1.Deployment) bool {
	template := set.Spec.Template.DeepCopy()
	delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return metav1.IsControlledBy(set, deployment) && equality.Semantic.DeepEqual(template, &deployment.Spec.Template)
}

func (r rollout) wanted() int32 { return *r.deployment.Spec.Replicas }

// complete also asks the pods, because the Deployment's counts lag behind them.
func (r rollout) complete() bool {
	status, wanted := r.deployment.Status, r.wanted()
	return status.ObservedGeneration >= r.deployment.Generation &&
		status.Replicas == wanted && status.UpdatedReplicas == wanted && status.AvailableReplicas == wanted &&
		r.readyPods() >= wanted
}

func (r rollout) readyPods() (count int32) {
	for _, pod := range r.live {
		if isReady(pod) {
			count++
		}
	}
	return count
}

// waiting names the step that the slowest pod is at.
func (r rollout) waiting() string {
	for _, pod := range r.live {
		for _, container := range pod.Status.InitContainerStatuses {
			if container.State.Running != nil {
				return "waiting for init container " + container.Name + " to finish"
			}
		}
	}
	switch {
	case r.unissued != "":
		return r.unissued
	case len(r.live) < int(r.wanted()) || r.deployment.Status.ObservedGeneration < r.deployment.Generation:
		return "waiting for Kubernetes to create the pods"
	case slices.ContainsFunc(r.live, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending }):
		return "waiting for a node to pull the image and start the container"
	case r.current.Status.AvailableReplicas >= r.wanted():
		return "waiting for Kubernetes to stop the pods that are no longer needed"
	case r.deployment.Spec.MinReadySeconds > 0:
		return "waiting to see that the container stays up"
	}
	return "waiting for the first passing health check"
}

func isReady(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}
