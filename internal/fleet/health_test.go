package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/fleet"
)

func TestSilenceCountsFromItsStartUnlessExcused(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.add("m", fleet.Ready)
	must(r.db.Exec(ctx, `UPDATE machines SET silent_since = 1000`))

	require.NoError(t, r.Silent(ctx, "m", "no route"))
	assert.EqualValues(t, 1000, must(r.Machine(ctx, "m")).SilentSince.UnixMilli())

	before := time.Now().Truncate(time.Millisecond)
	require.NoError(t, r.Excused(ctx, "m", "no route to any"))
	assert.False(t, must(r.Machine(ctx, "m")).SilentSince.Before(before))
}
