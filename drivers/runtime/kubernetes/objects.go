package kubernetes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// settleSeconds is how long a pod with no readiness probe must stay up.
// Kubernetes calls such a pod ready until the kubelet notices its exit, which
// takes several seconds on a busy node.
const settleSeconds = 10

// site is what all components of a namespace share. Its methods make no call.
type site struct {
	namespace   string
	pullSecrets []string
	consulHost  string
	caPEM       string
	nodePorts   PortRange
	addOns      AddOns
}

// objects are all that a component consists of, in the order of creation.
type objects struct {
	ConfigMaps  []*corev1.ConfigMap        `json:"configMaps,omitempty"`
	Secrets     []*corev1.Secret           `json:"secrets,omitempty"`
	Services    []*corev1.Service          `json:"services,omitempty"`
	Certificate *unstructured.Unstructured `json:"certificate,omitempty"`
	Deployment  *appsv1.Deployment         `json:"deployment"`
}

func (all objects) list() (list []object) {
	for _, configMap := range all.ConfigMaps {
		list = append(list, configMap)
	}
	for _, secret := range all.Secrets {
		list = append(list, secret)
	}
	for _, service := range all.Services {
		list = append(list, service)
	}
	if all.Certificate != nil {
		list = append(list, all.Certificate)
	}
	return append(list, all.Deployment)
}

// objects needs a component that has passed Check.
func (s site) objects(c runtime.Component) objects {
	all := objects{Secrets: s.secrets(c), Services: s.services(c), Deployment: s.deployment(c)}
	if s.usesCertManager(c) {
		all.Certificate = s.certificate(c)
	}
	if s.caPEM != "" {
		all.ConfigMaps = append(all.ConfigMaps, &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: s.meta(c, namesOf(c).caCertificate),
			Data:       map[string]string{caFileName: s.caPEM},
		})
	}
	return all
}

func (s site) meta(c runtime.Component, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: s.namespace, Labels: componentLabels(c)}
}

func (s site) deployment(c runtime.Component) *appsv1.Deployment {
	spec := appsv1.DeploymentSpec{
		Replicas: new(int32(c.Replicas)),
		Selector: &metav1.LabelSelector{MatchLabels: ownerLabels(c.Owner)},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: componentLabels(c)}, Spec: s.pod(c)},
	}
	// Even a lone container is named, since the cluster may inject others.
	spec.Template.Annotations = map[string]string{defaultContainerAnnotation: spec.Template.Spec.Containers[0].Name}
	if contents := s.contentsDigest(c); contents != "" {
		spec.Template.Annotations[contentsAnnotation] = contents
	}
	if c.Readiness == nil {
		spec.MinReadySeconds = settleSeconds
	}
	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: s.meta(c, namesOf(c).deployment),
		Spec:       spec,
	}
}

func (s site) services(c runtime.Component) []*corev1.Service {
	var inside, outside, outsideIPv6 []corev1.ServicePort
	for _, port := range listening(c.Ports) {
		inside = append(inside, servicePort("port", port))
	}
	for _, port := range exposed(c.Ports) {
		nodePort := servicePort("xport", port)
		nodePort.NodePort = int32(port.Host)
		if port.IPv6 {
			outsideIPv6 = append(outsideIPv6, nodePort)
		} else {
			outside = append(outside, nodePort)
		}
	}

	var services []*corev1.Service
	add := func(name string, kind corev1.ServiceType, ports []corev1.ServicePort, families ...corev1.IPFamily) {
		if len(ports) > 0 {
			services = append(services, &corev1.Service{
				TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
				ObjectMeta: s.meta(c, name),
				Spec:       corev1.ServiceSpec{Type: kind, Selector: ownerLabels(c.Owner), Ports: ports, IPFamilies: families},
			})
		}
	}
	names := namesOf(c)
	add(names.service, corev1.ServiceTypeClusterIP, inside)
	if c.AddOns.MSB != nil && len(inside) > 0 {
		services[0].Annotations = msbAnnotation(c)
	}
	add(names.nodePort, corev1.ServiceTypeNodePort, outside, corev1.IPv4Protocol)
	add(names.nodePortIPv6, corev1.ServiceTypeNodePort, outsideIPv6, corev1.IPv6Protocol)
	return services
}

// msbAnnotation is what ONAP's kube2msb reads to register a Service with the microservices bus.
func msbAnnotation(c runtime.Component) map[string]string {
	type service struct {
		Name        string `json:"serviceName"`
		Port        string `json:"port"`
		Version     string `json:"version"`
		URL         string `json:"url"`
		Protocol    string `json:"protocol"`
		TLS         bool   `json:"enable_ssl"`
		VisualRange string `json:"visualRange"`
	}
	msb := c.AddOns.MSB
	info, _ := json.Marshal([]service{{cmp.Or(c.DNSName, c.Name), msb.Port, msb.Version, msb.URLPath, "REST", msb.TLS, "1"}})
	return map[string]string{msbServiceAnnotation: string(info)}
}

func servicePort(prefix string, port runtime.Port) corev1.ServicePort {
	return corev1.ServicePort{
		Name:       fmt.Sprintf("%s-%s-%d", prefix, strings.ToLower(string(protocol(port)[:1])), port.Container),
		Protocol:   protocol(port),
		Port:       int32(port.Container),
		TargetPort: intstr.FromInt(port.Container),
	}
}

func protocol(port runtime.Port) corev1.Protocol {
	if port.UDP {
		return corev1.ProtocolUDP
	}
	return corev1.ProtocolTCP
}

// listening returns each container port and protocol once.
func listening(ports []runtime.Port) []runtime.Port {
	var distinct []runtime.Port
	for _, port := range ports {
		if port = (runtime.Port{Container: port.Container, UDP: port.UDP}); !slices.Contains(distinct, port) {
			distinct = append(distinct, port)
		}
	}
	return distinct
}

// exposed returns the ports that have a host port. Of several entries for one
// container port, protocol and family, the last counts.
func exposed(ports []runtime.Port) []runtime.Port {
	var last []runtime.Port
	for _, port := range ports {
		last = slices.DeleteFunc(last, func(earlier runtime.Port) bool {
			earlier.Host = port.Host
			return earlier == port
		})
		if port.Host != 0 {
			last = append(last, port)
		}
	}
	return last
}
