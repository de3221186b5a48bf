package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func idleDeployment(t *testing.T, s *store.Store, id string) store.Idle {
	install := must(s.AcceptInstall(t.Context(), deployment(id, id)))
	_, err := s.Idle(t.Context(), id)
	require.ErrorAs(t, err, new(*store.ConflictError))
	must(s.FinishInstall(t.Context(), install.ID))
	return must(s.Idle(t.Context(), id))
}

func finding(object, problem string) store.Drift {
	return store.Drift{DriftKey: store.DriftKey{Instance: store.Instance{Node: "app"}, Object: object}, Problem: problem}
}

func everyRow(store.Drift) bool { return true }

func findingsOf(t *testing.T, s *store.Store, id string) (lines []string) {
	for _, row := range must(s.Drift(t.Context(), id, store.DriftKey{}, 100)) {
		lines = append(lines, row.Object+" "+row.Problem)
	}
	return lines
}

func TestACheckReplacesOnlyTheFindingsThatItCovers(t *testing.T) {
	s, db := storetest.Open(t)
	ctx, d := t.Context(), idleDeployment(t, s, "loop")
	process := finding("process", "missing")
	process.OfRuntime = true
	ofRecords := func(row store.Drift) bool { return !row.OfRuntime }
	require.NoError(t, s.RecordDrift(ctx, d, everyRow, []store.Drift{process, finding("a", "edited"), finding("b", "edited"), finding("c", "edited")}))
	must(db.Exec(ctx, `UPDATE drift SET since = 1`))

	reworded := finding("a", "edited")
	reworded.Detail = "in another way"
	require.NoError(t, s.RecordDrift(ctx, d, ofRecords, []store.Drift{reworded, finding("b", "missing")}))
	assert.Equal(t, []string{"a edited", "b missing", "process missing"}, findingsOf(t, s, "loop"))
	rows := must(s.Drift(ctx, "", store.DriftKey{}, 2))
	assert.Equal(t, reworded.Detail, rows[0].Detail)
	assert.EqualValues(t, 1, rows[0].Since.UnixMilli(), "the same problem keeps its age")
	assert.Greater(t, rows[1].Since.UnixMilli(), int64(1))
	assert.Len(t, must(s.Drift(ctx, "", rows[1].DriftKey, 2)), 1)
}

func TestAFindingThatRacedWithAnOperationIsDropped(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx, before := t.Context(), idleDeployment(t, s, "loop")
	require.NoError(t, s.RecordDrift(ctx, before, everyRow, []store.Drift{finding("old", "missing")}))
	late := []store.Drift{finding("late", "missing")}

	heal := must(s.AcceptHeal(ctx, "loop", "test", store.Request{ID: "heal"}))
	assert.Empty(t, must(s.IdleDeployments(ctx, "", 10)))
	require.NoError(t, s.RecordDrift(ctx, before, everyRow, late))
	assert.Equal(t, []string{"old missing"}, findingsOf(t, s, "loop"))

	for heal.Status == store.Processing {
		heal = must(s.Advance(ctx, heal.ID, heal.Stage, ""))
	}
	assert.Empty(t, findingsOf(t, s, "loop"), "a heal clears the findings")
	require.NoError(t, s.RecordDrift(ctx, before, everyRow, late))
	assert.Empty(t, findingsOf(t, s, "loop"))
}

func TestOnlyWhatIsKnownToHaveDriftedIsForRepair(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx := t.Context()
	for id, found := range map[string][]store.Drift{
		"sound": nil, "drifted": {finding("a", "missing"), finding("b", "edited")},
		"unknown": {finding("a", store.Unknown)}, "both": {finding("a", "missing"), finding("b", store.Unknown)},
	} {
		require.NoError(t, s.RecordDrift(ctx, idleDeployment(t, s, id), everyRow, found))
	}
	assert.Equal(t, []store.Idle{must(s.Idle(ctx, "drifted"))}, must(s.IdleDrifted(ctx, "", 10)))
	assert.Len(t, must(s.IdleDeployments(ctx, "both", 10)), 3)
	drifted, unknown, err := s.CountDrift(ctx)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2}, []int{drifted, unknown})
}
