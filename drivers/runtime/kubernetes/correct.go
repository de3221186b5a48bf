package kubernetes

import (
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// correctMeta keeps the labels and annotations that others have added.
func correctMeta(have, want object) {
	have.SetLabels(overlay(have.GetLabels(), want.GetLabels()))
	have.SetAnnotations(overlay(have.GetAnnotations(), want.GetAnnotations()))
}

func overlay(have, want map[string]string) map[string]string {
	others := maps.Clone(have)
	maps.DeleteFunc(others, func(key, value string) bool {
		return strings.HasPrefix(key, ownPrefix) || key == managedByLabel && value == manager ||
			key == defaultContainerAnnotation || key == msbServiceAnnotation
	})
	return labels.Merge(others, want)
}

// correctDeployment gives the same template for the same component every time. That is how
// Kubernetes knows an earlier ReplicaSet again, and keeps its pods when an update is taken back.
func correctDeployment(have, want *appsv1.Deployment) {
	spec := &have.Spec
	spec.Replicas, spec.MinReadySeconds, spec.Paused = want.Spec.Replicas, want.Spec.MinReadySeconds, false
	spec.Template.Spec = want.Spec.Template.Spec
	correctMeta(&spec.Template, &want.Spec.Template)
	// A selector cannot change, and the template must match it.
	maps.Copy(spec.Template.Labels, spec.Selector.MatchLabels)
}

// correctService leaves the cluster IP as it is.
func correctService(have, want *corev1.Service) {
	have.Spec.Type, have.Spec.Selector, have.Spec.Ports = want.Spec.Type, want.Spec.Selector, want.Spec.Ports
	have.Spec.ExternalName = ""
}

func correctConfigMap(have, want *corev1.ConfigMap) {
	have.Data, have.BinaryData = want.Data, want.BinaryData
}

// correctSecret passes over a Secret that is wanted empty, which is cert-manager's to fill.
func correctSecret(have, want *corev1.Secret) {
	if len(want.Data) > 0 {
		have.Data = want.Data
	}
}

// correctPassword keeps any password, since the stores are locked with it.
func correctPassword(have, want *corev1.Secret) {
	if len(have.Data[passwordKey]) == 0 {
		correctSecret(have, want)
	}
}

func correctCertificate(have, want *unstructured.Unstructured) {
	have.Object["spec"] = want.Object["spec"]
}
