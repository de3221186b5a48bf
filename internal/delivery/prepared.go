package delivery

import (
	"context"
	"database/sql"

	"github.com/loopwright/loopwright/internal/database"
)

// prepared parses each statement of a transaction once. A batch repeats the
// same few for each of its subjects, and parsing costs more than running them.
type prepared struct {
	*sql.Tx
	// statements are closed along with the transaction.
	statements map[string]*sql.Stmt
}

func preparing(q database.Querier) database.Querier {
	if transaction, ok := q.(*sql.Tx); ok {
		return prepared{transaction, map[string]*sql.Stmt{}}
	}
	return q
}

func (p prepared) statement(ctx context.Context, text string) (_ *sql.Stmt, err error) {
	if p.statements[text] == nil {
		p.statements[text], err = p.PrepareContext(ctx, text)
	}
	return p.statements[text], err
}

func (p prepared) ExecContext(ctx context.Context, text string, args ...any) (sql.Result, error) {
	statement, err := p.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (p prepared) QueryContext(ctx context.Context, text string, args ...any) (*sql.Rows, error) {
	statement, err := p.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}
