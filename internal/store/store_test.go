package store_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func deployment(id, requestID string, componentNames ...string) store.NewDeployment {
	d := store.NewDeployment{
		ID: id, Incarnation: store.NewIncarnation(), ServiceTypeID: "type", Request: store.Request{ID: requestID, Digest: "digest"},
		Plan: &plan.Plan{Nodes: []plan.Node{{Name: "app", Properties: map[string]any{"big": json.Number("123456789012345678901.0")}}}},
	}
	for _, name := range componentNames {
		d.Components = append(d.Components, store.ComponentName{Instance: store.Instance{Node: "app"}, Name: name})
	}
	return d
}

func resource(inFlightUntil time.Time) store.Resource {
	return store.Resource{Kind: "component", Name: "app", Target: "here", Handle: json.RawMessage(`{}`), InFlightUntil: inFlightUntil}
}

// must unwraps a call that has to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestInstallationKeepsItsID(t *testing.T) {
	s, db := storetest.Open(t)
	assert.Regexp(t, "^[0-9a-f]{32}$", s.Installation())
	assert.Equal(t, s.Installation(), must(store.Open(t.Context(), db)).Installation())
}

func TestPlanComesBackAsItWasWritten(t *testing.T) {
	s, _ := storetest.Open(t)
	d := deployment("loop", "r1")
	must(s.AcceptInstall(t.Context(), d))
	assert.Equal(t, d.Plan.Nodes, must(s.Nodes(t.Context(), d.Incarnation)))
}

func TestComponentNameHasOneHolder(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx := t.Context()
	holder := must(s.AcceptInstall(ctx, deployment("first", "r1", "tca")))

	_, err := s.AcceptInstall(ctx, deployment("second", "r2", "free", "tca"))
	require.ErrorAs(t, err, new(*store.ConflictError))
	assert.ErrorContains(t, err, "component name tca, which deployment first has")
	assert.Equal(t, []string{"first"}, must(s.TakenIDs(ctx, "")), "a refusal stores nothing")

	must(s.Abort(ctx, holder.ID, "broken"))
	must(s.FinishUndo(ctx, holder.ID, ""))
	must(s.AcceptInstall(ctx, deployment("second", "r2", "free", "tca")))
}

func TestAbortedInstallCanNeitherCreateNorSucceed(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx := t.Context()
	install := must(s.AcceptInstall(ctx, deployment("loop", "r1")))
	must(s.AcceptUninstall(ctx, "loop", store.Request{ID: "r2"}))

	_, err := s.BeginCreate(ctx, install, resource(time.Now()))
	require.ErrorIs(t, err, store.ErrFenced)
	assert.Equal(t, store.Processing, must(s.FinishInstall(ctx, install.ID)).Status)
	assert.Equal(t, "cancelled by an uninstall", must(s.Abort(ctx, install.ID, "a later cause")).Cause)
}

func TestCreateStaysInFlightUntilEveryAttemptIsAccountedFor(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx := t.Context()
	install := must(s.AcceptInstall(ctx, deployment("loop", "r1")))
	deadline := time.UnixMilli(1_000_000).UTC()
	recorded := func() store.Resource { return must(s.Resources(ctx, install.Incarnation))[0] }

	refused := must(s.BeginCreate(ctx, install, resource(deadline)))
	require.NoError(t, s.EndCreate(ctx, refused, false))
	assert.Zero(t, recorded().InFlightUntil)
	assert.False(t, recorded().Confirmed)

	must(s.BeginCreate(ctx, install, resource(deadline))) // never heard of again
	elsewhere := resource(deadline.Add(time.Minute))
	elsewhere.Target = "elsewhere"
	retry := must(s.BeginCreate(ctx, install, elsewhere))
	require.NoError(t, s.EndCreate(ctx, retry, true))
	assert.Equal(t, deadline, recorded().InFlightUntil)
	assert.Equal(t, "here", recorded().Target)
	assert.True(t, recorded().Confirmed)

	slow := must(s.BeginCreate(ctx, install, resource(deadline.Add(time.Hour))))
	must(s.BeginCreate(ctx, install, resource(deadline.Add(time.Hour))))
	require.NoError(t, s.EndCreate(ctx, slow, false))
	assert.True(t, recorded().InFlightUntil.After(deadline.Add(time.Hour)), "an earlier attempt does not answer for a later one")
}

func TestCleanupTakesOverWhatARollbackLeft(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx := t.Context()
	install := must(s.AcceptInstall(ctx, deployment("loop", "r1")))
	left := must(s.BeginCreate(ctx, install, resource(time.Now())))
	must(s.Abort(ctx, install.ID, "bad image"))
	assert.Equal(t, "bad image; not everything is removed yet, and a cleanup keeps trying: no answer", must(s.FinishUndo(ctx, install.ID, "no answer")).Cause)

	_, err := s.AcceptInstall(ctx, deployment("loop", "r2"))
	require.ErrorContains(t, err, "still being removed")
	cleanup := must(s.Unfinished(ctx, time.Now()))[0]
	require.NoError(t, s.Strike(ctx, install.Incarnation, left.Resource))
	assert.Equal(t, store.Succeeded, must(s.FinishUndo(ctx, cleanup.ID, "")).Status)
	assert.Equal(t, store.Undone, must(s.Deployment(ctx, "loop")).State)
}

func TestEventsSkipRepeats(t *testing.T) {
	s, _ := storetest.Open(t)
	install := must(s.AcceptInstall(t.Context(), deployment("loop", "r1")))
	for _, line := range [][2]string{{"a", "down"}, {"b", "down"}, {"a", "down"}, {"a", "up"}, {"a", "down"}} {
		require.NoError(t, s.AddEvent(t.Context(), install.ID, store.Info, line[0], line[1]))
	}
	var lines []string
	for _, e := range must(s.Events(t.Context(), install.ID)) {
		lines = append(lines, e.Node+" "+e.Message)
	}
	assert.Equal(t, []string{"a down", "b down", "a up", "a down"}, lines)
}
