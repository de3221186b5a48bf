package decision

import (
	"context"
	"time"

	"github.com/loopwright/loopwright/drivers/policy"
)

// SleepingWith returns a source of this package with another clock.
func SleepingWith(sleep func(context.Context, time.Duration) error, s policy.Source) policy.Source {
	changed := s.(source)
	changed.sleep = sleep
	return changed
}
