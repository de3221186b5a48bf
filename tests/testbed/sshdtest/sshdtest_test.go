package sshdtest_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

func TestHostsAreApartAndEndWithTheTest(t *testing.T) {
	var addresses []string
	for i := range 10 {
		addresses = append(addresses, fmt.Sprintf("127.0.99.%d", i+1))
	}
	mark := "/" + rand.Text()
	var last ssh.Target
	t.Run("ten hosts", func(t *testing.T) {
		hosts := sshdtest.Start(t, addresses...)
		keys := map[string]bool{}
		for i := range addresses {
			keys[hosts.HostKey(i)] = true
		}
		assert.Len(t, keys, 10)
		for _, i := range []int{0, 9} {
			last = hosts.Target(i)
			client, err := ssh.Dial(t.Context(), last)
			require.NoError(t, err)
			code, err := client.Run(t.Context(), ssh.Script{Inline: "mkdir " + mark + "; uname -n >name", Sudo: true}, nil)
			require.NoError(t, err)
			require.Zero(t, code)
			require.NoError(t, client.Close())
			name, err := os.ReadFile(filepath.Join(hosts.Home(i), "work/name"))
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprintf("host%d\n", i), string(name))
		}
		assert.NoDirExists(t, mark)
	})
	if last.Address != "" {
		_, err := ssh.Dial(t.Context(), last)
		require.ErrorContains(t, err, "connection refused")
	}
}
