package kubernetes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	maxReplicas = 10_000
	maxPorts    = 1000
	// maxVariable is what Linux allows for one NAME=value, with its closing NUL.
	maxVariable = 128 << 10
)

// Check lists what the cluster would refuse, or accept and never run.
func (s site) Check(c runtime.Component) []error {
	var f findings
	if c.Image == "" || strings.ContainsFunc(c.Image, unicode.IsSpace) {
		f.addf("image %q is not an image name", c.Image)
	}
	if c.Replicas < 0 || c.Replicas > maxReplicas {
		f.addf("replicas is %d; use 0 to %d", c.Replicas, maxReplicas)
	}
	if len(c.Ports) > 0 && namesOf(c).service == bindingService {
		f.addf("the name %s is reserved for config binding, which Loopwright serves itself; leave this component out, or rename it", bindingService)
	}
	f.mounts(s, c)
	f.externalCertificate(s, c)
	f.env(c.Env)
	f.secretEnv(secretEnv(c, c.Env))
	f.ports(c.Ports)
	if s.nodePorts != (PortRange{}) {
		for _, port := range s.nodePorts.refused(c.Ports) {
			f.addf("host port %d is outside kubernetes.node_ports, %s; choose one of those, or 0 for none", port, s.nodePorts.text())
		}
	}
	f.probe("readiness", c.Readiness, c.Ports)
	f.probe("liveness", c.Liveness, c.Ports)
	f.resources(c.Requests, c.Limits)
	return f
}

type findings []error

func (f *findings) addf(format string, args ...any) {
	*f = append(*f, fmt.Errorf(format, args...))
}

// env never quotes a value, which may be a secret.
func (f *findings) env(env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		switch value := env[name]; {
		case len(validation.IsEnvVarName(name)) > 0:
			f.addf("environment variable name %q is not valid; use letters, digits, '_', '-' and '.', and no digit first", name)
		case strings.ContainsRune(value, 0):
			f.addf("environment variable %s holds a NUL character, which no program can receive", name)
		case len(name)+len("=")+len(value) >= maxVariable:
			f.addf("environment variable %s is over %d KiB; put it into the application's configuration", name, maxVariable>>10)
		}
	}
}

func (f *findings) secretEnv(env map[string]string) {
	size := 0
	for _, name := range slices.Sorted(maps.Keys(env)) {
		size += len(env[name])
		if len(name) > validation.DNS1123SubdomainMaxLength {
			f.addf("environment variable %.40s... holds a secret, so its name may have at most %d characters", name, validation.DNS1123SubdomainMaxLength)
		}
	}
	if size > corev1.MaxSecretSize {
		f.addf("the environment variables that hold secrets are over %d MiB together, which no Secret can hold", corev1.MaxSecretSize>>20)
	}
}

func (f *findings) ports(ports []runtime.Port) {
	if len(ports) > maxPorts {
		f.addf("there are %d ports; the limit is %d", len(ports), maxPorts)
		return
	}
	for _, port := range ports {
		if len(validation.IsValidPortNum(port.Container)) > 0 {
			f.addf("container port %d is not between 1 and 65535", port.Container)
		}
		if port.Host != 0 && len(validation.IsValidPortNum(port.Host)) > 0 {
			f.addf("host port %d is not between 1 and 65535; use 0 for none", port.Host)
		}
	}
	// TCP and UDP can share a node port, but only for one port number of one Service.
	outside := exposed(ports)
	for i, port := range outside {
		if slices.ContainsFunc(outside[:i], func(earlier runtime.Port) bool {
			return earlier.Host == port.Host && (earlier.Container != port.Container || earlier.IPv6 != port.IPv6)
		}) {
			f.addf("host port %d is used twice; give each port and IP family its own", port.Host)
		}
	}
}

func (f *findings) probe(kind string, p *runtime.Probe, ports []runtime.Port) {
	if p == nil {
		return
	}
	if len(p.Command) == 0 && len(ports) == 0 {
		f.addf("the %s check uses HTTP, but the component has no port; add one, or check with a script", kind)
	}
	if min(p.Interval, p.Timeout) < 0 || max(p.Interval, p.Timeout) > maxProbeTime {
		f.addf("the %s check has interval %s and timeout %s; each must be between 0 and %s", kind, p.Interval, p.Timeout, maxProbeTime)
	}
}

func (f *findings) resources(requests, limits map[string]string) {
	f.quantities("request", requests)
	f.quantities("limit", limits)
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		request, hasRequest := parseQuantity(requests[name])
		limit, hasLimit := parseQuantity(limits[name])
		if hasRequest && hasLimit && request.Cmp(limit) > 0 {
			f.addf("the %s request %s is above its limit %s; lower the request or raise the limit", name, requests[name], limits[name])
		}
	}
}

func (f *findings) quantities(kind string, values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !isResource(name) {
			f.addf("the %s for %q names no resource; use cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME", kind, name)
		} else if _, ok := parseQuantity(values[name]); !ok {
			f.addf("the %s %s %q is not a quantity; write it like 250m, 2 or 512Mi", name, kind, values[name])
		}
	}
}

func isResource(name string) bool {
	if strings.Contains(name, "/") || strings.HasPrefix(name, "hugepages-") {
		return len(validation.IsQualifiedName(name)) == 0
	}
	return name == "cpu" || name == "memory" || name == "ephemeral-storage"
}
