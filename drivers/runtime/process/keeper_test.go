//go:build linux

package process_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// kill ends the processes that work in a folder.
func kill(t *testing.T, folder string) {
	for _, pid := range running(folder) {
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	require.Eventually(t, func() bool { return len(running(folder)) == 0 }, time.Minute, 10*time.Millisecond)
}

func TestGoingBackFromAFailedMakeRegainsThePort(t *testing.T) {
	r, c, _ := shell(t, `[ -z "$CRASH" ] && exec sleep 600`)
	c.Ports = []runtime.Port{{Container: 8080}}
	apply := func(c runtime.Component) ([]string, error) {
		require.NoError(t, r.Apply(t.Context(), c))
		return r.Await(t.Context(), c, func(runtime.Status) {})
	}
	before, err := apply(c)
	require.NoError(t, err)

	broken := c
	broken.Env = map[string]string{"CRASH": "1"}
	for _, final := range []bool{false, false, true} {
		_, err = apply(broken)
		require.Error(t, err)
		assert.Equal(t, final, fault.IsPermanent(err), err)
	}
	after, err := apply(c)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestApplyLeavesNoSecondCopyOfAProcessWhoseFolderWasDeleted(t *testing.T) {
	r, c, replica := shell(t, "exec sleep 600")
	require.NoError(t, r.Start(t.Context(), c))
	old := running(replica)
	require.NoError(t, os.RemoveAll(filepath.Dir(replica)))
	require.NoError(t, r.Apply(t.Context(), c))
	assert.Len(t, running(replica), 1)
	assert.NotEqual(t, old, running(replica))
}
