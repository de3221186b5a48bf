package legacy

import (
	"time"

	"github.com/loopwright/loopwright/drivers/policy"
)

// PingingEvery returns a source of this package with another pace.
func PingingEvery(interval time.Duration, s policy.Source) policy.Source {
	return source{s.(source).client, interval}
}
