package kubernetes

import (
	"context"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// object is a pointer to an API type.
type object = metav1.Object

// pageSize bounds one reply to a listing.
const pageSize = 500

// kindName does without an object's Kind field, which typed clients leave empty.
func kindName(o object) string {
	if untyped, ok := o.(*unstructured.Unstructured); ok {
		return untyped.GetKind()
	}
	return reflect.TypeOf(o).Elem().Name()
}

func describe(o object) string { return kindName(o) + " " + o.GetName() }

func fullName(o object) string { return kindName(o) + " " + o.GetNamespace() + "/" + o.GetName() }

// kind reaches the objects of one kind that have certain labels, whatever their Go type.
type kind struct {
	each   func(ctx context.Context, visit func(object)) (version string, err error)
	watch  func(ctx context.Context, sinceVersion string) (watch.Interface, error)
	patch  func(ctx context.Context, name string, mergePatch []byte) error
	delete func(ctx context.Context, name string, options metav1.DeleteOptions) error
}

func (k kind) list(ctx context.Context) (objects []object, version string, err error) {
	version, err = k.each(ctx, func(o object) { objects = append(objects, o) })
	return objects, version, err
}

// listed is an object and the way to change it.
type listed struct {
	kind   kind
	object object
}

func listAll(ctx context.Context, kinds []kind) (all []listed, err error) {
	for _, kind := range kinds {
		if _, err := kind.each(ctx, func(o object) { all = append(all, listed{kind, o}) }); err != nil {
			return nil, err
		}
	}
	return all, nil
}

type ownedKinds struct {
	deployments, replicaSets, pods, services, configMaps, certificates, secrets kind
}

// kindsOf reaches all of an owner's objects but the record of its adoption, which may be nil.
func (r *Runtime) kindsOf(owner runtime.Owner, adopted *adoption) ownedKinds {
	return r.kinds(ownerLabels(owner).String()+",!"+adoptionLabel, podLabels(owner, adopted).String())
}

func (r *Runtime) adoptionKind(owner runtime.Owner) kind {
	return newKind("Secrets", r.core.Secrets(r.namespace), ownerLabels(owner).String()+","+adoptionLabel)
}

func (r *Runtime) kinds(selector, podSelector string) ownedKinds {
	namespace := r.namespace
	return ownedKinds{
		deployments:  newKind("Deployments", r.apps.Deployments(namespace), selector),
		replicaSets:  newKind("ReplicaSets", r.apps.ReplicaSets(namespace), podSelector),
		pods:         newKind("Pods", r.core.Pods(namespace), podSelector),
		services:     newKind("Services", r.core.Services(namespace), selector),
		configMaps:   newKind("ConfigMaps", r.core.ConfigMaps(namespace), selector),
		certificates: newKind("Certificates", r.certificates, selector).emptyIf(r.lacksCertificates),
		secrets:      newKind("Secrets", r.core.Secrets(namespace), selector),
	}
}

// made are the kinds that Loopwright creates itself.
func (k ownedKinds) made() []kind {
	return []kind{k.deployments, k.services, k.configMaps, k.certificates, k.secrets}
}

// all puts makers before what they make, so that listing in this order misses
// nothing that a vanishing object made at the last moment.
func (k ownedKinds) all() []kind {
	return []kind{k.deployments, k.replicaSets, k.pods, k.services, k.configMaps, k.certificates, k.secrets}
}

// lacksCertificates reports whether an error means that there can be no
// Certificate of ours. They are looked for even if the site uses none, since it once may have.
func (s site) lacksCertificates(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) && s.addOns.CertManager == nil
}

// emptyIf makes a kind have no objects where the cluster answers with such an error.
func (k kind) emptyIf(absent func(error) bool) kind {
	return kind{
		each: func(ctx context.Context, visit func(object)) (string, error) {
			version, err := k.each(ctx, visit)
			if absent(err) {
				return "", nil
			}
			return version, err
		},
		watch: func(ctx context.Context, sinceVersion string) (watch.Interface, error) {
			watcher, err := k.watch(ctx, sinceVersion)
			if absent(err) {
				return watch.NewProxyWatcher(nil), nil
			}
			return watcher, err
		},
		patch:  k.patch,
		delete: k.delete,
	}
}

type objectList interface {
	k8sruntime.Object
	GetResourceVersion() string
	GetContinue() string
}

type typedClient[L objectList, T any] interface {
	Patch(ctx context.Context, name string, how types.PatchType, patch []byte, options metav1.PatchOptions, subresources ...string) (T, error)
	List(ctx context.Context, options metav1.ListOptions) (L, error)
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
	Delete(ctx context.Context, name string, options metav1.DeleteOptions) error
}

func newKind[L objectList, T any](plural string, client typedClient[L, T], selector string) kind {
	page := func(ctx context.Context, from string) (L, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		return client.List(ctx, metav1.ListOptions{LabelSelector: selector, Limit: pageSize, Continue: from})
	}
	return kind{
		each: func(ctx context.Context, visit func(object)) (string, error) {
			for from := ""; ; {
				list, err := page(ctx, from)
				if err != nil {
					return "", explain("list "+plural, err)
				}
				err = meta.EachListItem(list, func(item k8sruntime.Object) error {
					visit(item.(object))
					return nil
				})
				if from = list.GetContinue(); from == "" || err != nil {
					return list.GetResourceVersion(), err
				}
			}
		},
		watch: func(ctx context.Context, sinceVersion string) (watch.Interface, error) {
			watcher, err := client.Watch(ctx, metav1.ListOptions{LabelSelector: selector, ResourceVersion: sinceVersion})
			return watcher, explain("watch "+plural, err)
		},
		patch: func(ctx context.Context, name string, mergePatch []byte) error {
			_, err := client.Patch(ctx, name, types.MergePatchType, mergePatch, metav1.PatchOptions{})
			return err
		},
		delete: client.Delete,
	}
}
