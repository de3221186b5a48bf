package database

import (
	"errors"
	"strings"
	"syscall"
)

// noticeDeadPeer gives up on a host that acknowledges nothing, as after a failover.
// The kernel would otherwise keep the one writing connection for a quarter of an hour.
func noticeDeadPeer(network, _ string, socket syscall.RawConn) error {
	const tcpUserTimeout, milliseconds = 0x12, 30_000
	if !strings.HasPrefix(network, "tcp") {
		return nil
	}
	var refused error
	err := socket.Control(func(fd uintptr) {
		refused = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, tcpUserTimeout, milliseconds)
	})
	return errors.Join(err, refused)
}
