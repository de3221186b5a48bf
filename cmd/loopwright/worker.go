package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/config"
)

const (
	noPools          = "none"
	maxIdentityBytes = 255
)

func workerCommand() *cobra.Command {
	flags := serverFlags{worker: true}
	cmd := &cobra.Command{
		Use:     "worker",
		Short:   "Work for some pools of an installation that has a database and a Temporal cluster",
		Example: "  loopwright worker --config loopwright.yaml --pools runtime:edge,ssh",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runWorker(cmd, flags) },
	}
	cmd.Flags().StringVar(&flags.config, "config", "", "configuration `file`, which must name the database and Temporal")
	cmd.Flags().StringVar(&flags.dataDir, "data-dir", "", "`folder` for what this worker alone keeps on its machine (default: none)")
	cmd.Flags().StringVar(&flags.listen, "listen", "", "`address` of /livez, /readyz and /metrics (default: none)")
	cmd.Flags().BoolVar(&flags.noAuth, "insecure-no-auth", false, "allow a listener beyond loopback that asks nobody for credentials")
	flags.addPoolsTo(cmd, "`names` of the pools to work for (default: all)")
	return cmd
}

func runWorker(cmd *cobra.Command, flags serverFlags) error {
	settings, err := flags.loadConfig()
	if err != nil {
		return err
	}
	if err := errors.Join(flags.checkPools(cmd, settings), checkShared(settings)); err != nil {
		return err
	}
	if flags.dataDir == "" {
		if err := checkNothingIsLocal(settings, flags.chosenPools(settings)); err != nil {
			return err
		}
		if flags.dataDir, err = os.MkdirTemp("", "loopwright-worker-"); err != nil {
			return fmt.Errorf("%w; name a folder with --data-dir", err)
		}
		defer os.RemoveAll(flags.dataDir)
	}
	log := newLogger(cmd.ErrOrStderr(), settings.Telemetry)
	return runServer(cmd.Context(), flags, settings, log, func(ctx context.Context, _ *listeners) error {
		<-ctx.Done()
		log.Info("draining; steps that take longer are handed to other workers", "drain_timeout", settings.Workers.DrainTimeout)
		return nil
	})
}

func checkShared(settings config.Config) error {
	if settings.Database == nil || settings.Temporal == nil {
		return errors.New("a worker shares its work with other processes: give it a --config that sets database and temporal, or use loopwright serve")
	}
	return nil
}

// checkNothingIsLocal keeps a worker with no data directory from starting what nobody could find again.
func checkNothingIsLocal(settings config.Config, pools []string) error {
	if process := settings.Process; len(process.Images) > 0 && process.Dir == "" && slices.Contains(pools, config.RuntimePool) {
		return errors.New("local processes need a folder that outlasts this worker: set process.dir, or use --data-dir")
	}
	for name, cloud := range settings.Clouds {
		worked := slices.Contains(pools, cloud.Pool(config.MachinePool, name)) || slices.Contains(pools, cloud.Pool(config.SSHPool, name))
		if cloud.Driver == config.LocalDriver && worked {
			return fmt.Errorf("the machines of local cloud %s need a folder that outlasts this worker: use --data-dir", name)
		}
	}
	return nil
}

func (f *serverFlags) addPoolsTo(cmd *cobra.Command, usage string) {
	cmd.Flags().StringSliceVar(&f.pools, "pools", nil, usage)
	cmd.Flags().StringVar(&f.identity, "identity", "", "`name` of this process among the workers (default: pid@host)")
}

func (f *serverFlags) checkPools(cmd *cobra.Command, settings config.Config) error {
	if len(f.identity) > maxIdentityBytes || strings.ContainsFunc(f.identity, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return cli.Usagef("--identity must be printable text of at most %d bytes", maxIdentityBytes)
	}
	for i, pool := range f.pools {
		f.pools[i] = strings.TrimSpace(pool)
	}
	if !f.worker && slices.Equal(f.pools, []string{noPools}) {
		return nil
	}
	known := settings.Pools()
	if cmd.Flags().Changed("pools") && len(f.pools) == 0 {
		return cli.Usagef("--pools is empty; the pools are %s", strings.Join(known, ", "))
	}
	if unknown := slices.DeleteFunc(slices.Clone(f.pools), func(pool string) bool { return slices.Contains(known, pool) }); len(unknown) > 0 {
		return cli.Usagef("--pools: this configuration has no pool %q; its pools are %s", strings.Join(unknown, ", "), strings.Join(known, ", "))
	}
	return nil
}

// chosenPools returns the sorted names of the pools that the process works for.
func (f *serverFlags) chosenPools(settings config.Config) []string {
	return slices.DeleteFunc(settings.Pools(), func(pool string) bool { return len(f.pools) > 0 && !slices.Contains(f.pools, pool) })
}
