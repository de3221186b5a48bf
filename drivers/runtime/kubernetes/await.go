package kubernetes

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// Await watches the Deployment and its pods. The address is the ClusterIP Service's.
func (r *Runtime) Await(ctx context.Context, c runtime.Component, report func(runtime.Status)) ([]string, error) {
	kinds, name := r.kindsOf(c.Owner), namesOf(c).deployment
	var (
		now      rollout
		reported runtime.Status
		shown    problem
	)
	watched := []kind{kinds.deployments, kinds.pods}
	if r.usesCertManager(c) {
		watched = append(watched, kinds.certificates)
	}
	err := follow(ctx, watched, func(objects []object) bool {
		now = newRollout(name, objects)
		if now.deployment == nil || now.complete() {
			return true
		}
		shown = shown.among(now.problems())
		status := runtime.Status{Ready: int(now.deployment.Status.AvailableReplicas), Problem: shown.text}
		if status.Problem == "" {
			status.Waiting = now.waiting()
		}
		if status != reported {
			reported = status
			report(status)
		}
		return false
	})
	switch {
	case err != nil:
		return nil, err
	case now.deployment == nil:
		return nil, fmt.Errorf("the Deployment %s was deleted before it became ready", name)
	case len(c.Ports) == 0:
		return nil, nil
	}
	return address(ctx, kinds.services, c)
}

func address(ctx context.Context, services kind, c runtime.Component) ([]string, error) {
	objects, _, err := services.list(ctx)
	if err != nil {
		return nil, err
	}
	name := namesOf(c).service
	for _, o := range objects {
		if service, ok := o.(*corev1.Service); ok && service.Name == name {
			return []string{net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(c.Ports[0].Container))}, nil
		}
	}
	return nil, fmt.Errorf("the Service %s was deleted before the component became ready", name)
}

// rollout is a Deployment and its pods at one moment, without those that are being deleted.
type rollout struct {
	deployment *appsv1.Deployment
	live       []*corev1.Pod
	// failed pods were evicted or refused by their node. They stay listed beside their replacements.
	failed []*corev1.Pod
	// unissued and refusal say why the Certificate, if there is one, is not ready.
	unissued string
	refusal  problem
}

func newRollout(name string, objects []object) rollout {
	var r rollout
	for _, o := range objects {
		if o.GetDeletionTimestamp() != nil {
			continue
		}
		switch o := o.(type) {
		case *appsv1.Deployment:
			if o.Name == name {
				r.deployment = o
			}
		case *unstructured.Unstructured:
			r.unissued, r.refusal = issuance(o)
		case *corev1.Pod:
			if o.Status.Phase == corev1.PodFailed {
				r.failed = append(r.failed, o)
			} else {
				r.live = append(r.live, o)
			}
		}
	}
	return r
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
