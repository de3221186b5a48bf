package samplemux

import (
	"encoding/binary"
	"errors"
	"net"
)

// A VXLAN header has a flag in its first byte, and the VNI in the three from the fifth on.
const (
	headerBytes = 8
	hasVNI      = 0x08
)

// Frame puts a payload in the tunnel of a VNI.
func Frame(vni int, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{hasVNI, 0, 0, 0}, uint32(vni)<<8), payload...)
}

// loopBack returns each frame of an active tunnel to its sender and drops all others, until the socket is closed.
func loopBack(socket net.PacketConn, tunnels *table) error {
	frame := make([]byte, 1<<16)
	for {
		size, sender, err := socket.ReadFrom(frame)
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		if size >= headerBytes && frame[0]&hasVNI != 0 && tunnels.carry(int(binary.BigEndian.Uint32(frame[4:])>>8)) {
			_, _ = socket.WriteTo(frame[:size], sender) // a tunnel may lose frames
		}
	}
}
