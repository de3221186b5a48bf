package database_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

func TestDatabaseOfANewerVersionIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "what? #1 100%.db")
	db, err := database.Open(t.Context(), path)
	require.NoError(t, err)
	_, err = db.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	_, err = database.Open(t.Context(), path)
	assert.ErrorContains(t, err, "run the newer Loopwright")
}

func TestOnlyTheOwnerReadsTheFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private.db")
	db, err := database.Open(t.Context(), path)
	require.NoError(t, err)
	defer db.Close()
	for _, file := range []string{path, path + "-wal"} {
		info, err := os.Stat(file)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm(), file)
	}
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	db, refused := databasetest.Open(t), errors.New("refused")
	require.ErrorIs(t, db.Update(t.Context(), func(q database.Querier) error {
		_, err := q.ExecContext(t.Context(), `INSERT INTO installation VALUES (1, 'id')`)
		return errors.Join(err, refused)
	}), refused)
	ids, err := database.All(t.Context(), db.Reader(), database.Column[string], `SELECT id FROM installation`)
	require.NoError(t, err)
	assert.Empty(t, ids)
}
