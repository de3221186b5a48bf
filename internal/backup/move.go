package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/store"
)

const movedNote = "The store has moved to PostgreSQL, and " + storeFile + " is as it was then.\n" +
	"Delete this file only to go back to that state, and then run loopwright hold-sweeps.\n"

// Moved is what a move came to.
type Moved struct {
	Installation string
	// Rows is 0 if an interrupted move had copied them all.
	Rows int64
	// Unfinished counts the operations that still have work to do.
	Unfinished int
}

// MoveTo copies the store into an empty database, and marks the directory, which the caller
// has locked. The mark precedes the commit, so at no time can both stores be served.
func (s Source) MoveTo(ctx context.Context, target database.Postgres) (moved Moved, err error) {
	moving := filepath.Join(s.Dir, movingFile)
	interrupted := exists(moving)
	if !interrupted {
		if err := RequireStore(s.Dir); err != nil {
			return moved, err
		}
	}
	db, err := database.Open(ctx, filepath.Join(s.Dir, storeFile))
	if err != nil {
		return moved, err
	}
	defer db.Close()
	if moved.Installation, err = s.identify(ctx, db); err != nil {
		return moved, err
	}
	if moved.Unfinished, err = countUnfinished(ctx, db); err != nil {
		return moved, err
	}
	moved.Rows, err = target.Import(ctx, db, func() error {
		return errors.Join(os.WriteFile(moving, []byte(movedNote), 0o600), flush(s.Dir))
	})
	if errors.Is(err, database.ErrNotEmpty) && interrupted && holds(ctx, target, moved.Installation) {
		err = nil
	}
	if err != nil {
		return moved, fmt.Errorf("move the store: %w", err)
	}
	return moved, rename(moving, filepath.Join(s.Dir, movedFile))
}

func countUnfinished(ctx context.Context, db *database.DB) (int, error) {
	records, err := store.Open(ctx, db)
	if err != nil {
		return 0, err
	}
	unfinished, err := records.Unfinished(ctx, time.Now())
	return len(unfinished), err
}

func holds(ctx context.Context, target database.Postgres, installation string) bool {
	db, err := target.Open(ctx)
	if err != nil {
		return false
	}
	defer db.Close()
	found, err := database.Column[string](db.Reader().QueryRowContext(ctx, `SELECT id FROM installation`))
	return err == nil && found == installation
}
