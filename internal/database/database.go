// Package database opens the SQL database, SQLite or PostgreSQL, and keeps its schema current.
//
// Queries use $1 placeholders and the TEXT, INTEGER and BIGINT types, which
// SQLite and PostgreSQL share. Times are milliseconds since the epoch. On both,
// write transactions run one at a time, integers have 64 bits, and text holds
// any bytes and compares by them. After a failed statement a transaction must
// end, since PostgreSQL takes no more of it.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// Querier runs statements, inside a transaction or outside one.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// DB is an open database. Writes queue for a single connection while reads go on beside them.
type DB struct {
	writer *sql.DB
	reader *sql.DB
	// awaitTurn is a statement that waits for the writers of other processes. SQLite needs none.
	awaitTurn string
}

// Reader runs single read-only statements.
func (db *DB) Reader() Querier { return db.reader }

// View runs several reads against one snapshot.
func (db *DB) View(ctx context.Context, read func(Querier) error) error {
	return transact(ctx, db.reader, read)
}

// Update runs write in a transaction, which is on disk when Update returns nil.
// No other runs meanwhile, in any process, so write must not wait for anything else.
func (db *DB) Update(ctx context.Context, write func(Querier) error) error {
	return transact(ctx, db.writer, func(q Querier) error {
		if db.awaitTurn != "" {
			if _, err := q.ExecContext(ctx, db.awaitTurn); err != nil {
				return fmt.Errorf("wait for other writers: %w", err)
			}
		}
		return write(q)
	})
}

// Exec runs one statement as a transaction of its own and counts the rows it changed.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) (changed int64, err error) {
	if db.awaitTurn == "" {
		return Changed(ctx, db.writer, statement, args...)
	}
	err = db.Update(ctx, func(q Querier) error {
		changed, err = Changed(ctx, q, statement, args...)
		return err
	})
	return changed, err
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
