package kubernetes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// restartedAnnotation is how kubectl rollout restart changes a template.
const restartedAnnotation = "kubectl.kubernetes.io/restartedAt"

// foreign is all that Cloudify made for one component, the Deployment first.
// What components share, such as the log sidecar's ConfigMap, is no part of it.
type foreign []listed

// Discover finds a component by its Deployment.
func (r *Runtime) Discover(ctx context.Context, deploymentID string) ([]runtime.Foreign, error) {
	deployments, err := r.foreignDeployments(ctx, deploymentLabel+"="+labelValue(deploymentID)+","+appLabel)
	if err != nil {
		return nil, err
	}
	var components []runtime.Foreign
	for _, deployment := range deployments {
		found, err := r.gather(ctx, deployment)
		if err != nil {
			return nil, err
		}
		has, spec := deployment.object.GetLabels(), found.deployment().Spec
		component := runtime.Foreign{
			Node: has[nodeLabel], Instance: has[instanceLabel], Name: has[appLabel], OwnerID: has[ownerLabel],
			Image: containerNamed(spec.Template.Spec, has[appLabel]).Image, Replicas: int(*spec.Replicas),
		}
		for _, l := range found {
			component.Objects = append(component.Objects, fullName(l.object))
		}
		components = append(components, component)
	}
	return components, nil
}

// foreign goes by labels, since Cloudify and Loopwright shorten long names differently.
func (r *Runtime) foreign(ctx context.Context, c runtime.Component) (foreign, error) {
	selector := appLabel + "=" + labelValue(cmp.Or(c.DNSName, c.Name)) + "," + deploymentLabel
	deployments, err := r.foreignDeployments(ctx, selector)
	if err != nil {
		return nil, err
	}
	if len(deployments) != 1 {
		return nil, fault.Permanentf("namespace %s has %d Deployments with the labels %s, not one; check the component's name and location",
			r.namespace, len(deployments), selector)
	}
	return r.gather(ctx, deployments[0])
}

func (r *Runtime) foreignDeployments(ctx context.Context, selector string) ([]listed, error) {
	return listAll(ctx, []kind{r.kinds(selector, selector).deployments})
}

func (r *Runtime) gather(ctx context.Context, deployment listed) (foreign, error) {
	has := deployment.object.GetLabels()
	selector := labels.Set{appLabel: has[appLabel], deploymentLabel: has[deploymentLabel]}.String() + ",!" + adoptionLabel
	kinds := r.kinds(selector, selector)
	labelled, err := listAll(ctx, []kind{kinds.services, kinds.configMaps, kinds.certificates, kinds.secrets})
	if err != nil {
		return nil, err
	}
	return r.withCertificate(ctx, kinds, append(foreign{deployment}, labelled...))
}

// withCertificate adds the Certificate and its Secrets, which only the pods' volume leads to.
func (r *Runtime) withCertificate(ctx context.Context, kinds ownedKinds, found foreign) (foreign, error) {
	volumes := found.deployment().Spec.Template.Spec.Volumes
	i := slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == issuedVolume && v.Projected != nil })
	if i < 0 {
		return found, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var failures []error
	add := func(kind kind, o object, err error) {
		if err != nil && !apierrors.IsNotFound(err) {
			failures = append(failures, explain("read the certificate of "+describe(found.deployment()), err))
		}
		if err == nil && !slices.ContainsFunc(found, func(l listed) bool { return l.object.GetUID() == o.GetUID() }) {
			found = append(found, listed{kind, o})
		}
	}
	name := found.deployment().Labels[appLabel]
	certificate, err := r.certificates.Get(ctx, name+"-cert", metav1.GetOptions{})
	add(kinds.certificates, certificate, err)
	for _, source := range volumes[i].Projected.Sources {
		// Kubernetes cuts a generated name to 58 characters before it adds its own five.
		if source.Secret != nil && strings.HasPrefix(source.Secret.Name, name[:min(len(name), 58)]) {
			secret, err := r.core.Secrets(r.namespace).Get(ctx, source.Secret.Name, metav1.GetOptions{})
			add(kinds.secrets, secret, err)
		}
	}
	return found, combine(failures)
}

func (f foreign) deployment() *appsv1.Deployment { return f[0].object.(*appsv1.Deployment) }

func (f foreign) services() (services []*corev1.Service) {
	for _, l := range f {
		if service, ok := l.object.(*corev1.Service); ok {
			services = append(services, service)
		}
	}
	return services
}

// asWanted returns the objects as c's owner would have to create them, without what the cluster has added.
func (f foreign) asWanted(c runtime.Component) (want objects) {
	for _, l := range f {
		meta := metav1.ObjectMeta{Name: l.object.GetName(), Namespace: l.object.GetNamespace(), Labels: marks(c.Owner)}
		for _, key := range []string{appLabel, workloadLabel, deploymentLabel, nodeLabel, instanceLabel} {
			if value, has := l.object.GetLabels()[key]; has {
				meta.Labels[key] = value
			}
		}
		if value, has := l.object.GetAnnotations()[msbServiceAnnotation]; has {
			meta.Annotations = map[string]string{msbServiceAnnotation: value}
		}
		want.addCopy(meta, l.object)
	}
	return want
}

func (all *objects) addCopy(meta metav1.ObjectMeta, o object) {
	switch o := o.(type) {
	case *appsv1.Deployment:
		all.Deployment = &appsv1.Deployment{ObjectMeta: meta, Spec: *o.Spec.DeepCopy()}
		delete(all.Deployment.Spec.Template.Annotations, restartedAnnotation)
	case *corev1.Service:
		all.Services = append(all.Services, &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{
			Type: o.Spec.Type, Selector: o.Spec.Selector, Ports: o.Spec.Ports, IPFamilies: o.Spec.IPFamilies, IPFamilyPolicy: o.Spec.IPFamilyPolicy,
		}})
	case *corev1.ConfigMap:
		all.ConfigMaps = append(all.ConfigMaps, &corev1.ConfigMap{ObjectMeta: meta, Data: o.Data, BinaryData: o.BinaryData})
	case *corev1.Secret:
		secret := &corev1.Secret{ObjectMeta: meta}
		// What cert-manager issues changes at every renewal.
		if _, issued := o.Data[corev1.TLSPrivateKeyKey]; !issued {
			secret.Data = o.Data
		}
		all.Secrets = append(all.Secrets, secret)
	case *unstructured.Unstructured:
		all.Certificate = &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": o.GetAPIVersion(), "kind": o.GetKind(), "spec": o.Object["spec"],
		}}
		all.Certificate.SetName(meta.Name)
		all.Certificate.SetNamespace(meta.Namespace)
		all.Certificate.SetLabels(meta.Labels)
	}
}
