package database

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/loopwright/loopwright/internal/fault"
)

// ErrTooLong means that a name does not fit in a PostgreSQL index.
var ErrTooLong = errors.New("a name or id is too long for the database: keep it under 2000 bytes")

// connector makes connections that take and return the values that SQLite does.
type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	inner, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return connection{inner.(*stdlib.Conn)}, nil
}

type connection struct{ *stdlib.Conn }

func (connection) CheckNamedValue(arg *driver.NamedValue) (err error) {
	arg.Value, err = driver.DefaultParameterConverter.ConvertValue(arg.Value)
	switch value := arg.Value.(type) {
	case string:
		arg.Value = escape(value)
	case []byte:
		if arg.Value = nil; value != nil {
			arg.Value = escape(string(value))
		}
	case bool: // as digits, it suits both a condition and an integer column
		if arg.Value = "0"; value {
			arg.Value = "1"
		}
	}
	return err
}

func (c connection) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	result, err := c.Conn.ExecContext(ctx, query, args)
	return result, classify(err)
}

func (c connection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	result, err := c.Conn.QueryContext(ctx, query, args)
	if err != nil {
		return nil, classify(err)
	}
	return unescapedRows{result}, nil
}

// PrepareContext only keeps the text, since pgx prepares each statement once anyway.
func (c connection) PrepareContext(_ context.Context, query string) (driver.Stmt, error) {
	return statement{conn: c, query: query}, nil
}

type statement struct {
	driver.Stmt // nil: its Exec and Query are never called beside those that take a context
	conn        connection
	query       string
}

func (statement) Close() error  { return nil }
func (statement) NumInput() int { return -1 }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

type unescapedRows struct{ driver.Rows }

func (r unescapedRows) Next(values []driver.Value) error {
	if err := r.Rows.Next(values); err != nil {
		return classify(err)
	}
	for i, value := range values {
		if text, ok := value.(string); ok && strings.Contains(text, escapeMark) {
			values[i] = unescape(text)
		}
	}
	return nil
}

// classify keeps a value that can never be stored from being tried for ever.
func classify(err error) error {
	const programLimitExceeded = "54000"
	if reply, ok := errors.AsType[*pgconn.PgError](err); ok && reply.Code == programLimitExceeded && strings.Contains(reply.Message, "index") {
		return fault.Permanent(fmt.Errorf("%w (%s)", ErrTooLong, reply.Message))
	}
	return err
}

// escapeMark is a code point that Unicode keeps for a program's internal use.
const escapeMark = "\uFDD0"

// escape spells each byte that PostgreSQL refuses in text as the mark and two hex digits.
func escape(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") && !strings.Contains(text, escapeMark) {
		return text
	}
	var escaped []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 || text[:size] == escapeMark {
			size = 1
			escaped = hex.AppendEncode(append(escaped, escapeMark...), []byte{text[0]})
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}

func unescape(text string) string {
	var plain []byte
	for {
		before, after, marked := strings.Cut(text, escapeMark)
		if plain = append(plain, before...); !marked {
			return string(plain)
		}
		if spelt, err := hex.DecodeString(after[:min(2, len(after))]); err == nil && len(spelt) == 1 {
			plain, text = append(plain, spelt...), after[2:]
		} else {
			plain, text = append(plain, escapeMark...), after
		}
	}
}
