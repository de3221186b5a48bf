// Loopwright is a durable orchestrator for ONAP DCAE blueprints.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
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
	addGroup(root, "Run", demoCommand(), serveCommand(), workerCommand())
	addGroup(root, "Check blueprints", validateCommand(), planCommand())
	addGroup(root, "Operate", authCommand(), cloudCommand(), healthCommand(), replayCommand(),
		backupCommand(), restoreCommand(), holdSweepsCommand(), moveCommand())
	root.AddCommand(versionCommand(), sampleTCACommand(), sampleMuxCommand(), localMachineCommand())
	if err := root.ExecuteContext(ctx); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "loopwright:", err)
		}
		os.Exit(1)
	}
}

// addGroup adds commands under one heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
