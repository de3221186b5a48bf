package backup_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/backup"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir, name string) *database.DB {
	db := must(database.Open(t.Context(), filepath.Join(dir, name)))
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func names(dir string) []string { return must(fs.Glob(os.DirFS(dir), "*")) }

// site is a data directory in use, with its key elsewhere.
type site struct {
	backup.Source
	db           *database.DB
	installation string
}

func newSite(t *testing.T) site {
	s := site{Source: backup.Source{Dir: t.TempDir(), KeyFile: filepath.Join(t.TempDir(), "elsewhere.key")}}
	s.db = open(t, s.Dir, "loopwright.db")
	s.installation = must(store.Open(t.Context(), s.db)).Installation()
	must(secrets.Open(t.Context(), s.db, s.KeyFile))
	write(t, filepath.Join(s.Dir, "certs", "ca.pem"), "authority")
	return s
}

func (s site) take(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "backup.zip")
	must(s.Take(t.Context(), file))
	return file
}

func TestRestoreBringsBackEveryPartAndHoldsSweeps(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	must(open(t, s.Dir, "temporal.db").Exec(t.Context(), `INSERT INTO host_keys VALUES ('only in', 'the journal')`))
	file := s.take(t)
	assert.Equal(t, fs.FileMode(0o600), must(os.Stat(file)).Mode())
	assert.Equal(t, []string{"backup.zip"}, names(filepath.Dir(file)))
	_, err := s.Take(t.Context(), file)
	assert.ErrorContains(t, err, "exists")

	assert.Equal(t, s.installation, must(backup.Restore(t.Context(), file, dir)).Installation)
	assert.Equal(t, []string{"certs", "loopwright.db", "secret.key", "temporal.db"}, names(dir))
	assert.Equal(t, must(os.ReadFile(s.KeyFile)), must(os.ReadFile(filepath.Join(dir, "secret.key"))))
	assert.Equal(t, "authority", string(must(os.ReadFile(filepath.Join(dir, "certs", "ca.pem")))))
	assert.Equal(t, "the journal", must(database.Column[string](open(t, dir, "temporal.db").Reader().QueryRowContext(t.Context(), `SELECT host_key FROM host_keys`))))
	assert.True(t, must(fleet.New(open(t, dir, "loopwright.db")).Hold(t.Context())).Held)
	assert.False(t, must(fleet.New(s.db).Hold(t.Context())).Held)

	_, err = backup.Restore(t.Context(), file, dir)
	assert.ErrorContains(t, err, "is not empty")
	assert.NoError(t, backup.RequireStore(dir))
}

func TestBackupNeedsAStoreAndItsKey(t *testing.T) {
	t.Parallel()
	s, out, wrongKey := newSite(t), t.TempDir(), filepath.Join(t.TempDir(), "key")
	write(t, wrongKey, strings.Repeat("0", 64))
	for source, want := range map[backup.Source]string{
		{Dir: t.TempDir()}:              "--data-dir",
		{Dir: s.Dir}:                    "secrets.key_file",
		{Dir: s.Dir, KeyFile: wrongKey}: "is not the key",
	} {
		_, err := source.Take(t.Context(), filepath.Join(out, "backup.zip"))
		assert.ErrorContains(t, err, want)
		assert.Empty(t, names(out))
	}
}

// edited returns a sound archive in which one file has had a replacement made.
func edited(t *testing.T, original []byte, name, from, to string) string {
	var result bytes.Buffer
	reader, writer := must(zip.NewReader(bytes.NewReader(original), int64(len(original)))), zip.NewWriter(&result)
	for _, file := range reader.File {
		content := string(must(fs.ReadFile(reader, file.Name)))
		if file.Name == name {
			require.Contains(t, content, from)
			content = strings.Replace(content, from, to, 1)
		}
		must(must(writer.Create(file.Name)).Write([]byte(content)))
	}
	require.NoError(t, writer.Close())
	return result.String()
}

func TestUnfitBackupIsRefusedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	good := must(os.ReadFile(s.take(t)))
	flipped := bytes.Clone(good)
	flipped[len(flipped)/2] ^= 0xff
	must(s.db.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`))

	for name, c := range map[string]struct{ content, want string }{
		"empty":         {"", "damaged"},
		"cut short":     {string(good[:len(good)-30]), "damaged"},
		"flipped byte":  {string(flipped), "damaged"},
		"changed file":  {edited(t, good, "certs/ca.pem", "authority", "Authority"), "checksum"},
		"longer file":   {edited(t, good, "certs/ca.pem", "authority", "authority and more"), "checksum"},
		"no key":        {edited(t, good, "manifest.json", "secret.key", "temporal.db"), "has no secret.key"},
		"outside":       {edited(t, good, "manifest.json", "certs/ca.pem", "../../ca.pem"), "no part of a data directory"},
		"outside certs": {edited(t, good, "manifest.json", "certs/ca.pem", "certs/../../../ca.pem"), "no part of a data directory"},
		"newer format":  {edited(t, good, "manifest.json", `"format":1`, `"format":2`), "its format is 2"},
		"newer schema":  {string(must(os.ReadFile(s.take(t)))), "run the newer Loopwright"},
	} {
		file, dir := filepath.Join(t.TempDir(), "backup.zip"), t.TempDir()
		write(t, file, c.content)
		_, err := backup.Restore(t.Context(), file, dir)
		assert.ErrorContains(t, err, c.want, name)
		assert.Empty(t, names(dir), name)
	}
}

func TestInterruptedRestoreIsNotServedAndStartsOver(t *testing.T) {
	t.Parallel()
	file, dir := newSite(t).take(t), t.TempDir()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := backup.Restore(cancelled, file, dir)
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, names(dir))

	// This is what a kill between two renames leaves.
	write(t, filepath.Join(dir, "unfinished-restore", "loopwright.db"), "store")
	write(t, filepath.Join(dir, "secret.key"), "key")
	assert.ErrorContains(t, backup.CheckServable(dir, false), "run loopwright restore again")
	must(backup.Restore(t.Context(), file, dir))
	assert.NoError(t, backup.RequireStore(dir))
}

func TestOnlyOneStoreCanBeServedAtEachStageOfAMove(t *testing.T) {
	t.Parallel()
	s, server := newSite(t), postgrestest.Start(t)
	target := database.Postgres{URL: "postgres://postgres@" + server.Address + "/postgres", Password: server.Password}
	assert.ErrorContains(t, backup.CheckServable(s.Dir, true), "run loopwright move-to-postgres")

	server.Exec(t, `CREATE TABLE customers (name TEXT)`)
	_, err := s.MoveTo(t.Context(), target)
	assert.ErrorContains(t, err, "it has a table customers")
	assert.NoError(t, backup.CheckServable(s.Dir, false))
	server.Exec(t, `DROP TABLE customers`)

	assert.Equal(t, backup.Moved{Installation: s.installation, Rows: 3}, must(s.MoveTo(t.Context(), target)))
	assert.ErrorContains(t, backup.CheckServable(s.Dir, false), "has moved")
	assert.NoError(t, backup.CheckServable(s.Dir, true))
	_, err = s.MoveTo(t.Context(), target)
	assert.ErrorContains(t, err, "has moved")

	// This is what a kill just after the commit leaves.
	require.NoError(t, os.Rename(filepath.Join(s.Dir, "moved-to-postgres"), filepath.Join(s.Dir, "moving-to-postgres")))
	assert.ErrorContains(t, backup.CheckServable(s.Dir, false), "interrupted")
	assert.ErrorContains(t, backup.CheckServable(s.Dir, true), "interrupted")
	assert.Equal(t, backup.Moved{Installation: s.installation}, must(s.MoveTo(t.Context(), target)))

	_, err = newSite(t).MoveTo(t.Context(), target)
	assert.ErrorIs(t, err, database.ErrNotEmpty)
}
