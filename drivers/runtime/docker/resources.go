package docker

import (
	"regexp"

	"github.com/moby/moby/api/types/container"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	cpu    = "cpu"
	memory = "memory"

	// cpuPeriod and minCPUQuota are in microseconds.
	cpuPeriod   = 100_000
	minCPUQuota = 1000
	// These are the kernel's bounds, and the engine's.
	sharesPerCPU, minShares, maxShares = 1024, 2, 262_144
	minMemory                          = 6 << 20

	maxCPUs, maxMemory = 1 << 20, 1 << 60
)

// plausibleQuantity keeps out exponents that would take the parser minutes.
var plausibleQuantity = regexp.MustCompile(`^\+?[0-9.]{1,30}([eE][+-]?[0-9]{1,2}|[a-zA-Z]{0,2})$`)

// amount reads a Kubernetes quantity, as thousandths of a CPU or as bytes.
func amount(name, text string) (n int64, ok bool) {
	if !plausibleQuantity.MatchString(text) {
		return 0, false
	}
	quantity, err := resource.ParseQuantity(text)
	if name == cpu {
		return quantity.MilliValue(), err == nil && quantity.CmpInt64(maxCPUs) <= 0
	}
	return quantity.Value(), err == nil && quantity.CmpInt64(maxMemory) <= 0
}

func resources(c runtime.Component) (r container.Resources) {
	// Unlike NanoCPUs, a quota may exceed the host's cores, as a limit may on Kubernetes.
	if milli, _ := amount(cpu, c.Limits[cpu]); milli > 0 {
		r.CPUPeriod, r.CPUQuota = cpuPeriod, max(milli*cpuPeriod/1000, minCPUQuota)
	}
	if milli, _ := amount(cpu, c.Requests[cpu]); milli > 0 {
		r.CPUShares = min(max(milli*sharesPerCPU/1000, minShares), maxShares)
	}
	r.Memory, _ = amount(memory, c.Limits[memory])
	r.MemorySwap = r.Memory // the sum of both, so no swap
	if bytes, _ := amount(memory, c.Requests[memory]); bytes > 0 {
		r.MemoryReservation = max(bytes, minMemory)
	}
	return r
}
