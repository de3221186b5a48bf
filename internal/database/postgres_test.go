package database_test

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

// site is one test's empty database.
type site struct {
	*testing.T
	database.Postgres
	server *postgrestest.Server
	name   string
}

func (s site) open() *database.DB {
	db, err := s.Open(s.Context())
	require.NoError(s, err)
	s.Cleanup(func() { assert.NoError(s, db.Close()) })
	return db
}

func TestPostgres(t *testing.T) {
	server := postgrestest.Start(t, "log_statement=none")
	for name, test := range map[string]func(site){
		"replicas start together":       replicasStartTogether,
		"a newer schema is refused":     newerSchemaIsRefused,
		"column types are SQLite's":     columnTypesAreThoseOfSQLite,
		"a hung writer is dropped":      hungWriterIsDropped,
		"an outage is waited out":       outageIsWaitedOut,
		"a refusal hides the password":  refusalHidesThePassword,
		"an overlong name is permanent": overlongNameIsPermanent,
		"an import copies every table":  importCopiesEveryTable,
		"statements suit their arguments": func(s site) {
			s.open()
			conn, err := server.Connect(s, s.name, "postgres", server.Password)
			require.NoError(s, err)
			statementsSuitTheirArguments(s.T, conn)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := site{T: t, server: server, name: "db_" + strings.ToLower(rand.Text())}
			server.Exec(t, "CREATE DATABASE "+s.name)
			s.Postgres = database.Postgres{URL: "postgres://postgres@" + server.Address + "/" + s.name, Password: server.Password}
			test(s)
		})
	}
}

func replicasStartTogether(s site) {
	keyFile := filepath.Join(s.TempDir(), "secret.key")
	var keys [5][]byte
	var replicas sync.WaitGroup
	for i := range keys {
		replicas.Go(func() {
			db, err := s.Open(s.Context())
			if !assert.NoError(s, err) {
				return
			}
			defer db.Close()
			if vault, err := secrets.Open(s.Context(), db, keyFile); assert.NoError(s, err) {
				keys[i] = vault.Derive("test")
			}
		})
	}
	replicas.Wait()
	for _, key := range keys {
		assert.Equal(s, keys[0], key)
	}

	unshared := filepath.Join(s.TempDir(), "secret.key")
	_, err := secrets.Open(s.Context(), s.open(), unshared)
	assert.ErrorContains(s, err, unshared)
	assert.NoFileExists(s, unshared)
}

func newerSchemaIsRefused(s site) {
	change(s, s.open(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	_, err := s.Await(s.Context(), slog.New(slog.DiscardHandler))
	assert.ErrorContains(s, err, "run the newer Loopwright")
}

func columnTypesAreThoseOfSQLite(s site) {
	assert.ElementsMatch(s, []string{"bigint", "double precision", "text C"}, column(s, s.open().Reader(), `
		SELECT DISTINCT concat_ws(' ', data_type, collation_name) FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name <> 'goose_db_version'`))
}

func hungWriterIsDropped(s site) {
	healthy := s.open()
	s.Stall = time.Second
	hung := s.open()
	require.Error(s, hung.Update(s.Context(), func(q database.Querier) error {
		_, err := q.ExecContext(s.Context(), `INSERT INTO host_keys VALUES ('hung', '')`)
		change(s, healthy, `INSERT INTO host_keys VALUES ('healthy', '')`)
		return err
	}))
	change(s, hung, `INSERT INTO host_keys VALUES ('recovered', '')`)
	assert.Equal(s, []string{"healthy", "recovered"}, column(s, hung.Reader(), `SELECT host_id FROM host_keys ORDER BY 1`))
}

// onLog calls a function for each record.
type onLog func(line string)

func (f onLog) Write(line []byte) (int, error) {
	f(string(line))
	return len(line), nil
}

func outageIsWaitedOut(s site) {
	// The server is behind a door, which hangs up until the wait has been announced.
	door, err := new(net.ListenConfig).Listen(s.Context(), "tcp", "127.0.0.1:0")
	require.NoError(s, err)
	defer door.Close()
	opened, open := context.WithCancel(s.Context())
	defer open()
	go func() {
		for client, err := door.Accept(); err == nil; client, err = door.Accept() {
			go forward(opened, client, s.server.Address)
		}
	}()
	s.URL = strings.Replace(s.URL, s.server.Address, door.Addr().String(), 1)
	db, err := s.Await(s.Context(), slog.New(slog.NewTextHandler(onLog(func(line string) {
		assert.Contains(s, line, "waiting for the database")
		assert.NotContains(s, line, s.Password)
		open()
	}), nil)))
	require.NoError(s, err)
	defer db.Close()
	change(s, db, `INSERT INTO host_keys VALUES ('before', '')`)
	column(s, db.Reader(), `SELECT host_id FROM host_keys`)

	s.server.Exec(s, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '`+s.name+`'`)
	require.EventuallyWithT(s, func(c *assert.CollectT) {
		_, err := db.Exec(s.Context(), `INSERT INTO host_keys VALUES ('after', '') ON CONFLICT DO NOTHING`)
		assert.NoError(c, err)
		found, err := database.All(s.Context(), db.Reader(), database.Column[string], `SELECT host_id FROM host_keys`)
		assert.NoError(c, err)
		assert.Len(c, found, 2)
	}, time.Minute, 10*time.Millisecond)
}

func forward(opened context.Context, client net.Conn, address string) {
	defer client.Close()
	if opened.Err() == nil {
		return
	}
	server, err := new(net.Dialer).DialContext(context.WithoutCancel(opened), "tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}

func refusalHidesThePassword(s site) {
	s.server.Exec(s, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
	at := "@" + s.server.Address
	for target, want := range map[database.Postgres]string{
		{URL: s.URL, Password: "hunter2"}:                                    "password authentication failed",
		{URL: "postgres://postgres:hunter2" + at + "/postgres"}:              "password authentication failed",
		{URL: "postgres://postgres:hunter2/x" + at + "/postgres"}:            "database.url is not like",
		{URL: "postgres://postgres:%hunter2" + at + "/postgres"}:             "database.url is not like",
		{URL: s.URL + "?password=hunter2&sslmode=sure"}:                      "database.url is not like",
		{URL: s.URL + "?password=hunter2&sslmode=verify-ca&sslrootcert=/no"}: "/no",
		{URL: s.URL + "_missing", Password: s.Password}:                      "does not exist",
		{URL: "postgres://postgres" + at + "/latin", Password: s.Password}:   "ENCODING 'UTF8'",
	} {
		_, err := target.Await(s.Context(), slog.New(slog.DiscardHandler))
		require.ErrorContains(s, err, want)
		assert.NotContains(s, err.Error(), "hunter2")
		assert.NotContains(s, err.Error(), s.Password)
	}
}

func overlongNameIsPermanent(s site) {
	db := s.open()
	for _, length := range []int{4000, 40_000} {
		var name strings.Builder
		for name.Len() < length {
			name.WriteString(rand.Text())
		}
		_, err := db.Exec(s.Context(), `INSERT INTO host_keys VALUES ($1, '')`, name.String())
		require.ErrorIs(s, err, database.ErrTooLong)
		assert.True(s, fault.IsPermanent(err))
	}
}
