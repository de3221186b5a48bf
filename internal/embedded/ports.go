package embedded

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"

	"go.temporal.io/server/common/primitives"
)

// Temporal binds its ports by itself, a moment after they are chosen. So they are below
// those that the system hands out to whoever asks, and below Kubernetes's node ports.
const firstPort, lastPort = 28000, 29999

// portClaims keeps other Loopwrights from choosing the same TCP ports, by holding the UDP ports of the same numbers.
type portClaims []io.Closer

func (c *portClaims) serviceAddresses(ctx context.Context, frontend netip.AddrPort) (_ map[primitives.ServiceName]netip.AddrPort, err error) {
	addresses := map[primitives.ServiceName]netip.AddrPort{primitives.FrontendService: frontend}
	for _, service := range []primitives.ServiceName{primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService} {
		if addresses[service].IsValid() {
			continue
		}
		if addresses[service], err = c.freeAddress(ctx); err != nil {
			return nil, fmt.Errorf("find a free port for Temporal from %d to %d: %w", firstPort, lastPort, err)
		}
	}
	return addresses, nil
}

func (c *portClaims) freeAddress(ctx context.Context) (address netip.AddrPort, err error) {
	var listen net.ListenConfig
	for _, offset := range rand.Perm(lastPort - firstPort + 1) {
		address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), uint16(firstPort+offset))
		var claim, probe io.Closer
		if claim, err = listen.ListenPacket(ctx, "udp", address.String()); err != nil {
			continue
		}
		*c = append(*c, claim)
		if probe, err = listen.Listen(ctx, "tcp", address.String()); err == nil {
			return address, probe.Close()
		}
	}
	return address, err
}

func (c *portClaims) release() {
	for _, claim := range *c {
		_ = claim.Close() // nothing was written
	}
}
