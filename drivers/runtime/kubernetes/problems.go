package kubernetes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/loopwright/loopwright/internal/text"
)

const maxProblemLength = 600

// problem is why a replica cannot start. Kubernetes rewords one cause at every
// try, with new pod names, delays and port numbers; cause stays the same.
type problem struct {
	cause, text string
}

func problemf(cause, format string, args ...any) problem {
	return problem{cause, text.OneLine(fmt.Sprintf(format, args...), maxProblemLength)}
}

// among keeps p, as first worded, for as long as its cause is among the current ones.
func (p problem) among(current []problem) problem {
	if slices.ContainsFunc(current, func(other problem) bool { return other.cause == p.cause }) {
		return p
	}
	return cmp.Or(current...)
}

func (r rollout) problems() []problem {
	var found []problem
	if r.refusal.cause != "" {
		found = append(found, r.refusal)
	}
	for _, condition := range r.current.Status.Conditions {
		if condition.Type == appsv1.ReplicaSetReplicaFailure && condition.Status == corev1.ConditionTrue {
			found = append(found, problemf("refused", "Kubernetes refuses to create a pod: %s", condition.Message))
		}
	}
	// Without a probe a crashing container is ready during each try, so only staying up clears it.
	readyIsProof := r.deployment.Spec.MinReadySeconds == 0 || r.current.Status.AvailableReplicas >= r.readyPods()
	for _, pod := range r.live {
		if !isReady(pod) || !readyIsProof {
			found = append(found, podProblems(pod)...)
		}
	}
	// One eviction is bad luck; it is a problem once the replacements fail too.
	if len(r.failed) > int(r.wanted()) {
		status := r.failed[0].Status
		found = append(found, problemf("failed", "pods keep failing on their node (%s): %s", status.Reason, status.Message))
	}
	return found
}

func podProblems(pod *corev1.Pod) []problem {
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		// What follows the first sentence is about preemption, and hides the reason.
		reason, _, _ := strings.Cut(scheduled.Message, ". ")
		return []problem{problemf("unschedulable", "the pod cannot be scheduled: %s", reason)}
	}
	var found []problem
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		finishedInit := container.Ready && container.State.Terminated != nil
		if p := containerProblem(pod, container); p.cause != "" && !finishedInit {
			p.cause += " in " + container.Name
			found = append(found, p)
		}
	}
	return found
}

func containerProblem(pod *corev1.Pod, container corev1.ContainerStatus) problem {
	waiting := cmp.Or(container.State.Waiting, &corev1.ContainerStateWaiting{})
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull",
		"ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return problemf("image", "cannot pull image %s (%s): %s", container.Image, waiting.Reason, waiting.Message)
	}
	if exit := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated); exit != nil {
		return exitProblem(pod, container.Name, exit)
	}
	switch waiting.Reason {
	case "", "ContainerCreating", "PodInitializing":
		return problem{}
	}
	return problemf("start", "%s cannot start (%s): %s", role(pod, container.Name), waiting.Reason, waiting.Message)
}

// exitProblem leaves out the program's own last words, which may hold secrets.
func exitProblem(pod *corev1.Pod, container string, exit *corev1.ContainerStateTerminated) problem {
	switch exit.Reason {
	case "OOMKilled":
		return problemf("memory", "%s ran out of memory (OOMKilled, exit code %d); raise its memory limit", role(pod, container), exit.ExitCode)
	case "StartError", "ContainerCannotRun":
		return problemf("start", "%s cannot start (%s): %s", role(pod, container), exit.Reason, exit.Message)
	}
	return problemf(fmt.Sprint("exit ", exit.ExitCode),
		"%s exited with code %d; see kubectl logs -n %s %s -c %s", role(pod, container), exit.ExitCode, pod.Namespace, pod.Name, container)
}

// role tells the component's own container from those that were added to it.
func role(pod *corev1.Pod, container string) string {
	named := func(c corev1.Container) bool { return c.Name == container }
	switch {
	case slices.ContainsFunc(pod.Spec.InitContainers, named):
		return "init container " + container
	case slices.IndexFunc(pod.Spec.Containers, named) > 0:
		return "sidecar " + container
	}
	return "the container"
}
