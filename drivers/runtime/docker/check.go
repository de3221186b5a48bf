package docker

import (
	"fmt"
	"maps"
	"math"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	maxReplicas = 100
	maxPorts    = 1000
	// maxVariable is what Linux allows for one NAME=value, with its closing NUL.
	maxVariable = 128 << 10
)

// Check lists what the engine would refuse, or cannot do.
func (r *Runtime) Check(c runtime.Component) []error {
	var no refusals
	_, err := reference.ParseNormalizedNamed(c.Image)
	no.when(err != nil, "image %q is not an image name: %v", c.Image, err)
	no.when(c.Replicas < 0 || c.Replicas > maxReplicas, "replicas is %d; a Docker host takes 0 to %d", c.Replicas, maxReplicas)
	no.when(c.AddOns.ExternalCertificate != nil, "a Docker host cannot provide an external certificate: turn use_external_tls off, or run it on Kubernetes")
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		no.when(name == "" || strings.ContainsAny(name, "=\x00"), "%q cannot be the name of an environment variable", name)
		no.when(strings.ContainsRune(c.Env[name], 0), "the value of environment variable %s holds a NUL character; remove it", name)
		no.when(len(name)+len(c.Env[name])+1 >= maxVariable, "environment variable %s is longer than the %d KiB that Linux allows", name, maxVariable>>10)
	}
	no.ports(c)
	no.volumes(c.Volumes, r.caFile(c))
	no.resources(c)
	return no
}

type refusals []error

func (no *refusals) when(wrong bool, format string, args ...any) {
	if wrong {
		*no = append(*no, fmt.Errorf(format, args...))
	}
}

func (no *refusals) ports(c runtime.Component) {
	if len(c.Ports) > maxPorts {
		no.when(true, "there are %d ports; the limit is %d", len(c.Ports), maxPorts)
		return
	}
	for i, port := range c.Ports {
		no.when(port.Container < 1 || port.Container > math.MaxUint16 || port.Host < 0 || port.Host > math.MaxUint16,
			"%d:%d is not a pair of ports", port.Container, port.Host)
		if port.Host == 0 {
			continue
		}
		no.when(c.Replicas > 1, "%d replicas cannot share port %d of a Docker host: use host port 0, or one replica", c.Replicas, port.Host)
		no.when(slices.ContainsFunc(c.Ports[:i], func(other runtime.Port) bool {
			return other.Host == port.Host && other.UDP == port.UDP && other.Container != port.Container
		}), "host port %d leads to two container ports; give each its own", port.Host)
	}
	if check := healthCheck(c); check != nil && len(check.Command) == 0 && len(c.Ports) > 0 {
		no.when(!slices.ContainsFunc(c.Ports, func(port runtime.Port) bool { return !port.UDP }), "%v", errNothingToCheck)
	}
}

func (no *refusals) volumes(volumes []runtime.Volume, caFile string) {
	no.when(caFile != "" && !path.IsAbs(caFile), "certificate directory %q must be an absolute path", path.Dir(caFile))
	mounted := map[string]bool{}
	for _, volume := range volumes {
		if volume.ConfigMap != "" {
			no.when(true, "a Docker host cannot mount ConfigMap %s: use a host path, or run it on Kubernetes", volume.ConfigMap)
			continue
		}
		for _, file := range []string{volume.HostPath, volume.MountPath} {
			no.when(!path.IsAbs(file) || strings.ContainsAny(file, ":\x00"), "volume path %q must be absolute, with no colon", file)
		}
		at := path.Clean(volume.MountPath)
		no.when(at == "/" || mounted[at], "%s is already mounted in the container; give each volume its own path", at)
		no.when(strings.HasPrefix(caFile+"/", at+"/"), "the volume at %s covers %s, which would be written to the host: change tls_info.cert_directory", at, caFile)
		mounted[at] = true
	}
}

func (no *refusals) resources(c runtime.Component) {
	read := func(kind, name string, quantities map[string]string) int64 {
		text, given := quantities[name]
		n, ok := amount(name, text)
		no.when(given && !ok, "the %s %s %q is not a usable quantity, such as 250m or 512Mi", name, kind, text)
		return n
	}
	for _, name := range []string{cpu, memory} {
		request, limit := read("request", name, c.Requests), read("limit", name, c.Limits)
		no.when(limit > 0 && request > limit, "the %s request %s exceeds the limit %s", name, c.Requests[name], c.Limits[name])
		no.when(name == memory && limit > 0 && limit < minMemory, "the memory limit %s is under Docker's least, 6Mi", c.Limits[name])
	}
}

// Warnings lists what the component asks for in vain, and what it will not reach.
func (r *Runtime) Warnings(c runtime.Component) (warnings []string) {
	warn := func(applies bool, warning string) {
		if applies {
			warnings = append(warnings, warning)
		}
	}
	warn(isLoopback(r.options.Discovery.Host),
		"its container cannot reach config binding, which is only known on loopback: set --cbs-listen, and config_binding.advertise if that takes every address")
	warn(isLoopback(r.options.Discovery.ConsulHost), "its container cannot reach Consul on loopback: set consul.component_host")
	warn(c.Liveness != nil, "a failing livehealthcheck restarts nothing on a Docker host")
	warn(c.DNSName != "" && c.DNSName != c.Name, "dns_name is ignored on a Docker host")
	warn(c.AddOns.LogDirectory != "", "log_info is ignored: a Docker host has no log sidecar")
	warn(c.AddOns.ServerCertificate, "tls_info.use_tls is ignored: a Docker host provides no server certificate")
	warn(c.AddOns.MSB != nil, "msb_registration is ignored on a Docker host")
	named := slices.AppendSeq(slices.Collect(maps.Keys(c.Limits)), maps.Keys(c.Requests))
	slices.Sort(named)
	for _, name := range slices.Compact(named) {
		warn(name != cpu && name != memory, "resource "+name+" is ignored: a Docker host limits only cpu and memory")
	}
	return warnings
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || host == "localhost"
}
