// Package storetest gives tests a store of their own.
package storetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/store"
)

// Open returns an empty store, and the database that the built-in systems share with it.
func Open(t testing.TB) (*store.Store, *database.DB) {
	t.Helper()
	db := databasetest.Open(t)
	records, err := store.Open(t.Context(), db)
	require.NoError(t, err)
	return records, db
}
