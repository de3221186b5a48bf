package kubernetes

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const podIPVariable = "POD_IP"

func (s site) pod(c runtime.Component) corev1.PodSpec {
	l := s.layout(c)
	container := corev1.Container{
		Name:            namesOf(c).service,
		Image:           c.Image,
		ImagePullPolicy: corev1.PullIfNotPresent,
		Resources:       corev1.ResourceRequirements{Requests: quantities(c.Requests), Limits: quantities(c.Limits)},
		Env:             s.env(c, l.caFile),
		VolumeMounts:    l.mounts,
		StartupProbe:    startupProbe(c),
		ReadinessProbe:  readinessProbe(c),
		LivenessProbe:   probe(c.Liveness, c.Ports),
	}
	if c.AlwaysPull {
		container.ImagePullPolicy = corev1.PullAlways
	}
	for _, port := range listening(c.Ports) {
		container.Ports = append(container.Ports, corev1.ContainerPort{ContainerPort: int32(port.Container), Protocol: protocol(port)})
	}

	pod := corev1.PodSpec{
		Hostname:       hostname(c.Name),
		InitContainers: l.inits,
		Containers:     append([]corev1.Container{container}, l.sidecars...),
		Volumes:        l.volumes,
	}
	for _, secret := range s.pullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: secret})
	}
	return pod
}

// hostname is as near to the name as Kubernetes allows. HOSTNAME always holds it exactly.
func hostname(name string) string {
	if len(validation.IsDNS1123Label(name)) == 0 {
		return name
	}
	return objectName("", name, "")
}

func (s site) envValues(c runtime.Component, caFile string) map[string]string {
	discovery := runtime.Discovery{Host: bindingService, HTTPPort: bindingHTTPPort, HTTPSPort: bindingHTTPSPort, ConsulHost: s.consulHost}
	values := discovery.Env(c, caFile)
	delete(values, podIPVariable)
	return values
}

func (s site) env(c runtime.Component, caFile string) []corev1.EnvVar {
	values := s.envValues(c, caFile)
	hidden := secretEnv(c, values)
	env := variables(values)
	for i, variable := range env {
		if _, isHidden := hidden[variable.Name]; isHidden {
			env[i] = secretVariable(variable.Name, namesOf(c).env, variable.Name)
		}
	}
	return append(env, podIP())
}

func variables(values map[string]string) (env []corev1.EnvVar) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, corev1.EnvVar{Name: name, Value: literal(values[name])})
	}
	return env
}

func podIP() corev1.EnvVar {
	return corev1.EnvVar{
		Name:      podIPVariable,
		ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}},
	}
}

// literal shields s from the kubelet, which expands $(NAME) and turns $$ into $.
func literal(s string) string {
	return strings.ReplaceAll(s, "$", "$$")
}

// quantities leaves out what does not parse; Check reports those.
func quantities(values map[string]string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, value := range values {
		if quantity, ok := parseQuantity(value); ok {
			list[corev1.ResourceName(name)] = quantity
		}
	}
	return list
}

func parseQuantity(s string) (resource.Quantity, bool) {
	s = strings.TrimSpace(s)
	// Arithmetic on a quantity like 1e999999999 takes minutes.
	_, exponent, _ := strings.Cut(strings.ToLower(s), "e")
	if len(s) > 32 || len(exponent) > 3 {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(s)
	return quantity, err == nil && quantity.Sign() >= 0
}
