package database

import (
	"context"
	"database/sql"
	"time"
)

// Row is one result row, from either QueryRowContext or QueryContext.
type Row interface {
	Scan(dest ...any) error
}

// All runs a query and scans every row. With no rows the result is empty, not nil.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	items := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// Column scans a row that has a single column.
func Column[T any](row Row) (T, error) {
	var value T
	err := row.Scan(&value)
	return value, err
}

// Changed runs a statement and counts the rows it changed.
func Changed(ctx context.Context, q Querier, statement string, args ...any) (int64, error) {
	result, err := q.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Millis scans milliseconds since the epoch into a time. NULL and 0 give the zero time.
func Millis(into *time.Time) sql.Scanner { return millis{into} }

type millis struct{ into *time.Time }

func (m millis) Scan(source any) error {
	var value sql.NullInt64
	if err := value.Scan(source); err != nil {
		return err
	}
	*m.into = time.Time{}
	if value.Int64 != 0 {
		*m.into = time.UnixMilli(value.Int64).UTC()
	}
	return nil
}
