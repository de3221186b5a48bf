package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

const grace = time.Hour

func (r rig) compare(listed ...string) fleet.Differences {
	return must(r.Compare(r.t.Context(), fleet.Listing{Cloud: "here", IDs: listed, Began: time.Now()}, grace))
}

// pass lets time go by, by moving back all that is on record.
func (r rig) pass(d time.Duration) {
	must(r.db.Exec(r.t.Context(), `UPDATE strays SET first_seen = first_seen - $1`, d.Milliseconds()))
	for _, column := range []string{"missing_since", "answered_at", "released_at"} {
		must(r.db.Exec(r.t.Context(), `UPDATE machines SET `+column+` = `+column+` - $1 WHERE `+column+` > 0`, d.Milliseconds()))
	}
}

func ids(machines []fleet.Machine) (ids []string) {
	for _, m := range machines {
		ids = append(ids, m.ID)
	}
	return ids
}

func TestStrayIsWhatNoRecordHasHeldThroughTheGracePeriod(t *testing.T) {
	r := newRig(t)
	listed := []string{"unknown", "fleeting"}
	for _, state := range []fleet.State{fleet.Starting, fleet.Installing, fleet.Ready, fleet.Dead, fleet.Releasing, fleet.Released} {
		r.add(string(state), state)
		listed = append(listed, string(state))
	}
	assert.Equal(t, []string{"released"}, r.compare(listed...).Strays, "what was released needs no grace")
	r.pass(grace / 2)
	assert.Empty(t, r.compare("unknown", "ready").Strays)
	r.pass(grace / 2)
	assert.Equal(t, []string{"released", "unknown"}, r.compare(listed...).Strays, "the grace of one that came back starts again")
}

func TestMachineIsMissingOnceUnlistedAndSilentThroughTheGracePeriod(t *testing.T) {
	r := newRig(t)
	for _, id := range []string{"gone", "answers", "back", "listed"} {
		r.add(id, fleet.Ready)
	}
	r.add("installing", fleet.Installing)
	r.pass(grace)
	assert.Empty(t, r.compare("listed").Missing)
	r.pass(grace / 2)
	assert.Empty(t, r.compare("listed", "back").Missing)
	r.pass(grace / 2)
	require.NoError(t, r.Answered(t.Context(), "answers", ""))
	assert.Equal(t, []string{"gone"}, ids(r.compare("listed").Missing))
}

func TestListingSaysNothingOfAnotherCloudOrOfWhatItCouldNotShowYet(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.add("new", fleet.Starting)
	call := r.call("new", time.Now())
	r.add("new", fleet.Ready)
	require.NoError(t, r.EndCall(ctx, call, "i-1", time.Now().Add(time.Hour)))
	r.compare("stray")
	assert.Zero(t, r.read("new").MissingSince)

	r.add("old", fleet.Ready)
	assert.Empty(t, must(r.Compare(ctx, fleet.Listing{Cloud: "there", Began: time.Now()}, 0)).Strays)
	assert.Zero(t, r.read("old").MissingSince)
	assert.Len(t, must(r.Sweep(ctx, "here")).Strays, 1)
}

func TestReleasedMachineIsForgottenAfterAMonth(t *testing.T) {
	r := newRig(t)
	r.add("old", fleet.Released)
	r.add("pending", fleet.Releasing)
	r.pass(2 * 24 * time.Hour)
	r.add("recent", fleet.Released)
	r.pass(29 * 24 * time.Hour)
	r.compare()
	_, err := r.Machine(t.Context(), "old")
	require.ErrorIs(t, err, store.ErrNotFound)
	assert.ElementsMatch(t, []string{"pending", "recent"}, ids(must(r.List(t.Context(), fleet.Query{WithReleased: true, Limit: 10}))))
}

func TestFailedSweepKeepsTheTimeOfTheLastGoodOne(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.compare("stray")
	require.NoError(t, r.NoteSweep(ctx, "here", ""))
	good := must(r.Sweep(ctx, "here"))
	require.NotZero(t, good.SucceededAt)

	require.NoError(t, r.NoteStray(ctx, "here", "stray", "protected"))
	require.NoError(t, r.NoteSweep(ctx, "here", "down"))
	good.Problem, good.Strays[0].Problem = "down", "protected"
	assert.Equal(t, good, must(r.Sweep(ctx, "here")))
}

func TestSweepOnHoldOnlyReports(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.add("gone", fleet.Ready)
	r.add("released", fleet.Released)
	require.NoError(t, r.HoldSweeps(ctx, "restored"))
	r.compare("newer", "released")
	r.pass(grace)
	assert.Equal(t, fleet.Differences{Withheld: 3}, r.compare("newer", "released"))
	assert.Len(t, must(r.Sweep(ctx, "here")).Strays, 2)
	assert.Equal(t, "restored", must(r.Hold(ctx)).Reason)

	assert.True(t, must(r.LiftHold(ctx)))
	assert.False(t, must(r.LiftHold(ctx)))
	assert.Zero(t, must(r.Hold(ctx)))
	after := r.compare("newer", "released")
	assert.Equal(t, []string{"newer", "released"}, after.Strays)
	assert.Equal(t, []string{"gone"}, ids(after.Missing))
}
