// Package store is the record of deployments, their operations, and everything
// they created. Temporal runs the work; what is true is written here.
package store

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/database"
)

// ErrNotFound means that there is no such record.
var ErrNotFound = errors.New("not found")

// Store reads and changes the record.
type Store struct {
	db           *database.DB
	installation string
}

// Open returns the store in db, and gives the installation its id the first time.
func Open(ctx context.Context, db *database.DB) (*Store, error) {
	s := &Store{db: db}
	err := db.Update(ctx, func(q database.Querier) error {
		if _, err := q.ExecContext(ctx, `INSERT INTO installation VALUES (1, $1) ON CONFLICT DO NOTHING`, NewIncarnation()); err != nil {
			return err
		}
		return q.QueryRowContext(ctx, `SELECT id FROM installation`).Scan(&s.installation)
	})
	if err != nil {
		return nil, fmt.Errorf("read the installation id: %w", err)
	}
	return s, nil
}

// Installation is 32 hex digits that tell this store's objects from those of any other.
func (s *Store) Installation() string { return s.installation }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.db.Reader().QueryRowContext(ctx, `SELECT id FROM installation`).Scan(new(string))
}

// NewIncarnation returns 32 random hex digits.
func NewIncarnation() string {
	id := uuid.New()
	return hex.EncodeToString(id[:])
}

func orNotFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

// jsonText scans a JSON column, keeping numbers as they were written.
type jsonText struct{ into any }

func (j jsonText) Scan(source any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(source); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text.V))
	decoder.UseNumber()
	return decoder.Decode(j.into)
}

// asJSON writes a value to a JSON column.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}
