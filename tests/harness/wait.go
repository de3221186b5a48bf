package harness

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience only bounds a test that has already failed.
const Patience = 3 * time.Minute

// Until waits for a condition, on the calling goroutine so that it may fail the test.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	poll(t, 20*time.Millisecond, what, holds)
}

// UntilAtOnce is Until for a moment that passes quickly.
func UntilAtOnce(t testing.TB, what string, holds func() bool) {
	t.Helper()
	poll(t, time.Millisecond, what, holds)
}

func poll(t testing.TB, interval time.Duration, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for ticks := time.Tick(interval); !holds(); <-ticks {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
