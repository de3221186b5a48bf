package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func TestExpiryLeavesOutcomesAndWhatStillRuns(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx := t.Context()
	accept := func(id string) store.Operation {
		o := must(s.AcceptInstall(ctx, deployment(id, "install")))
		require.NoError(t, s.AddEvent(ctx, o.ID, store.Info, "", "begun"))
		return o
	}
	running, failed := accept("running"), accept("failed")
	must(s.Abort(ctx, failed.ID, "it does not start"))
	must(s.FinishUndo(ctx, failed.ID, ""))
	for i := range 101 { // more than one batch
		must(s.FinishInstall(ctx, accept(fmt.Sprint("loop-", i)).ID))
	}
	require.NoError(t, s.Expire(ctx, time.Now().Add(-time.Hour)))
	assert.Len(t, must(s.Events(ctx, failed.ID)), 1)

	require.NoError(t, s.Expire(ctx, time.Now().Add(time.Hour)))
	assert.Empty(t, must(s.Events(ctx, failed.ID)))
	assert.Len(t, must(s.Events(ctx, running.ID)), 1)
	assert.Equal(t, []store.Operation{running}, must(s.ListOperations(ctx, store.OperationFilter{}, 200)))
	kept := must(s.ListOperations(ctx, store.OperationFilter{DeploymentID: "failed"}, 10))[0]
	assert.Equal(t, []any{store.Failed, "it does not start"}, []any{kept.Status, kept.Cause})
}
