package kubernetes

import (
	"context"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// object is a pointer to an API type.
type object = metav1.Object

// describe gives kind and name. Typed clients leave an object's Kind field empty.
func describe(o object) string {
	if untyped, ok := o.(*unstructured.Unstructured); ok {
		return untyped.GetKind() + " " + o.GetName()
	}
	return reflect.TypeOf(o).Elem().Name() + " " + o.GetName()
}

// kind reaches one owner's objects of one kind, whatever their Go type.
type kind struct {
	list   func(ctx context.Context) (objects []object, version string, err error)
	watch  func(ctx context.Context, sinceVersion string) (watch.Interface, error)
	delete func(ctx context.Context, name string, options metav1.DeleteOptions) error
}

type ownedKinds struct {
	deployments, replicaSets, pods, services, configMaps, certificates, secrets kind
}

func (r *Runtime) kindsOf(owner runtime.Owner) ownedKinds {
	namespace, selector := r.namespace, ownerLabels(owner).String()
	return ownedKinds{
		deployments:  newKind("Deployments", r.apps.Deployments(namespace), selector),
		replicaSets:  newKind("ReplicaSets", r.apps.ReplicaSets(namespace), selector),
		pods:         newKind("Pods", r.core.Pods(namespace), selector),
		services:     newKind("Services", r.core.Services(namespace), selector),
		configMaps:   newKind("ConfigMaps", r.core.ConfigMaps(namespace), selector),
		certificates: newKind("Certificates", r.certificates, selector).emptyIf(r.lacksCertificates),
		secrets:      newKind("Secrets", r.core.Secrets(namespace), selector),
	}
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
		list: func(ctx context.Context) ([]object, string, error) {
			objects, version, err := k.list(ctx)
			if absent(err) {
				return nil, "", nil
			}
			return objects, version, err
		},
		watch: func(ctx context.Context, sinceVersion string) (watch.Interface, error) {
			watcher, err := k.watch(ctx, sinceVersion)
			if absent(err) {
				return watch.NewProxyWatcher(nil), nil
			}
			return watcher, err
		},
		delete: k.delete,
	}
}

type objectList interface {
	k8sruntime.Object
	GetResourceVersion() string
}

type typedClient[L objectList] interface {
	List(ctx context.Context, options metav1.ListOptions) (L, error)
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
	Delete(ctx context.Context, name string, options metav1.DeleteOptions) error
}

func newKind[L objectList](plural string, client typedClient[L], selector string) kind {
	return kind{
		list: func(ctx context.Context) (objects []object, version string, err error) {
			ctx, cancel := context.WithTimeout(ctx, callTimeout)
			defer cancel()
			list, err := client.List(ctx, metav1.ListOptions{LabelSelector: selector})
			if err != nil {
				return nil, "", explain("list "+plural, err)
			}
			err = meta.EachListItem(list, func(item k8sruntime.Object) error {
				objects = append(objects, item.(object))
				return nil
			})
			return objects, list.GetResourceVersion(), err
		},
		watch: func(ctx context.Context, sinceVersion string) (watch.Interface, error) {
			watcher, err := client.Watch(ctx, metav1.ListOptions{LabelSelector: selector, ResourceVersion: sinceVersion})
			return watcher, explain("watch "+plural, err)
		},
		delete: client.Delete,
	}
}
