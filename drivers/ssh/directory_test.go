package ssh_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/ssh"
)

func TestOnlyADirectoryThatWeMadeIsOurs(t *testing.T) {
	t.Parallel()
	posix := newMachine(t)
	posix.sh(`mkdir ~/theirs`)
	for name, shell := range map[string]func(*ssh.Target){"sh": func(*ssh.Target) {}, "powershell": powerShell} {
		claim := func(directory string) bool {
			ours, err := posix.redial(shell, in(directory)).ClaimDirectory(bounded(t))
			require.NoError(t, err, "%s in %s", directory, name)
			return ours
		}
		assert.False(t, claim("theirs"), name)
		assert.False(t, claim("~"), name)
		assert.True(t, claim("it's new"), name)
		assert.True(t, claim("it's new"), "%s, again", name)

		require.NoError(t, posix.redial(shell, in("it's new")).RemoveDirectory(bounded(t), false))
		assert.Empty(t, posix.sh(`find ~ -name "it's new" -o -name .made-by-loopwright`), name)
	}
}
