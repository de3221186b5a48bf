package docker

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/moby/api/types/network"

	"github.com/loopwright/loopwright/drivers/runtime"
)

func enginePort(p runtime.Port) network.Port {
	protocol := network.TCP
	if p.UDP {
		protocol = network.UDP
	}
	port, _ := network.PortFrom(uint16(p.Container), protocol)
	return port
}

func exposedPorts(ports []runtime.Port) network.PortSet {
	exposed := network.PortSet{}
	for _, port := range ports {
		exposed[enginePort(port)] = struct{}{}
	}
	return exposed
}

// portBindings publish on every address of the host, so a port's IP family does not matter.
func portBindings(ports []runtime.Port) network.PortMap {
	bindings := network.PortMap{}
	for _, port := range ports {
		var binding network.PortBinding
		if port.Host != 0 {
			binding.HostPort = strconv.Itoa(port.Host)
		}
		if key := enginePort(port); !slices.Contains(bindings[key], binding) {
			bindings[key] = append(bindings[key], binding)
		}
	}
	return bindings
}

// orderedPorts are the component's own, or else those that its image exposes: TCP first, lowest first.
func orderedPorts(own []runtime.Port, published network.PortMap) (ports []network.Port) {
	for _, port := range own {
		ports = append(ports, enginePort(port))
	}
	if len(ports) > 0 {
		return ports
	}
	return slices.SortedFunc(maps.Keys(published), func(a, b network.Port) int {
		return cmp.Or(cmp.Compare(a.Proto(), b.Proto()), cmp.Compare(a.Num(), b.Num()))
	})
}

// address returns the host:port that reaches a port, or "" if it is not published.
func (r *Runtime) address(bindings []network.PortBinding) string {
	if len(bindings) == 0 {
		return ""
	}
	// An engine may choose a different port for each IP family.
	ipv6 := strings.Contains(r.options.Advertise, ":")
	i := slices.IndexFunc(bindings, func(b network.PortBinding) bool { return b.HostIP.Is6() == ipv6 })
	return net.JoinHostPort(r.options.Advertise, bindings[max(i, 0)].HostPort)
}
