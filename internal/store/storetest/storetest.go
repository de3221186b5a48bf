// Package storetest gives tests a store of their own.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/secrets"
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

// Vault returns an empty secret store in db.
func Vault(t testing.TB, db *database.DB) *secrets.Vault {
	t.Helper()
	vault, err := secrets.Open(t.Context(), db, filepath.Join(t.TempDir(), "secret.key"))
	require.NoError(t, err)
	return vault
}
