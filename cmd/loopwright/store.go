package main

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
)

func storeCommands() []*cobra.Command { return nil }

func openDatabase(ctx context.Context, settings config.Config, dir *dataDir, log *slog.Logger) (*database.DB, error) {
	if settings.Database != nil {
		return storeOnPostgres(settings.Database).Await(ctx, log)
	}
	return database.Open(context.WithoutCancel(ctx), dir.database())
}

func storeOnPostgres(settings *config.Database) database.Postgres {
	return database.Postgres{URL: settings.URL, Password: settings.Password, MaxConnections: settings.MaxConnections}
}

func (s *server) restoreRoutes() []apiserver.Part { return nil }
