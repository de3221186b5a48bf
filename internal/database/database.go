// Package database opens the SQL database and keeps its schema current.
//
// Queries use $1 placeholders and the TEXT, INTEGER and BIGINT types, which
// SQLite and PostgreSQL share. Times are milliseconds since the epoch.
package database

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the "sqlite" driver
)

//go:embed migrations/*.sql
var migrations embed.FS

const readers = 8

// Querier runs statements, inside a transaction or outside one.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// DB is an open database. SQLite has one writer at a time, so writes queue for
// a single connection while reads go on beside them.
type DB struct {
	writer *sql.DB
	reader *sql.DB
}

// Open opens the SQLite file at path, creating and migrating it as needed.
func Open(ctx context.Context, path string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, fmt.Errorf("open database: %w", err)
	}
	writer, err := connect(path, "_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)", 1)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, writer); err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", path, err), writer.Close())
	}
	reader, err := connect(path, "_pragma=query_only(on)", readers)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return &DB{writer: writer, reader: reader}, nil
}

// createPrivate makes the file before SQLite would make it readable by all.
// Inputs may hold passwords, and the journal takes on the file's mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func connect(path, options string, connections int) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	source := url.URL{Scheme: "file", Path: absolute, RawQuery: "_pragma=busy_timeout(10000)&" + options}
	pool, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}

func migrate(ctx context.Context, pool *sql.DB) error {
	scripts, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, scripts, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("its schema is version %d and this build knows only %d: run the newer Loopwright that wrote it", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Reader runs single read-only statements.
func (db *DB) Reader() Querier { return db.reader }

// View runs several reads against one snapshot.
func (db *DB) View(ctx context.Context, read func(Querier) error) error {
	return transact(ctx, db.reader, read)
}

// Update runs write in a transaction, which is on disk when Update returns nil.
func (db *DB) Update(ctx context.Context, write func(Querier) error) error {
	return transact(ctx, db.writer, write)
}

// Exec runs one statement as a transaction of its own and counts the rows it changed.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	return Changed(ctx, db.writer, statement, args...)
}

// Close closes all connections.
func (db *DB) Close() error {
	return errors.Join(db.reader.Close(), db.writer.Close())
}

func transact(ctx context.Context, pool *sql.DB, run func(Querier) error) error {
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin transaction: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := run(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("commit transaction: %w", err)
	}
	return nil
}
