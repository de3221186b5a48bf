package kubernetes

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// Adopt labels the objects themselves, and neither a pod template nor a selector.
func (r *Runtime) Adopt(ctx context.Context, c runtime.Component) error {
	if err := combine(r.Check(c)); err != nil {
		return fault.Permanent(err)
	}
	return despiteConflicts(func() error {
		found, err := r.foreign(ctx, c)
		if err != nil {
			return err
		}
		if err := adoptable(found, c); err != nil {
			return err
		}
		// The Deployment comes first, so of two who race for a component, the loser has marked nothing.
		for _, l := range found {
			if l.object.GetLabels()[ownerLabel] != "" {
				continue
			}
			if err := patchExactly(ctx, l, map[string]any{}, marks(c.Owner)); err != nil {
				return err
			}
		}
		record, err := r.adoptionSecret(adoption{Component: c, Found: found.asWanted(c)})
		if err != nil {
			return err
		}
		_, err = ensure(ctx, r.core.Secrets(r.namespace), record)
		return err
	})
}

func adoptable(found foreign, c runtime.Component) error {
	for _, l := range found {
		o := l.object
		if holder := otherHolder(o, ownerLabels(c.Owner)); holder != "" && o.GetLabels()[ownerLabel] != "" {
			return fault.Permanentf("%s already %s; have that disown it first", fullName(o), holder)
		}
		if o.GetDeletionTimestamp() != nil {
			return fault.Permanentf("%s is being deleted, and cannot be adopted", fullName(o))
		}
	}
	if len(found.deployment().Spec.Selector.MatchLabels) == 0 {
		return fault.Permanentf("%s selects its pods in a way that Cloudify does not; install the component anew", fullName(found.deployment()))
	}
	name := namesOf(c).service
	if len(c.Ports) > 0 && !slices.ContainsFunc(found.services(), func(s *corev1.Service) bool { return s.Name == name }) {
		return fault.Permanentf("the component has ports, but Cloudify left no Service %s; give the blueprint and inputs that it was installed with", name)
	}
	return nil
}

// Disown deletes the record of the adoption last, so that a half-done call leaves the pods known.
func (r *Runtime) Disown(ctx context.Context, owner runtime.Owner) error {
	noMarks := map[string]any{}
	for key := range marks(owner) {
		noMarks[key] = nil
	}
	err := despiteConflicts(func() error {
		owned, err := listAll(ctx, r.kindsOf(owner, nil).made())
		if err != nil {
			return err
		}
		// A Certificate goes before its Secret, which cert-manager would label again.
		for _, l := range owned {
			if err := patchExactly(ctx, l, secretTemplatePatch(l.object, noMarks), noMarks); err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return removeAll(ctx, []kind{r.adoptionKind(owner)})
}

// secretTemplatePatch changes the labels that a Certificate has its Secret given, if there are any.
func secretTemplatePatch(o object, labels any) map[string]any {
	if certificate, ok := o.(*unstructured.Unstructured); ok {
		if _, has, _ := unstructured.NestedMap(certificate.Object, "spec", "secretTemplate", "labels"); has {
			return map[string]any{"spec": map[string]any{"secretTemplate": map[string]any{"labels": labels}}}
		}
	}
	return map[string]any{}
}

// patchExactly sends a merge patch together with labels. It ends in a conflict if the object has changed since it was listed.
func patchExactly(ctx context.Context, l listed, patch map[string]any, labels any) error {
	patch["metadata"] = map[string]any{"resourceVersion": l.object.GetResourceVersion(), "labels": labels}
	encoded, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return explain("label "+describe(l.object), l.kind.patch(ctx, l.object.GetName(), encoded))
}
