package database_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

func change(t testing.TB, db *database.DB, statement string, args ...any) {
	t.Helper()
	_, err := db.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
}

func column(t testing.TB, q database.Querier, query string, args ...any) []string {
	t.Helper()
	found, err := database.All(t.Context(), q, database.Column[string], query, args...)
	require.NoError(t, err)
	return found
}

// tick loses a count unless it runs alone.
func tick(t testing.TB, db *database.DB) error {
	return db.Update(t.Context(), func(q database.Querier) error {
		clock, err := database.Column[int64](q.QueryRowContext(t.Context(), `SELECT clock FROM policy_state`))
		if err == nil {
			_, err = q.ExecContext(t.Context(), `UPDATE policy_state SET clock = $1`, clock+1)
		}
		return err
	})
}

func TestWritersOfAllProcessesTakeTurns(t *testing.T) {
	open := databasetest.Shared(t)
	var processes sync.WaitGroup
	for range 3 {
		db := open()
		processes.Go(func() {
			for range 15 {
				assert.NoError(t, tick(t, db))
				_, err := db.Exec(t.Context(), `UPDATE policy_state SET clock = clock + 1`)
				assert.NoError(t, err)
			}
		})
	}
	processes.Wait()
	assert.Equal(t, []string{"90"}, column(t, open().Reader(), `SELECT clock FROM policy_state`))
}

func TestViewIsOneSnapshotAndCannotWrite(t *testing.T) {
	db := databasetest.Open(t)
	require.Error(t, db.View(t.Context(), func(q database.Querier) error {
		before := column(t, q, `SELECT clock FROM policy_state`)
		require.NoError(t, tick(t, db))
		assert.Equal(t, before, column(t, q, `SELECT clock FROM policy_state`))
		_, err := q.ExecContext(t.Context(), `DELETE FROM host_keys`)
		return err
	}))
}

func TestTextHoldsAnyBytes(t *testing.T) {
	db := databasetest.Open(t)
	for _, text := range []string{"", "\x00", "a\x00b", "\xff\xfe", "é\xc3", "\uFFFD", "\uFDD0", "\uFDD000", "\xef\xb7", `\x00`, "\xed\xa0\x80"} {
		change(t, db, `INSERT INTO host_keys VALUES ($1, $1)`, text)
		require.NoError(t, db.View(t.Context(), func(q database.Querier) error {
			const query = `SELECT host_key FROM host_keys WHERE host_id = $1`
			assert.Equal(t, []string{text}, column(t, q, query, text))
			prepared, err := q.(*sql.Tx).PrepareContext(t.Context(), query)
			require.NoError(t, err)
			found, err := database.Column[string](prepared.QueryRowContext(t.Context(), text))
			assert.Equal(t, text, found)
			return err
		}))
	}
}

func TestTextOrdersByBytesAndIntegersAreWide(t *testing.T) {
	db, sorted := databasetest.Open(t), []string{"B", "Z", "_", "a", "a-b", "ab", "é"}
	for _, owner := range sorted {
		change(t, db, `INSERT INTO kv_services VALUES ($1, $2, '', '', '')`, owner, int64(1)<<40)
	}
	assert.Equal(t, sorted, column(t, db.Reader(), `SELECT owner FROM kv_services ORDER BY owner`))
	sum, err := database.Column[int64](db.Reader().QueryRowContext(t.Context(), `SELECT SUM(instance) FROM kv_services`))
	require.NoError(t, err)
	assert.Equal(t, int64(7)<<40, sum)
}

func TestSnapshotOfTwoFilesIsOfOneInstant(t *testing.T) {
	dir := t.TempDir()
	open := func(name string) *database.DB {
		db, err := database.Open(t.Context(), filepath.Join(dir, name))
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, db.Close()) })
		return db
	}
	first, second, done := open("first"), open("second"), make(chan struct{})
	var writer sync.WaitGroup
	defer writer.Wait()
	defer close(done)
	writer.Go(func() {
		for assert.NoError(t, tick(t, first)) && assert.NoError(t, tick(t, second)) {
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for round := range 5 {
		copyOf := func(name string) *database.FileCopy {
			return &database.FileCopy{From: filepath.Join(dir, name), To: filepath.Join(dir, fmt.Sprint(name, round))}
		}
		require.NoError(t, database.Snapshot(t.Context(), *copyOf("first"), copyOf("second")))
		clock := func(name string) int {
			value, err := database.Column[int](open(fmt.Sprint(name, round)).Reader().QueryRowContext(t.Context(), `SELECT clock FROM policy_state`))
			require.NoError(t, err)
			return value
		}
		assert.Contains(t, []int{0, 1}, clock("first")-clock("second"))
	}
}

// BenchmarkUpdate is a durable transaction of one read and one write, from one process and from several.
func BenchmarkUpdate(b *testing.B) {
	server, file := postgrestest.Start(b, "fsync=on", "log_statement=none"), filepath.Join(b.TempDir(), "bench.db")
	postgres := database.Postgres{URL: "postgres://postgres@" + server.Address + "/postgres", Password: server.Password}
	for name, open := range map[string]func() (*database.DB, error){
		"SQLite":     func() (*database.DB, error) { return database.Open(b.Context(), file) },
		"PostgreSQL": func() (*database.DB, error) { return postgres.Open(b.Context()) },
	} {
		for _, processes := range []int{1, 4} {
			b.Run(fmt.Sprint(name, "/", processes), func(b *testing.B) {
				var writers sync.WaitGroup
				turns := make(chan struct{})
				for range processes {
					db, err := open()
					require.NoError(b, err)
					writers.Go(func() {
						defer db.Close()
						for range turns {
							assert.NoError(b, tick(b, db))
						}
					})
				}
				for b.Loop() {
					turns <- struct{}{}
				}
				close(turns)
				writers.Wait()
			})
		}
	}
}
