package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/backup"
	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fleet"
)

const holdNotice = "Sweeps only report until an admin has checked GET /api/v1/restore and sent POST /api/v1/restore/confirm."

// withStoreFlags gives a command the two flags by which serve finds its state.
func withStoreFlags(cmd *cobra.Command, run func(settings config.Config, dir string, args []string) error) *cobra.Command {
	var flags serverFlags
	cmd.Flags().StringVar(&flags.config, "config", "", "the server's configuration `file`")
	cmd.Flags().StringVar(&flags.dataDir, "data-dir", "", "the server's `folder` (default: $XDG_DATA_HOME/loopwright/data)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		settings, err := flags.loadConfig()
		if err != nil {
			return err
		}
		return run(settings, cmp.Or(flags.dataDir, defaultDataDir("data")), args)
	}
	return cmd
}

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "backup FILE",
		Short:   "Save the embedded store, Temporal's data and the secret key in one file; the server may be running",
		Example: "  loopwright backup monday.zip --config loopwright.yaml --data-dir /var/lib/loopwright",
		Args:    cobra.ExactArgs(1),
	}
	return withStoreFlags(cmd, func(settings config.Config, dir string, args []string) error {
		if settings.Database != nil {
			return errors.New("the store is in PostgreSQL: back it up with pg_dump, and keep a copy of the secret key")
		}
		manifest, err := backup.Source{Dir: dir, KeyFile: settings.Secrets.KeyFile}.Take(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Saved installation %s in %s. The file holds the secret key: guard it.\n", manifest.Installation, args[0])
		if settings.Temporal != nil {
			fmt.Fprintln(cmd.OutOrStdout(), "The Temporal cluster's data is not in it.")
		}
		return nil
	})
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Fill an empty data directory from a backup",
		Example: "  loopwright restore monday.zip --data-dir /var/lib/loopwright",
		Args:    cobra.ExactArgs(1),
	}
	return withStoreFlags(cmd, func(settings config.Config, root string, args []string) error {
		if settings.Database != nil {
			return errors.New("the store is in PostgreSQL: restore it with pg_restore, and then run loopwright hold-sweeps")
		}
		dir, err := openDataDir(root)
		if err != nil {
			return err
		}
		defer dir.Close()
		manifest, err := backup.Restore(cmd.Context(), args[0], dir.root)
		if err != nil {
			return fmt.Errorf("restore %s: %w", args[0], err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Restored installation %s, as it was at %s, in %s.\n%s\n", manifest.Installation, manifest.TakenAt.Format(time.RFC3339), dir.root, holdNotice)
		if settings.Secrets.KeyFile != "" {
			fmt.Fprintf(cmd.OutOrStdout(), "The secret key is in %s. Copy it to %s, unless that file still has it.\n", dir.secretKey(), settings.Secrets.KeyFile)
		}
		if settings.Process.Dir == "" {
			fmt.Fprintln(cmd.OutOrStdout(), "If components run as local processes, move processes/ and processes.id there from the old folder before you serve.")
		}
		return nil
	})
}

func holdSweepsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hold-sweeps",
		Short:   "Keep sweeps from releasing machines; run it after pg_restore, before any server starts",
		Example: "  loopwright hold-sweeps --config loopwright.yaml",
		Args:    cobra.NoArgs,
	}
	return withStoreFlags(cmd, func(settings config.Config, root string, _ []string) error {
		db, err := visitDatabase(cmd.Context(), settings, &dataDir{root: root})
		if err != nil {
			return err
		}
		defer db.Close()
		if err := fleet.New(db).HoldSweeps(cmd.Context(), "an operator ran hold-sweeps"); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), holdNotice)
		return nil
	})
}

func moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "move-to-postgres --config FILE",
		Short:   "Copy a stopped server's embedded store into the empty database that the configuration names",
		Example: "  loopwright move-to-postgres --config with-database.yaml --data-dir /var/lib/loopwright",
		Args:    cobra.NoArgs,
	}
	return withStoreFlags(cmd, func(settings config.Config, root string, _ []string) error {
		if settings.Database == nil {
			return cli.Usagef("give --config a file whose database section names the target")
		}
		dir, err := openDataDir(root)
		if err != nil {
			return err
		}
		defer dir.Close()
		moved, err := backup.Source{Dir: dir.root, KeyFile: settings.Secrets.KeyFile}.MoveTo(cmd.Context(), storeOnPostgres(settings.Database))
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		fmt.Fprintf(out, "Installation %s is now in PostgreSQL; rows copied and counted: %d.\n", moved.Installation, moved.Rows)
		fmt.Fprintf(out, "%s can be served only with the database section. Every process needs the key in %s.\n", dir.root, cmp.Or(settings.Secrets.KeyFile, dir.secretKey()))
		if moved.Unfinished > 0 {
			fmt.Fprintf(out, "Unfinished operations: %d. With this folder's embedded Temporal they go on where they stopped. "+
				"On another Temporal each starts again from its first step, and finds what it has already made.\n", moved.Unfinished)
		}
		return nil
	})
}
