package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// must unwraps a call that has to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a fleet, and an install that may add to it.
type rig struct {
	*fleet.Fleet
	t       *testing.T
	db      *database.DB
	store   *store.Store
	install store.Operation
}

func newRig(t *testing.T) rig {
	records, db := storetest.Open(t)
	install := must(records.AcceptInstall(t.Context(), store.NewDeployment{ID: "loop", Incarnation: store.NewIncarnation(), Plan: &plan.Plan{}}))
	return rig{fleet.New(db), t, db, records, install}
}

// request is for a machine of the cloud "here".
func (r rig) request(id, node string) fleet.Machine {
	return fleet.Machine{
		Ref: cloud.Ref{ID: id}, OperationID: r.install.ID, Cloud: "here",
		Place: fleet.Place{DeploymentID: "loop", Incarnation: r.install.Incarnation, Instance: store.Instance{Node: node}},
	}
}

// add takes a new machine as far as a state, in a place of its own.
func (r rig) add(id string, state fleet.State) {
	ctx := r.t.Context()
	require.NoError(r.t, r.Record(ctx, r.request(id, id)))
	for _, advance := range []func() error{
		func() error { return r.Reached(ctx, id, cloud.Machine{}) },
		func() error { return r.Verified(ctx, id) },
		func() error { _, err := r.Died(ctx, id, "silent"); return err },
		func() error { return r.BeginRelease(ctx, id, "returned") },
		func() error { return r.EndRelease(ctx, id) },
	} {
		if r.read(id).State != state {
			require.NoError(r.t, advance())
		}
	}
	require.Equal(r.t, state, r.read(id).State)
}

func (r rig) read(id string) fleet.Machine { return must(r.Machine(r.t.Context(), id)) }

func (r rig) call(id string, until time.Time) fleet.Call {
	return must(r.BeginCall(r.t.Context(), id, "account", []byte("{}"), until))
}

func TestAbortedOperationCanNeitherRecordNorCall(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.add("a", fleet.Starting)
	must(r.store.Abort(ctx, r.install.ID, "cancelled"))

	require.ErrorIs(t, r.Record(ctx, r.request("b", "b")), fleet.ErrWithdrawn)
	_, err := r.BeginCall(ctx, "a", "account", nil, time.Now())
	require.ErrorIs(t, err, fleet.ErrWithdrawn)
	assert.Empty(t, r.read("a").Target)
	assert.Len(t, must(r.Held(ctx)), 1)
}

func TestNothingBringsBackAMachineThatIsOnItsWayOut(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	for _, state := range []fleet.State{fleet.Dead, fleet.Releasing, fleet.Released} {
		id := string(state)
		r.add(id, state)
		require.NoError(t, r.Record(ctx, r.request(id, id)))
		_, err := r.BeginCall(ctx, id, "account", nil, time.Now())
		require.ErrorIs(t, err, fleet.ErrWithdrawn)
		require.ErrorIs(t, r.Reached(ctx, id, cloud.Machine{}), fleet.ErrWithdrawn)
		require.ErrorIs(t, r.Verified(ctx, id), fleet.ErrWithdrawn)
		assert.False(t, must(r.Died(ctx, id, "again")))
		assert.Equal(t, state, r.read(id).State)
		assert.Equal(t, "silent", r.read(id).Cause, "the first cause stays")
	}
}

func TestPlaceHasOneMachineThatIsNotReleased(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	first, second := r.request("first", "host"), r.request("second", "host")
	require.NoError(t, r.Record(ctx, first))
	require.NoError(t, r.Record(ctx, first), "a repeat")
	require.NoError(t, r.EndRelease(ctx, "first"))
	require.Error(t, r.Record(ctx, second), "a release that has not begun cannot end")
	require.NoError(t, r.BeginRelease(ctx, "first", "timeout"))
	require.NoError(t, r.Pending(ctx, "first", "no answer"))
	assert.Equal(t, "no answer", r.read("first").Problem)
	require.Error(t, r.Record(ctx, second), "the release is pending")

	require.NoError(t, r.EndRelease(ctx, "first"))
	require.NoError(t, r.Record(ctx, second))
	require.NoError(t, r.Record(ctx, first), "a repeat by a workflow that was started again")
	require.NoError(t, r.BeginRelease(ctx, "first", "again"))
	assert.Equal(t, "second", must(r.At(ctx, first.Incarnation, first.Instance)).ID)
}

func TestFirstCallFixesTheTargetAndTheRequest(t *testing.T) {
	r := newRig(t)
	r.add("a", fleet.Starting)
	r.call("a", time.Now())
	retry := must(r.BeginCall(t.Context(), "a", "elsewhere", []byte(`{"changed": true}`), time.Now()))
	assert.Equal(t, "account", retry.Target)
	assert.Equal(t, "{}", string(retry.Request))
}

func TestCallAnswersOnlyForItself(t *testing.T) {
	r := newRig(t)
	deadline := time.UnixMilli(1_000_000).UTC()
	end := func(c fleet.Call) time.Time {
		require.NoError(t, r.EndCall(t.Context(), c, "", time.Time{}))
		return r.read(c.ID).InFlightUntil
	}
	r.add("a", fleet.Starting)
	assert.Zero(t, end(r.call("a", deadline)))

	r.call("a", deadline) // never heard of again
	assert.Equal(t, deadline, end(r.call("a", deadline.Add(time.Minute))), "a retry does not answer for it")

	for id, until := range map[string]time.Time{"sooner": deadline.Add(-time.Minute), "same": deadline, "later": deadline.Add(time.Minute)} {
		r.add(id, fleet.Starting)
		slow := r.call(id, deadline)
		r.call(id, until)
		assert.False(t, end(slow).Before(until), "an earlier call does not answer for one that overlaps it: %s", id)
	}
}

func TestReleaseIsSettledOnlyOnceNothingCanAppear(t *testing.T) {
	r, ctx, now := newRig(t), t.Context(), time.Now()
	r.add("a", fleet.Starting)
	call := r.call("a", now.Add(time.Hour))
	require.NoError(t, r.BeginRelease(ctx, "a", "cancelled"))
	assert.False(t, r.read("a").Settled(now.Add(59*time.Minute)))
	assert.True(t, r.read("a").Settled(now.Add(61*time.Minute)))

	require.NoError(t, r.EndCall(ctx, call, "i-1", now.Add(5*time.Minute)))
	assert.Equal(t, "i-1", r.read("a").CloudID, "a reply counts even after the release has begun")
	assert.False(t, r.read("a").Settled(now.Add(4*time.Minute)))
	assert.True(t, r.read("a").Settled(now.Add(6*time.Minute)))

	require.NoError(t, r.Ended(ctx, "a"))
	assert.True(t, r.read("a").Settled(now))
}

func TestHostKeyIsPinnedUntilTheRelease(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.add("a", fleet.Releasing)
	assert.Equal(t, "first", must(r.Pin(ctx, "a", "first")))
	assert.Equal(t, "first", must(r.Pin(ctx, "a", "second")))
	require.NoError(t, r.EndRelease(ctx, "a"))
	assert.Equal(t, "second", must(r.Pin(ctx, "a", "second")))
}
