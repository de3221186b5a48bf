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

// EventType says what an event tells of a step.
type EventType string

// InstanceDone follows an instance's last step. A Note is anything that is no change in a step's standing.
const (
	StepStarted  EventType = "started"
	StepRetrying EventType = "retrying"
	StepFailed   EventType = "failed"
	InstanceDone EventType = "done"
	Note         EventType = "note"
)

// Event is one line of an operation's progress.
type Event struct {
	// Position counts an operation's events from 1.
	Position int
	Time     time.Time
	Level    Level
	Type     EventType
	// Undo is set on what removes something or takes it back.
	Undo     bool
	Stage    Stage
	Node     string
	Instance int
	// Peers is set on InstanceDone: how many of the node's instances, this one included, have steps to take.
	Peers   int
	Message string
}

const selectEvents = `SELECT position, happened_at, level, type, undo, stage, node, instance, peers, message FROM events `

func scanEvent(row database.Row) (e Event, err error) {
	err = row.Scan(&e.Position, database.Millis(&e.Time), &e.Level, &e.Type, &e.Undo, &e.Stage, &e.Node, &e.Instance, &e.Peers, &e.Message)
	return e, orNotFound(err)
}

// AddEvent is Report for a Note.
func (s *Store) AddEvent(ctx context.Context, operationID string, level Level, node, message string) error {
	return s.Report(ctx, operationID, Event{Level: level, Type: Note, Node: node, Message: message})
}

// Report appends to an operation's progress, unless the event only repeats its instance's last. It sets the Position and the Time.
func (s *Store) Report(ctx context.Context, operationID string, e Event) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		last, err := scanEvent(q.QueryRowContext(ctx,
			selectEvents+`WHERE operation_id = $1 AND node = $2 AND instance = $3 ORDER BY position DESC LIMIT 1`, operationID, e.Node, e.Instance))
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		if last.Message == e.Message && last.Stage == e.Stage {
			if e.Type != StepRetrying {
				return nil
			}
			// A retry is told again once another instance is done, or LastEvent would go on showing that one.
			newest, err := scanEvent(q.QueryRowContext(ctx, selectEvents+`WHERE operation_id = $1 ORDER BY position DESC LIMIT 1`, operationID))
			if err != nil || newest.Type != InstanceDone {
				return err
			}
		}
		return insertEvent(ctx, q, operationID, e)
	})
}

func addEvent(ctx context.Context, q database.Querier, operationID string, level Level, node, message string) error {
	return insertEvent(ctx, q, operationID, Event{Level: level, Type: Note, Node: node, Message: message})
}

func insertEvent(ctx context.Context, q database.Querier, operationID string, e Event) error {
	_, err := q.ExecContext(ctx, `INSERT INTO events (operation_id, position, happened_at, level, type, undo, stage, node, instance, peers, message)
		VALUES ($1, (SELECT COALESCE(MAX(position), 0) + 1 FROM events WHERE operation_id = $1), $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		operationID, time.Now().UnixMilli(), e.Level, e.Type, e.Undo, e.Stage, e.Node, e.Instance, e.Peers, e.Message)
	return err
}

// Events returns an operation's progress, oldest first.
func (s *Store) Events(ctx context.Context, operationID string) ([]Event, error) {
	return eventsAfter(ctx, s.db.Reader(), operationID, 0)
}

func eventsAfter(ctx context.Context, q database.Querier, operationID string, after int) ([]Event, error) {
	return database.All(ctx, q, scanEvent, selectEvents+`WHERE operation_id = $1 AND position > $2 ORDER BY position`, operationID, after)
}

// ListEvents returns up to limit events after a position, of one node or, given "", of all.
func (s *Store) ListEvents(ctx context.Context, operationID, node string, after, limit int) ([]Event, error) {
	var where conditions
	where.add(`operation_id = %s AND position > %s`, operationID, after)
	where.equal("node", node)
	query := selectEvents + where.clause(`position`, limit)
	return database.All(ctx, s.db.Reader(), scanEvent, query, where.args...)
}

// LastEvent returns the newest event that says what an operation is at, which an InstanceDone does not, or else the zero Event.
func (s *Store) LastEvent(ctx context.Context, operationID string) (Event, error) {
	last, err := scanEvent(s.db.Reader().QueryRowContext(ctx,
		selectEvents+`WHERE operation_id = $1 AND type <> $2 ORDER BY position DESC LIMIT 1`, operationID, InstanceDone))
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
