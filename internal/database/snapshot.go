package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"modernc.org/sqlite"
)

// FileCopy names an SQLite file, and the new file that is to be its copy.
type FileCopy struct{ From, To string }

// Snapshot copies one or two SQLite files in WAL mode as they were at one instant, while other
// processes use them. The copies are thus what a power cut at that instant would have left.
func Snapshot(ctx context.Context, first FileCopy, second *FileCopy) error {
	files := []FileCopy{first}
	if second != nil {
		files = append(files, *second)
	}
	views := make([]*sql.Conn, len(files))
	for i, file := range files {
		pool, err := connect(file.From, "", 1)
		if err != nil {
			return err
		}
		defer pool.Close()
		if views[i], err = pool.Conn(ctx); err != nil {
			return fmt.Errorf("read %s: %w", file.From, err)
		}
		defer views[i].Close()
	}
	gate, err := connect(first.From, "_txlock=immediate", 1)
	if err != nil {
		return err
	}
	defer gate.Close()
	// The first file's writers wait only while the views are fixed, not while they are copied.
	err = transact(ctx, gate, func(Querier) error {
		for i, view := range views {
			if _, err := view.ExecContext(ctx, `BEGIN; SELECT COUNT(*) FROM sqlite_schema`); err != nil {
				return fmt.Errorf("read %s: %w", files[i].From, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, view := range views {
		if err := view.Raw(func(conn any) error { return copyPages(ctx, conn.(pageCopier), files[i].To) }); err != nil {
			return fmt.Errorf("copy %s: %w", files[i].From, err)
		}
	}
	return nil
}

type pageCopier interface {
	NewBackup(uri string) (*sqlite.Backup, error)
}

func copyPages(ctx context.Context, source pageCopier, path string) error {
	const pagesAtOnce = 4096
	uri, err := fileURI(path, "")
	if err = errors.Join(err, createPrivate(path)); err != nil {
		return err
	}
	pages, err := source.NewBackup(uri)
	if err != nil {
		return err
	}
	for more := true; more && err == nil; err = errors.Join(err, ctx.Err()) {
		more, err = pages.Step(pagesAtOnce)
	}
	return errors.Join(err, pages.Finish())
}
