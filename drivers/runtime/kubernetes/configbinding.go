package kubernetes

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/loopwright/loopwright/internal/fault"
)

// DCAE's client libraries have this name and these ports built in.
const (
	bindingService   = "config-binding-service"
	bindingHTTPPort  = 10000
	bindingHTTPSPort = 10443
)

// ExposeConfigBinding makes the Service config-binding-service lead to the
// given address, where a port of 0 is not served. It writes only what differs,
// so it can be called periodically. A Service of that name that another
// installation or a person made is left alone, with a permanent error.
func (r *Runtime) ExposeConfigBinding(ctx context.Context, installation string, address netip.Addr, httpPort, httpsPort int) error {
	address = address.Unmap()
	if !address.IsGlobalUnicast() {
		return fault.Permanentf("pods cannot reach config binding at %s; give an address of this machine on the cluster's network", address)
	}
	wanted := r.bindingService(installation, address)
	service, err := converge(ctx, r.core.Services(r.namespace), wanted, func(have *corev1.Service) {
		have.Spec.Selector = nil
		if !slices.EqualFunc(have.Spec.Ports, wanted.Spec.Ports, samePort) {
			have.Spec.Ports = wanted.Spec.Ports
		}
	})
	if err != nil {
		return err
	}
	if !slices.Contains(service.Spec.IPFamilies, familyOf(address)) {
		return fault.Permanentf("%s cannot lead to the %s address %s; delete it, and it is made anew", describe(service), familyOf(address), address)
	}
	slice := bindingSlice(service, address, httpPort, httpsPort)
	_, err = converge(ctx, r.discovery.EndpointSlices(r.namespace), slice, func(have *discoveryv1.EndpointSlice) {
		have.Labels = labels.Merge(have.Labels, slice.Labels)
		have.OwnerReferences, have.Endpoints, have.Ports = slice.OwnerReferences, slice.Endpoints, slice.Ports
	})
	return err
}

// samePort ignores the node port, in case an operator has published the Service.
func samePort(a, b corev1.ServicePort) bool {
	return a.Name == b.Name && a.Protocol == b.Protocol && a.Port == b.Port
}

func familyOf(address netip.Addr) corev1.IPFamily {
	if address.Is4() {
		return corev1.IPv4Protocol
	}
	return corev1.IPv6Protocol
}

func (s site) bindingService(installation string, address netip.Addr) *corev1.Service {
	port := func(name string, number int32) corev1.ServicePort {
		return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: number, TargetPort: intstr.FromInt32(number)}
	}
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Name:      bindingService,
			Namespace: s.namespace,
			Labels:    labels.Set{installationLabel: labelValue(installation), managedByLabel: manager},
		},
		Spec: corev1.ServiceSpec{
			IPFamilies: []corev1.IPFamily{familyOf(address)},
			Ports:      []corev1.ServicePort{port("http", bindingHTTPPort), port("https", bindingHTTPSPort)},
		},
	}
}

// bindingSlice belongs to the Service, so that deleting the one deletes the other.
func bindingSlice(service *corev1.Service, address netip.Addr, httpPort, httpsPort int) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Name:      service.Name,
			Namespace: service.Namespace,
			Labels: labels.Set{
				installationLabel:            service.Labels[installationLabel],
				discoveryv1.LabelServiceName: service.Name,
				discoveryv1.LabelManagedBy:   manager,
			},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID}},
		},
		AddressType: discoveryv1.AddressType(familyOf(address)),
		Endpoints: []discoveryv1.Endpoint{{
			Addresses:  []string{address.WithZone("").String()},
			Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
		}},
	}
	add := func(name string, port int) {
		if port != 0 {
			slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &name, Protocol: new(corev1.ProtocolTCP), Port: new(int32(port))})
		}
	}
	add("http", httpPort)
	add("https", httpsPort)
	return slice
}

type copyable[T any] interface {
	object
	DeepCopy() T
}

type updater[T object] interface {
	creator[T]
	Update(ctx context.Context, object T, options metav1.UpdateOptions) (T, error)
}

// converge ensures that the object exists, and updates it if repair changes anything.
func converge[T copyable[T]](ctx context.Context, client updater[T], want T, repair func(have T)) (T, error) {
	have, err := ensure(ctx, client, want)
	if err != nil {
		return have, err
	}
	repaired := have.DeepCopy()
	repair(repaired)
	if equality.Semantic.DeepEqual(have, repaired) {
		return have, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	have, err = client.Update(ctx, repaired, metav1.UpdateOptions{})
	return have, explain("update "+describe(want), err)
}
