package database_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
)

func importCopiesEveryTable(s site) {
	source, err := database.Open(s.Context(), filepath.Join(s.TempDir(), "source.db"))
	require.NoError(s, err)
	defer source.Close()
	// With the same value in every column of a type, each reference finds its row.
	change(s, source, `DELETE FROM policy_state`)
	tables := column(s, source.Reader(), `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence')`)
	require.NoError(s, source.Update(s.Context(), func(q database.Querier) error {
		_, err := q.ExecContext(s.Context(), `PRAGMA defer_foreign_keys = on`)
		for _, table := range tables {
			values := column(s, q, `SELECT CASE type WHEN 'TEXT' THEN '''used''' ELSE '1' END FROM pragma_table_info($1)`, table)
			_, failure := q.ExecContext(s.Context(), "INSERT INTO "+table+" VALUES ("+strings.Join(values, ",")+")")
			err = errors.Join(err, failure)
		}
		return err
	}))
	const more = 120
	for i := range more {
		change(s, source, `INSERT INTO host_keys VALUES ($1, $2)`, fmt.Sprint(i), []byte("\x00\xff"))
	}

	interrupted := errors.New("interrupted")
	_, err = s.Import(s.Context(), source, func() error { return interrupted })
	require.ErrorIs(s, err, interrupted)
	copied, err := s.Import(s.Context(), source, func() error { return nil })
	require.NoError(s, err)
	assert.EqualValues(s, len(tables)+more, copied)
	target := s.open()
	for _, query := range []string{`SELECT host_id || host_key FROM host_keys ORDER BY host_id`, `SELECT clock FROM policy_state`, `SELECT value FROM samples`} {
		assert.Equal(s, column(s, source.Reader(), query), column(s, target.Reader(), query))
	}

	_, err = s.Import(s.Context(), source, func() error { return nil })
	assert.ErrorIs(s, err, database.ErrNotEmpty)
}
