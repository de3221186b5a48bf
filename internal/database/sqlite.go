package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the "sqlite" driver
)

const readers = 8

// Open opens the SQLite file at path, creating and migrating it as needed.
func Open(ctx context.Context, path string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, fmt.Errorf("open database: %w", err)
	}
	db, err := OpenAsIs(path)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, goose.DialectSQLite3, db.writer, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", path, err), db.Close())
	}
	return db, nil
}

// OpenAsIs opens an SQLite file that exists, whatever its schema.
func OpenAsIs(path string) (*DB, error) {
	writer, err := connect(path, "_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)", 1)
	if err != nil {
		return nil, err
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

func fileURI(path, options string) (string, error) {
	absolute, err := filepath.Abs(path)
	return (&url.URL{Scheme: "file", Path: absolute, RawQuery: options}).String(), err
}

func connect(path, options string, connections int) (*sql.DB, error) {
	uri, err := fileURI(path, "mode=rw&_pragma=busy_timeout(10000)&"+options)
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	pool, err := sql.Open("sqlite", uri)
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}
