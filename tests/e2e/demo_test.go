package e2e_test

import (
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestDemoRunsAgainHoweverItEnded(t *testing.T) {
	t.Parallel()
	s := harness.New(t, loopwright(t), harness.Options{})
	runs := 0
	untilItStaysUp := func() {
		s.Launch("demo")
		runs++
		harness.Until(t, "the demo waits for Ctrl-C", func() bool { return strings.Count(s.Output(), "Press Ctrl-C") == runs })
		require.Len(t, s.Processes(), 1)
	}

	untilItStaysUp()
	assert.Contains(t, s.Output(), "ALERT MAJOR ONSET: CPU use on vrouter-01 is 87")
	assert.Contains(t, s.Output(), "threshold went from 80 to 60")
	assert.Contains(t, s.Output(), "ALERT CRITICAL ONSET: CPU use on vrouter-01 is 87")
	assert.Contains(t, s.Output(), "processing: Fetch policy")
	s.Stop()
	assert.Empty(t, s.Processes())

	untilItStaysUp()
	s.Kill()

	s.Launch("demo", "--exit")
	assert.Zero(t, s.Wait())
	assert.Equal(t, 3, strings.Count(s.Output(), "ALERT MAJOR"))
	assert.Equal(t, 3, strings.Count(s.Output(), "ALERT CRITICAL"))
	assert.Empty(t, s.Processes())
}

func TestDemoInterruptedHalfwayLeavesNothing(t *testing.T) {
	t.Parallel()
	s := harness.New(t, loopwright(t), harness.Options{})
	s.Launch("demo")
	harness.UntilAtOnce(t, "the install is accepted", func() bool { return strings.Contains(s.Output(), "202 Accepted") })
	s.Stop()
	assert.Contains(t, s.Output(), "uninstall succeeded")
	assert.Empty(t, s.Processes())
}

func TestDemoSuggestsCommandsThatWork(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the demo's suggestions need curl")
	}
	s := harness.New(t, loopwright(t), harness.Options{})
	s.Launch("demo")
	harness.Until(t, "the demo waits for Ctrl-C", func() bool { return strings.Contains(s.Output(), "Press Ctrl-C") })
	tried := 0
	for line := range strings.Lines(s.Output()) {
		if command := strings.TrimSpace(line); strings.HasPrefix(command, "curl ") {
			output, err := exec.CommandContext(t.Context(), "sh", "-c", command+" --fail --silent --show-error --noproxy '*'").CombinedOutput()
			require.NoError(t, err, "%s: %s", command, output)
			tried++
		}
	}
	assert.Equal(t, 6, tried)

	typeID := harness.Get[struct{ ServiceTypeID string }](t, s.URL("/dcae-deployments/demo-tca")).ServiceTypeID
	s.Succeeds(s.Install("mine", typeID, nil))
	s.Stop()
	assert.Contains(t, s.Output(), "Still installed, and running on: "+s.URL("/dcae-deployments/mine"))
}

func TestPortInUseNamesItsFlag(t *testing.T) {
	t.Parallel()
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	for _, flag := range []string{"--listen", "--cbs-listen", "--cbs-tls-listen", "--ui-listen", "--temporal-listen"} {
		s := harness.New(t, loopwright(t), harness.Options{})
		s.Launch("demo", "--exit", flag, taken.Addr().String())
		assert.Equal(t, 1, s.Wait())
		assert.Equal(t, "loopwright: "+taken.Addr().String()+" is already in use: stop what is there, or choose another address with "+flag+"\n", s.Output())
		assert.NoDirExists(t, s.DataDir())
	}
}

func TestSecondServerOnOneDataDirectoryIsRefused(t *testing.T) {
	t.Parallel()
	first := serve(t, "")
	second := harness.New(t, loopwright(t), harness.Options{})
	second.Launch("serve", "--data-dir", first.DataDir())
	assert.Equal(t, 1, second.Wait())
	assert.Contains(t, second.Output(), "--data-dir")
}
