// Package console_test drives the console in headless Chromium, against the real binary.
package console_test

import (
	"flag"
	"net/http"
	"testing"

	"github.com/loopwright/loopwright/examples"
)

const policyID = "sample.Config_MS_cpu"

func TestMain(m *testing.M) {
	// The parts mostly wait, so more can run at once than there are cores. -parallel still wins.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	m.Run()
}

// The parts share one server and one browser. Each brings its own deployments.
func TestConsole(t *testing.T) {
	chromium := findChromium(t)
	s := newSite(t)
	browser := startBrowser(t, chromium)
	as := func(role string, part func(*testing.T, *tab)) func(*testing.T) {
		return func(t *testing.T) {
			b := s.open(browser, t)
			if role != "" {
				b.signIn(role)
			}
			part(t, b)
		}
	}

	t.Run("an empty site", as("operator", emptySite))

	s.call(t, http.MethodPut, "policies/"+policyID, string(examples.Policy()))
	s.register(t, "cpu-loop", testdata(t, "loop.yaml"))
	s.register(t, "build-host", testdata(t, "machine.yaml"))

	t.Run("at work", func(t *testing.T) {
		for name, part := range map[string]func(*testing.T){
			"life of a deployment": as("operator", lifeOfADeployment),
			"cancel and failure":   as("operator", cancelAndFailure),
			"machines and pools":   as("viewer", machinesAndPools),
			"providers":            as("operator", providers),
			"markup":               as("operator", markupStaysText),
			"signing in":           as("", signingIn),
			"keyboard and theme":   as("viewer", keyboardAndTheme),
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				part(t)
			})
		}
	})
	t.Run("trouble", as("viewer", trouble))
	t.Run("a large site", as("operator", largeSite))
}
