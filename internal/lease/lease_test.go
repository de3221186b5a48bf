package lease_test

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/lease"
)

func TestARivalIsRefusedUntilTheHolderIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := database.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
		require.NoError(t, err)
		defer db.Close()
		holder, rival := lease.Lease{DB: db, Name: "x", Holder: "a"}, lease.Lease{DB: db, Name: "x", Holder: "b"}
		require.NoError(t, holder.Take(t.Context()))
		require.NoError(t, holder.Take(t.Context()), "a replica, or a restart")
		require.NoError(t, lease.Lease{DB: db, Name: "y", Holder: "b"}.Take(t.Context()))

		alive, die := context.WithCancel(t.Context())
		defer die()
		go func() {
			for clock.Sleep(alive, 2*lease.Interval) == nil {
				assert.NoError(t, holder.Renew(t.Context()))
			}
		}()
		assert.Equal(t, &lease.HeldError{Holder: "a"}, rival.Take(t.Context()))
		die()
		synctest.Wait()
		require.NoError(t, rival.Take(t.Context()))
		assert.Equal(t, &lease.HeldError{Holder: "b"}, holder.Renew(t.Context()))
	})
}
