package database_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

func TestPostgres(t *testing.T) {
	server := postgrestest.Start(t)
	db, err := database.Postgres{URL: "postgres://postgres@" + server.Address + "/postgres", Password: server.Password}.Open(t.Context())
	require.NoError(t, err)
	_, err = db.Exec(t.Context(), `INSERT INTO installation VALUES ($1, $2)`, true, "a\x00")
	require.NoError(t, err)
}
