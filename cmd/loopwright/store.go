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

func openDatabase(ctx context.Context, _ config.Config, dir *dataDir, _ *slog.Logger) (*database.DB, error) {
	return database.Open(context.WithoutCancel(ctx), dir.database())
}

func (s *server) restoreRoutes() []apiserver.Part { return nil }
