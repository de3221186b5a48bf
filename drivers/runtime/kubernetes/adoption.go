package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

const adoptionKey = "adoption.json"

var errDamaged = errors.New("is damaged")

// adoption records that objects which Loopwright did not make stand for a component. It is what
// edits are measured against and repaired from. It holds variables, so it is kept in a Secret.
type adoption struct {
	Component runtime.Component `json:"component"`
	Found     objects           `json:"found"`
}

func adoptionName(owner runtime.Owner) string { return objectName("adoption-", owner.ID, "") }

func (s site) adoptionSecret(a adoption) (*corev1.Secret, error) {
	encoded, err := json.Marshal(a)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name: adoptionName(a.Component.Owner), Namespace: s.namespace,
			Labels: labels.Merge(a.Found.Deployment.Labels, labels.Set{adoptionLabel: "true"}),
		},
		Data: map[string][]byte{adoptionKey: encoded},
	}, err
}

// adoptionOf returns nil for a component that Loopwright installed itself.
func (r *Runtime) adoptionOf(ctx context.Context, owner runtime.Owner) (adopted *adoption, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	secret, err := r.core.Secrets(r.namespace).Get(ctx, adoptionName(owner), metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err), err == nil && otherHolder(secret, ownerLabels(owner)) != "":
		return adopted, nil
	case err != nil:
		return nil, explain("read Secret "+adoptionName(owner), err)
	}
	adopted = &adoption{}
	if json.Unmarshal(secret.Data[adoptionKey], adopted) != nil || !adopted.whole() {
		return nil, fault.Permanentf("%s %w; delete it, and the next heal replaces the adopted pods with Loopwright's own", fullName(secret), errDamaged)
	}
	return adopted, nil
}

func (a *adoption) whole() bool {
	d := a.Found.Deployment
	return d != nil && d.Spec.Replicas != nil && d.Spec.Selector != nil && len(a.selector()) > 0
}

// selector matches the component's pods, both those that were found and those that replace them.
func (a *adoption) selector() labels.Set { return a.Found.Deployment.Spec.Selector.MatchLabels }

// podLabels select the owner's ReplicaSets and pods.
func podLabels(owner runtime.Owner, adopted *adoption) labels.Set {
	if adopted != nil {
		return adopted.selector()
	}
	return ownerLabels(owner)
}

// adoptedObjects are what was found, as far as c still asks for what it did at adoption, and
// otherwise ours. Pods, their number and Services are judged apart, so each changes only if it must.
func (s site) adoptedObjects(c runtime.Component, a *adoption) (want objects, foundPods bool) {
	then, want := s.objects(a.Component), s.objects(c)
	sameServices := equality.Semantic.DeepEqual(then.Services, want.Services)
	foundPods = equality.Semantic.DeepEqual(then.Deployment.Spec.Template, want.Deployment.Spec.Template) &&
		equality.Semantic.DeepEqual(then.Certificate, want.Certificate)

	a.fit(want, c.Owner)
	a.keepPassword(want, namesOf(c).storePassword)
	services := want.Services
	if sameServices {
		services = a.Found.Services
	}
	if foundPods {
		want = a.Found
		want.Deployment = want.Deployment.DeepCopy()
	}
	want.Services, want.Deployment.Spec.Replicas = services, new(int32(c.Replicas))
	if c.Replicas == a.Component.Replicas {
		want.Deployment.Spec.Replicas = a.Found.Deployment.Spec.Replicas
	}
	return want, foundPods
}

// fit gives our objects the names, labels and selector of those that were found, none of which can change in place.
func (a *adoption) fit(ours objects, owner runtime.Owner) {
	for _, o := range ours.list() {
		o.SetLabels(labels.Merge(labels.Merge(o.GetLabels(), a.selector()), marks(owner)))
	}
	deployment := ours.Deployment
	deployment.Name, deployment.Spec.Selector = a.Found.Deployment.Name, a.Found.Deployment.Spec.Selector
	deployment.Spec.Template.Labels = labels.Merge(deployment.Spec.Template.Labels, a.selector())
	for _, service := range ours.Services {
		service.Spec.Selector = a.selector()
		if i := slices.IndexFunc(a.Found.Services, func(found *corev1.Service) bool { return sameRole(found, service) }); i >= 0 {
			service.Name = a.Found.Services[i].Name
		}
	}
}

// keepPassword carries over the one that the issued stores are locked with. Cloudify's Secret has a generated name.
func (a *adoption) keepPassword(ours objects, name string) {
	found := slices.IndexFunc(a.Found.Secrets, func(s *corev1.Secret) bool { return s.Data[passwordKey] != nil })
	if i := slices.IndexFunc(ours.Secrets, func(s *corev1.Secret) bool { return s.Name == name }); i >= 0 && found >= 0 {
		ours.Secrets[i].Data[passwordKey] = a.Found.Secrets[found].Data[passwordKey]
	}
}

// sameRole tells apart the three Services that a component may have.
func sameRole(a, b *corev1.Service) bool {
	ipv6 := func(s *corev1.Service) bool {
		return slices.Equal(s.Spec.IPFamilies, []corev1.IPFamily{corev1.IPv6Protocol})
	}
	return holdsNodePorts(a) == holdsNodePorts(b) && (!holdsNodePorts(a) || ipv6(a) == ipv6(b))
}
