package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

// Level says whether an event is worth worrying about.
type Level string

// The levels of events.
const (
	Info    Level = "info"
	Warning Level = "warning"
)

// Event is one line of an operation's progress.
type Event struct {
	Time    time.Time
	Level   Level
	Node    string
	Message string
}

const selectEvents = `SELECT happened_at, level, node, message FROM events `

func scanEvent(row database.Row) (e Event, err error) {
	err = row.Scan(database.Millis(&e.Time), &e.Level, &e.Node, &e.Message)
	return e, orNotFound(err)
}

// AddEvent appends to an operation's progress, unless the line only repeats the node's last.
func (s *Store) AddEvent(ctx context.Context, operationID string, level Level, node, message string) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		last, err := scanEvent(q.QueryRowContext(ctx,
			selectEvents+`WHERE operation_id = $1 AND node = $2 ORDER BY position DESC LIMIT 1`, operationID, node))
		if err != nil && !errors.Is(err, ErrNotFound) || last.Message == message {
			return err
		}
		return addEvent(ctx, q, operationID, level, node, message)
	})
}

func addEvent(ctx context.Context, q database.Querier, operationID string, level Level, node, message string) error {
	_, err := q.ExecContext(ctx, `INSERT INTO events (operation_id, position, happened_at, level, node, message)
		VALUES ($1, (SELECT COALESCE(MAX(position), 0) + 1 FROM events WHERE operation_id = $1), $2, $3, $4, $5)`,
		operationID, time.Now().UnixMilli(), level, node, message)
	return err
}

// Events returns an operation's progress, oldest first.
func (s *Store) Events(ctx context.Context, operationID string) ([]Event, error) {
	return database.All(ctx, s.db.Reader(), scanEvent, selectEvents+`WHERE operation_id = $1 ORDER BY position`, operationID)
}

// LastEvent returns an operation's newest event, or the zero Event if it has none.
func (s *Store) LastEvent(ctx context.Context, operationID string) (Event, error) {
	last, err := scanEvent(s.db.Reader().QueryRowContext(ctx, selectEvents+`WHERE operation_id = $1 ORDER BY position DESC LIMIT 1`, operationID))
	if errors.Is(err, ErrNotFound) {
		return Event{}, nil
	}
	return last, err
}

// AddWarning adds to an operation's LaterWarnings, once.
func (s *Store) AddWarning(ctx context.Context, operationID, warning string) error {
	_, err := s.change(ctx, operationID, func(q database.Querier, o Operation) error {
		if slices.Contains(o.LaterWarnings, warning) {
			return nil
		}
		_, err := q.ExecContext(ctx, `UPDATE operations SET later_warnings = $1 WHERE id = $2`, asJSON{append(o.LaterWarnings, warning)}, o.ID)
		return err
	})
	return err
}
