package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/database"
)

// PageSize is how many rows a page holds at most.
const PageSize = 25

// Page is a part of a list, newest first. Total counts the whole list.
type Page[T any] struct {
	Total int64
	Items []T
}

// selection gathers the conditions on the rows of a table, which they call "r".
type selection struct {
	table      string
	conditions []string
	args       []any
}

// bind returns the placeholder that stands for value.
func (s *selection) bind(value any) string {
	s.args = append(s.args, value)
	return "$" + strconv.Itoa(len(s.args))
}

func (s *selection) where(condition string) {
	s.conditions = append(s.conditions, "("+condition+")")
}

func (s *selection) whereEqual(column string, value *string) {
	if value != nil {
		s.where("r." + column + " = " + s.bind(*value))
	}
}

func (s *selection) from() string {
	from := "FROM " + s.table + " r"
	if len(s.conditions) > 0 {
		from += " WHERE " + strings.Join(s.conditions, " AND ")
	}
	return from
}

// page sorts and skips over ids alone, and then reads each row of the page with get.
func page[T any](ctx context.Context, q database.Querier, s *selection, offset int64,
	get func(context.Context, database.Querier, string) (T, error),
) (Page[T], error) {
	var result Page[T]
	err := q.QueryRowContext(ctx, "SELECT COUNT(*) "+s.from(), s.args...).Scan(&result.Total)
	if err != nil || offset >= result.Total {
		return result, err
	}
	query := fmt.Sprintf("SELECT r.id %s ORDER BY r.created_micros DESC, r.id DESC LIMIT %d OFFSET %s",
		s.from(), PageSize, s.bind(offset))
	ids, err := database.All(ctx, q, database.Column[string], query, s.args...)
	if err != nil {
		return result, err
	}
	result.Items = make([]T, len(ids))
	for i, id := range ids {
		if result.Items[i], err = get(ctx, q, id); err != nil {
			return result, err
		}
	}
	return result, nil
}

func orNotFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

// fold is done here because databases disagree on the case of letters beyond ASCII.
func fold(s string) string { return strings.ToLower(s) }
