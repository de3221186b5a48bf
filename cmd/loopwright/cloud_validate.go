package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/text"
)

func cloudValidateCommand() *cobra.Command {
	var configFile, dir string
	cmd := &cobra.Command{
		Use:     "validate --config FILE [CLOUD...]",
		Short:   "Check the clouds' credentials and templates, and start nothing",
		Example: "  loopwright cloud validate --config site.yaml --data-dir /var/lib/loopwright",
		RunE: func(cmd *cobra.Command, names []string) error {
			settings, err := config.Load(configFile)
			if err != nil {
				return err
			}
			if len(settings.Clouds) == 0 {
				return fmt.Errorf("%s has no clouds", configFile)
			}
			return withClouds(cmd.Context(), settings, cmp.Or(dir, defaultDataDir("data")), func(all clouds.Clouds) error {
				if len(names) == 0 {
					names = all.Names()
				}
				var failure error
				for _, name := range names {
					if !validateCloud(cmd.Context(), all, name, cmd.OutOrStdout()) {
						failure = cli.ErrReported
					}
				}
				return failure
			})
		},
	}
	cmd.Flags().StringVar(&configFile, "config", "", "configuration `file`")
	cmd.Flags().StringVar(&dir, "data-dir", "", "the server's `folder`, for its secrets and pinned host keys; the server may be running")
	cobra.CheckErr(cmd.MarkFlagRequired("config"))
	return cmd
}

// withClouds uses the server's database if there is one, and otherwise leaves nothing behind.
func withClouds(ctx context.Context, settings config.Config, root string, use func(clouds.Clouds) error) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	dir, keyFile := &dataDir{root: root}, settings.Secrets.KeyFile
	var db *database.DB
	if _, err = os.Stat(dir.database()); errors.Is(err, fs.ErrNotExist) && settings.Database == nil {
		if dir.root, err = os.MkdirTemp("", "loopwright-validate-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir.root)
		keyFile = ""
		db, err = database.Open(ctx, dir.database())
	} else {
		db, err = visitDatabase(ctx, settings, dir)
	}
	if err != nil {
		return err
	}
	defer db.Close()
	records, err := store.Open(ctx, db)
	if err != nil {
		return err
	}
	vault, err := secrets.Open(ctx, db, cmp.Or(keyFile, dir.secretKey()))
	if err != nil {
		return err
	}
	all, err := newClouds(settings, records.Installation(), db, vault, dir)
	if err != nil {
		return err
	}
	return use(all)
}

func validateCloud(ctx context.Context, all clouds.Clouds, name string, out io.Writer) (sound bool) {
	const patience, maxRunes = 2 * time.Minute, 1000
	var seen secrets.Set
	sound = true
	report := func(subject string, problems ...error) {
		if len(problems) == 0 {
			fmt.Fprintf(out, "%s: ok\n", subject)
		}
		for _, problem := range problems {
			sound = false
			fmt.Fprintf(out, "%s: %s\n", subject, text.OneLine(seen.Masked(problem.Error()), maxRunes))
		}
	}
	c, err := all.Open(ctx, name, &seen)
	if err == nil {
		askCtx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_, err = c.Target(askCtx)
	}
	if err != nil {
		report("clouds."+name, err)
		return false
	}
	for _, template := range slices.Sorted(maps.Keys(all.Settings[name].Templates)) {
		askCtx, cancel := context.WithTimeout(ctx, patience)
		report("clouds."+name+".templates."+template, c.Check(askCtx, template)...)
		cancel()
	}
	return sound
}
