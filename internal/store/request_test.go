package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func TestWhoAskedOutlastsRetriesAndPassesToTheCleanup(t *testing.T) {
	s, _ := storetest.Open(t)
	ctx, d := t.Context(), deployment("loop", "r1")
	d.Request.By = "user:clamp"
	install := must(s.AcceptInstall(ctx, d))
	assert.Equal(t, "user:clamp", install.Request.By)
	d.Request.By = "token:renewed"
	assert.Equal(t, install, must(s.AcceptInstall(ctx, d)))

	must(s.BeginCreate(ctx, install, resource(time.Time{})))
	must(s.Abort(ctx, install.ID, "broken"))
	must(s.FinishUndo(ctx, install.ID, "stuck"))
	cleanup := must(s.LastOperation(ctx, "loop"))
	assert.Equal(t, store.Cleanup, cleanup.Kind)
	assert.Equal(t, "user:clamp", cleanup.Request.By)
}
