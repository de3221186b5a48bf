// Package pace spaces a driver's repeated calls to its cloud.
package pace

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
)

const (
	firstWait   = 100 * time.Millisecond
	longestWait = 5 * time.Second
)

// Backoff doubles with each try, and its second half is random.
func Backoff(try int) time.Duration {
	limit := min(firstWait<<min(try, 10), longestWait)
	return limit/2 + rand.N(limit/2)
}

// Converge repeats step until it has nothing left to wait for, and says what that is if ctx ends first.
func Converge(ctx context.Context, step func() (awaited string, err error)) error {
	for try := 0; ; try++ {
		awaited, err := step()
		if err != nil || awaited == "" {
			return err
		}
		if err := clock.Sleep(ctx, Backoff(try)); err != nil {
			return fmt.Errorf("still waiting for %s: %w", awaited, err)
		}
	}
}
