// Package databasetest gives tests a database of their own: on SQLite, or on
// the PostgreSQL server that the environment names.
package databasetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
)

// serverVariable holds the URL of a throwaway server. .ci/with-postgres sets it.
const serverVariable = "LOOPWRIGHT_TEST_POSTGRES"

// OnPostgres reports whether this run's databases are on PostgreSQL.
func OnPostgres() bool { return os.Getenv(serverVariable) != "" }

// Open returns an empty, migrated database that is removed when the test ends.
func Open(t testing.TB) *database.DB {
	t.Helper()
	return Shared(t)()
}

// Shared makes one empty database. Each call of the result opens it as another process would.
func Shared(t testing.TB) func() *database.DB {
	t.Helper()
	var open func(context.Context) (*database.DB, error)
	if OnPostgres() {
		open = database.Postgres{URL: create(t, os.Getenv(serverVariable)), MaxConnections: 5}.Open
	} else {
		path := filepath.Join(t.TempDir(), "test.db")
		open = func(ctx context.Context) (*database.DB, error) { return database.Open(ctx, path) }
	}
	return func() *database.DB {
		t.Helper()
		db, err := open(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, db.Close()) })
		return db
	}
}

// create copies a migrated template, and returns the copy's URL.
func create(t testing.TB, server string) string {
	address, err := url.Parse(server)
	require.NoError(t, err)
	urlOf := func(name string) string {
		address.Path = "/" + name
		return address.String()
	}
	ctx := context.WithoutCancel(t.Context())
	admin, err := pgx.Connect(ctx, server)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, admin.Close(ctx)) })
	run := func(statement string) int64 {
		result, err := admin.Exec(ctx, statement)
		require.NoError(t, err)
		return result.RowsAffected()
	}

	run("SELECT pg_advisory_lock(1)") // whichever package comes first makes the template
	if run("SELECT FROM pg_database WHERE datname = 'migrated'") == 0 {
		run("CREATE DATABASE migrated")
		db, err := database.Postgres{URL: urlOf("migrated")}.Open(ctx)
		require.NoError(t, err)
		require.NoError(t, db.Close())
	}
	run("SELECT pg_advisory_unlock(1)")

	name := "test_" + strings.ToLower(rand.Text())
	run("CREATE DATABASE " + name + " TEMPLATE migrated STRATEGY FILE_COPY")
	t.Cleanup(func() { run("DROP DATABASE " + name + " WITH (FORCE)") })
	return urlOf(name)
}
