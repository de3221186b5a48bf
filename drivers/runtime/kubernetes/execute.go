package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/util/exec"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/internal/output"
)

// Replicas names the owner's pods that are running and not being deleted.
func (r *Runtime) Replicas(ctx context.Context, owner runtime.Owner) ([]string, error) {
	pods, err := r.runningPods(ctx, owner, "")
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	slices.Sort(names)
	return names, err
}

// Execute cannot end a command once it runs, since Kubernetes has no call for that.
func (r *Runtime) Execute(ctx context.Context, owner runtime.Owner, replica string, command runtime.Command) (runtime.Exit, error) {
	pod, err := r.runningPod(ctx, owner, replica)
	if err != nil {
		return runtime.Exit{}, err
	}
	var written output.Tail
	err = r.stream(ctx, pod, r.draining(ctx, pod, command), &written)
	switch {
	case err == nil:
		return runtime.Exit{Output: written.String()}, nil
	case ctx.Err() != nil:
		return runtime.Exit{}, ctx.Err()
	case r.stopped(ctx, owner, replica):
		return runtime.Exit{}, runtime.ErrReplicaGone
	}
	if exit, ran := errors.AsType[exec.CodeExitError](err); ran {
		return runtime.Exit{Code: exit.Code, Output: written.String()}, nil
	}
	return runtime.Exit{}, execError(replica, err)
}

// ownContainer goes by name, because an injected sidecar may come first. Cloudify names it as it does the app.
func ownContainer(pod corev1.Pod) string {
	return cmp.Or(pod.Annotations[defaultContainerAnnotation], containerNamed(pod.Spec, pod.Labels[appLabel]).Name)
}

// stopped reports whether the pod is known to be gone, or its own container to be between two runs.
func (r *Runtime) stopped(ctx context.Context, owner runtime.Owner, name string) bool {
	pod, err := r.runningPod(ctx, owner, name)
	if err != nil {
		return errors.Is(err, runtime.ErrReplicaGone)
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.Name == ownContainer(pod) && status.State.Running == nil
	})
}

func (r *Runtime) runningPod(ctx context.Context, owner runtime.Owner, name string) (corev1.Pod, error) {
	pods, err := r.runningPods(ctx, owner, fields.OneTermEqualSelector(metav1.ObjectNameField, name).String())
	if len(pods) == 0 {
		return corev1.Pod{}, cmp.Or(err, runtime.ErrReplicaGone)
	}
	return pods[0], nil
}

func (r *Runtime) runningPods(ctx context.Context, owner runtime.Owner, fieldSelector string) ([]corev1.Pod, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	adopted, err := r.adoptionOf(ctx, owner)
	if err != nil {
		return nil, err
	}
	list, err := r.core.Pods(r.namespace).List(ctx, metav1.ListOptions{LabelSelector: podLabels(owner, adopted).String(), FieldSelector: fieldSelector})
	if err != nil {
		return nil, explain("list pods", err)
	}
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	}), nil
}
