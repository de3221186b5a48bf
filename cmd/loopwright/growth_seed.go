package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/growth"
)

// seedFlags locate the small installation on the operator's computer whose one deployment is a controller.
type seedFlags struct{ config, dataDir string }

func (f *seedFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.config, "config", "", "configuration `file`, which names the clouds")
	cmd.Flags().StringVar(&f.dataDir, "data-dir", "", "`folder` for the record of the controller's machine, and its credentials (default: $XDG_DATA_HOME/loopwright/bootstrap)")
}

func (f *seedFlags) root() (string, error) {
	return filepath.Abs(cmp.Or(f.dataDir, defaultDataDir("bootstrap")))
}

// The record has a folder to itself, so that a server's data directory is never taken for it.
func seedRecord(root string) string { return filepath.Join(root, "record") }

// run keeps a server up for as long as use runs.
func (f *seedFlags) run(cmd *cobra.Command, settings config.Config, use func(context.Context, growth.Keeper) error) error {
	root, err := f.root()
	if err != nil {
		return err
	}
	if err := checkNoUploadOf(root, settings); err != nil {
		return err
	}
	const anyPort = "127.0.0.1:0"
	s := &server{
		flags:    serverFlags{dataDir: seedRecord(root), listen: anyPort, cbsListen: anyPort, cbsTLSListen: anyPort, uiListen: anyPort, temporalListen: anyPort},
		settings: seedSettings(settings),
		log:      newLogger(cmd.ErrOrStderr(), config.Telemetry{LogLevel: "error"}),
		seed:     &growth.Source{Settings: settings, Credentials: growth.Credentials(filepath.Join(root, "credentials"))},
	}
	return interruptible(cmd, s.serve(cmd.Context(), func(ctx context.Context, _ *listeners) error { return use(ctx, s.keeper(s.newDesk())) }))
}

func checkNoUploadOf(root string, settings config.Config) error {
	for name, cloud := range settings.Clouds {
		for _, template := range cloud.Templates {
			if folder := template.Upload; folder != "" && (config.Within(folder, root) || config.Within(root, folder)) {
				return fmt.Errorf("cloud %s would upload from %s, which holds the admin's token: choose another folder with --data-dir", name, root)
			}
		}
	}
	return nil
}

// seedSettings keep the seed away from all of the controller's outside systems but the clouds.
func seedSettings(controller config.Config) config.Config {
	settings := config.Default()
	settings.Clouds, settings.Machines, settings.Operations = controller.Clouds, controller.Machines, controller.Operations
	// To heal a controller would be to replace it with an empty one, so it is never watched.
	settings.Machines.WatchInterval = 200 * 365 * 24 * time.Hour
	// Nobody is to call the seed, so its one token is thrown away.
	_, digest := auth.NewToken()
	settings.Auth = &config.Auth{Tokens: map[string]config.Token{"nobody": {SHA256: digest, Role: "viewer"}}}
	return settings
}

// interruptible explains the error of a command that Ctrl-C has ended.
func interruptible(cmd *cobra.Command, err error) error {
	if err != nil && cmd.Context().Err() != nil {
		return cli.Interrupted("run the same command again to go on")
	}
	return err
}
