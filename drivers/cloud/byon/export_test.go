package byon

import (
	"context"
	"database/sql"

	"github.com/loopwright/loopwright/internal/database"
)

// MoveTo keeps the pool in another kind of database.
func (d *Driver) MoveTo(db *sql.DB) { d.pool.db = otherDatabase{db} }

type otherDatabase struct{ db *sql.DB }

func (o otherDatabase) Reader() database.Querier { return o.db }

func (o otherDatabase) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	return database.Changed(ctx, o.db, statement, args...)
}
