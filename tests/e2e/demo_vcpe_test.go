package e2e_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestVCPEDemoRunsAgainAfterAKill(t *testing.T) {
	t.Parallel()
	s := harness.New(t, loopwright(t), harness.Options{})
	s.Launch("demo", "vcpe")
	harness.Until(t, "the demo waits for Ctrl-C", func() bool { return strings.Contains(s.Output(), "Press Ctrl-C") })
	require.Len(t, s.Processes(), 2)

	// The suggested customer is still connected when the server dies.
	suggested := regexp.MustCompile(`curl -X PUT (\S+) .* -d '(.*)'`).FindStringSubmatch(s.Output())
	require.NotNil(t, suggested)
	s.Succeeds(harness.Decode[harness.Operation](t, harness.Do(t, http.MethodPut, suggested[1], suggested[2]), http.StatusAccepted))
	s.Kill()
	first := s.Output()

	s.Launch("demo", "vcpe", "--exit")
	assert.Zero(t, s.Wait())
	assert.Empty(t, s.Processes())
	second := strings.TrimPrefix(s.Output(), first)
	assert.Regexp(t, `(?s)interrupted demo.*home-bremen.*Put the types.*providers are left\n.*\n +there are none`, second)

	story := strings.Join([]string{
		"in Bremen", "mux-hamburg is taken", "mux-munich is passed over", "TUNNEL UP",
		"in Augsburg", "mux-munich is taken", "TUNNEL UP",
		"in Nuremberg", "mux-hamburg is taken", "mux-munich is rejected: it has 0 of 1 free", "TUNNEL UP",
		`mux-hamburg has 2 of 2 tunnels in use; \S+ lists 2`, "VNI 101 is active, for a home in Nuremberg", `mux-munich has 1 of 1 tunnels in use; \S+ lists 1`,
		"in Kiel", "REFUSED[^\n]*no provider fits",
		"409 Conflict: Deployment mux-munich is in use by home-augsburg",
		`mux-hamburg has 0 of 2 tunnels in use; \S+ lists 0`, `mux-munich has 0 of 1 tunnels in use; \S+ lists 0`,
	}, ".*")
	assert.Regexp(t, "(?s)"+story, first)
	assert.Regexp(t, "(?s)"+story, second)
}
