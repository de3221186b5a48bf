package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
)

// ErrNotEmpty means that the target of an import has data.
var ErrNotEmpty = errors.New("the database is not empty")

// Import copies every table of an SQLite database into this one, in one transaction, and
// counts the rows. It calls ready when nothing but the commit is left.
func (p Postgres) Import(ctx context.Context, source *DB, ready func() error) (copied int64, err error) {
	target, err := p.parse()
	if err != nil {
		return 0, err
	}
	alone := exclusive(target, 4*cmp.Or(p.Stall, defaultStall))
	defer alone.Close()
	if err := requireEmpty(ctx, alone); err != nil {
		return 0, err
	}
	if err := migratePostgres(ctx, alone); err != nil {
		return 0, err
	}
	err = source.View(ctx, func(from Querier) error {
		return transact(ctx, alone, func(to Querier) error {
			if copied, err = copyTables(ctx, from, to); err != nil {
				return err
			}
			return ready()
		})
	})
	return copied, err
}

// requireEmpty allows only the rows that migrations put there.
func requireEmpty(ctx context.Context, target Querier) error {
	fresh, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return err
	}
	defer fresh.Close()
	fresh.SetMaxOpenConns(1) // each connection would have a database of its own
	if err := migrate(ctx, goose.DialectSQLite3, fresh, migrations); err != nil {
		return err
	}
	ours, err := parentsFirst(ctx, fresh)
	if err != nil {
		return err
	}
	found, err := All(ctx, target, Column[string],
		`SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename <> $1 ORDER BY 1`, goose.DefaultTablename)
	if err != nil {
		return err
	}
	for _, table := range found {
		if !slices.Contains(ours, table) {
			return fmt.Errorf("%w: it has a table %s", ErrNotEmpty, table)
		}
		seeded, freshErr := count(ctx, fresh, table)
		present, err := count(ctx, target, table)
		if err = errors.Join(freshErr, err); err != nil {
			return err
		}
		if present > seeded {
			return fmt.Errorf("%w: its table %s has rows", ErrNotEmpty, table)
		}
	}
	return nil
}

// parentsFirst lists an SQLite database's tables, each after those that it refers to.
func parentsFirst(ctx context.Context, q Querier) ([]string, error) {
	return All(ctx, q, Column[string], `
		WITH RECURSIVE depths (name, depth) AS (
			SELECT name, 0 FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> $1
			UNION
			SELECT child.name, depth + 1 FROM depths, sqlite_schema child, pragma_foreign_key_list(child.name) link
			WHERE link."table" = depths.name AND child.name <> depths.name AND depth < 100
		) SELECT name FROM depths GROUP BY name ORDER BY MAX(depth), name`, goose.DefaultTablename)
}

func copyTables(ctx context.Context, from, to Querier) (total int64, err error) {
	tables, err := parentsFirst(ctx, from)
	if err != nil {
		return 0, err
	}
	for _, table := range slices.Backward(tables) {
		if _, err := to.ExecContext(ctx, "DELETE FROM "+quote(table)); err != nil {
			return 0, err
		}
	}
	for _, table := range tables {
		if err := copyRows(ctx, from, to, table); err != nil {
			return 0, fmt.Errorf("copy table %s: %w", table, err)
		}
		want, sourceErr := count(ctx, from, table)
		got, err := count(ctx, to, table)
		if err = errors.Join(sourceErr, err); err != nil {
			return 0, err
		}
		if got != want {
			return 0, fmt.Errorf("table %s has %d rows, but its copy has %d", table, want, got)
		}
		total += got
	}
	return total, nil
}

func copyRows(ctx context.Context, from, to Querier, table string) error {
	const rowsAtOnce = 50 // few enough to hold in memory if each is a large blueprint
	rows, err := from.QueryContext(ctx, "SELECT * FROM "+quote(table))
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	var batch []any
	for rows.Next() {
		values, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if batch = append(batch, values...); len(batch) == rowsAtOnce*len(columns) {
			if err := insert(ctx, to, table, columns, batch); err != nil {
				return err
			}
			batch = nil
		}
	}
	if err := rows.Err(); err != nil || batch == nil {
		return err
	}
	return insert(ctx, to, table, columns, batch)
}

// insert takes the values of several rows, one row after the other.
func insert(ctx context.Context, q Querier, table string, columns []string, values []any) error {
	var names, places, tuples []string
	for _, column := range columns {
		names = append(names, quote(column))
	}
	for i := range values {
		places = append(places, fmt.Sprint("$", i+1))
	}
	for row := range slices.Chunk(places, len(columns)) {
		tuples = append(tuples, "("+strings.Join(row, ",")+")")
	}
	_, err := q.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", quote(table), strings.Join(names, ","), strings.Join(tuples, ",")), values...)
	return err
}

func count(ctx context.Context, q Querier, table string) (int64, error) {
	return Column[int64](q.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+quote(table)))
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }
