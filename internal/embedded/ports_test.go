package embedded

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestServersThatStartTogetherChooseDifferentPorts(t *testing.T) {
	taken := map[netip.AddrPort]bool{}
	for range 50 {
		var claims portClaims
		t.Cleanup(claims.release)
		addresses, err := claims.serviceAddresses(t.Context(), netip.AddrPort{})
		require.NoError(t, err)
		for _, address := range addresses {
			require.False(t, taken[address], address)
			taken[address] = true
		}
	}
}
