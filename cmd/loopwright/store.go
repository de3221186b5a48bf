package main

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/restore"
	"github.com/loopwright/loopwright/internal/backup"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fleet"
)

// openDatabase opens a server's store, and waits while PostgreSQL is down.
func openDatabase(ctx context.Context, settings config.Config, dir *dataDir, log *slog.Logger) (db *database.DB, err error) {
	if err := backup.CheckServable(dir.root, settings.Database != nil); err != nil {
		return nil, err
	}
	setup := context.WithoutCancel(ctx)
	if settings.Database != nil {
		db, err = storeOnPostgres(settings.Database).Await(ctx, log)
	} else {
		db, err = database.Open(setup, dir.database())
	}
	if err != nil {
		return nil, err
	}
	hold, err := fleet.New(db).Hold(setup)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if hold.Held {
		log.Warn("SWEEPS ARE ON HOLD after a restore: check GET /api/v1/restore, then POST /api/v1/restore/confirm", "since", hold.Since, "reason", hold.Reason)
	}
	return db, nil
}

// visitDatabase opens the store of a server that may be running.
func visitDatabase(ctx context.Context, settings config.Config, dir *dataDir) (*database.DB, error) {
	if settings.Database != nil {
		return storeOnPostgres(settings.Database).Open(ctx)
	}
	if err := backup.RequireStore(dir.root); err != nil {
		return nil, err
	}
	return database.Open(ctx, dir.database())
}

func storeOnPostgres(settings *config.Database) database.Postgres {
	return database.Postgres{URL: settings.URL, Password: settings.Password, MaxConnections: settings.MaxConnections}
}

func (s *server) restoreRoutes() []apiserver.Part {
	return []apiserver.Part{restore.API{Fleet: fleet.New(s.db), Clouds: slices.Sorted(maps.Keys(s.settings.Clouds)), Log: s.log}}
}
