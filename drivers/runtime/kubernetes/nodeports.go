package kubernetes

import (
	"fmt"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// PortRange includes both of its ends.
type PortRange struct {
	First, Last int
}

func (r PortRange) text() string { return fmt.Sprintf("%d-%d", r.First, r.Last) }

// refused returns the host ports that a cluster with these node ports does not allow.
func (r PortRange) refused(ports []runtime.Port) (outside []int) {
	for _, port := range ports {
		if port.Host != 0 && (port.Host < r.First || port.Host > r.Last) {
			outside = append(outside, port.Host)
		}
	}
	return outside
}
