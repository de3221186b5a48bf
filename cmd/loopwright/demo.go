package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/demo"
	"github.com/loopwright/loopwright/internal/samplemux"
	"github.com/loopwright/loopwright/internal/sampletca"
)

const (
	sampleTCAName = "sample-tca"
	sampleMuxName = "sample-mux"
)

func demoCommand() *cobra.Command {
	var (
		flags serverFlags
		exit  bool
	)
	cmd := &cobra.Command{
		Use:       "demo [machines|vcpe]",
		Short:     "Serve, and run an example: a control loop, a machine, or services that share another",
		Example:   "  loopwright demo\n  loopwright demo --exit\n  loopwright demo machines\n  loopwright demo vcpe",
		ValidArgs: []string{"machines", "vcpe"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := flags.loadConfig()
			if err != nil {
				return err
			}
			example, equip := demo.Loop(), addSampleTCA
			switch {
			case slices.Contains(args, "machines"):
				example, equip = demo.Machines(), addSampleCloud
			case slices.Contains(args, "vcpe"):
				example, equip = demo.VCPE(), addSampleMux
			}
			if err := equip(&settings); err != nil {
				return err
			}
			access, err := admitDemo(&settings)
			if err != nil {
				return err
			}
			if flags.dataDir == "" {
				// Demos on different ports can then run side by side.
				_, port, _ := net.SplitHostPort(flags.listen)
				flags.dataDir = defaultDataDir(strings.Join(slices.Concat([]string{"demo"}, args, []string{port}), "-"))
			}
			// A reader that stops early, such as head, must not keep the demo from cleaning up.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
			return runServer(cmd.Context(), flags, settings, log, func(ctx context.Context, l *listeners) error {
				return demo.Run(ctx, example, demo.Options{
					API: l.url(l.api), Access: access, ConfigBinding: l.url(cmp.Or(l.cbs, l.cbsTLS)), UI: l.url(l.ui),
					DataDir: flags.dataDir, Exit: exit, Out: cmd.OutOrStdout(),
				})
			})
		},
	}
	flags.addTo(cmd, "demo-PORT")
	cmd.Flags().BoolVar(&exit, "exit", false, "end after the example, instead of staying up until Ctrl-C")
	return cmd
}

func addSampleTCA(settings *config.Config) error {
	return mapSampleImage(settings, demo.Image, sampleTCAName)
}

func addSampleMux(settings *config.Config) error {
	sample, err := config.Parse("site.yaml", examples.VCPESite())
	if err != nil {
		return err
	}
	settings.Controllers = append(settings.Controllers, sample.Controllers...)
	return mapSampleImage(settings, demo.MuxImage, sampleMuxName)
}

// mapSampleImage lets a command of this binary stand in for a sample's image.
func mapSampleImage(settings *config.Config, image, command string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program, which also is %s: %w", command, err)
	}
	if settings.Process.Images == nil {
		settings.Process.Images = map[string]config.Program{}
	}
	settings.Process.Images[image] = config.Program{Command: []string{self, command}}
	return nil
}

func addSampleCloud(settings *config.Config) error {
	sample, err := config.Parse("site.yaml", examples.MachineSite())
	if err != nil {
		return err
	}
	maps.Copy(sample.Clouds, settings.Clouds)
	settings.Clouds = sample.Clouds
	return nil
}

func sampleTCACommand() *cobra.Command {
	return &cobra.Command{
		Use:    sampleTCAName,
		Short:  "Run the sample threshold-crossing analytics component",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sampletca.Run(cmd.Context(), os.Getenv, cmd.ErrOrStderr())
		},
	}
}

func sampleMuxCommand() *cobra.Command {
	return &cobra.Command{
		Use:    sampleMuxName,
		Short:  "Run the sample multiplexer and its controller",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return samplemux.Run(cmd.Context(), os.Getenv, cmd.ErrOrStderr())
		},
	}
}
