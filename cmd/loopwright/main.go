// Loopwright is a durable orchestrator for ONAP DCAE blueprints.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for an orderly end. A second ends the process, which is also safe.
	context.AfterFunc(ctx, stop)

	root := &cobra.Command{
		Use:           "loopwright",
		Short:         "Install and uninstall DCAE components from their blueprints, durably",
		Example:       "  loopwright demo",
		Version:       version.Current().Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(demoCommand(), serveCommand(), validateCommand(), planCommand(), cloudCommand(), healthCommand(), sampleTCACommand(), sampleMuxCommand(), localMachineCommand())
	root.AddCommand(slices.Concat(workerCommands(), storeCommands(), authCommands(), upgradeCommands())...)
	if err := root.ExecuteContext(ctx); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "loopwright:", err)
		}
		os.Exit(1)
	}
}
