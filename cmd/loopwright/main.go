// Loopwright is a durable orchestrator for ONAP DCAE blueprints.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for an orderly end. A second ends the process, which is also safe.
	context.AfterFunc(ctx, stop)

	os.Exit(cli.Run(ctx, rootCommand()))
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false // the help lists commands in the order that they are needed
	root := &cobra.Command{
		Use:     "loopwright",
		Short:   "Install, change and uninstall DCAE components from their blueprints, durably",
		Example: "  loopwright demo\n  loopwright install tca.yaml --input replicas=2\n  loopwright deployments list",
		Version: version.Current().Version,
	}
	addGroup(root, "Run", demoCommand(), serveCommand(), workerCommand())
	addGroup(root, "Check blueprints", validateCommand(), planCommand())
	addGroup(root, "Change deployments", cli.Changes()...)
	addGroup(root, "Inspect deployments", cli.Views()...)
	addGroup(root, "Follow and steer operations", cli.Operations()...)
	addGroup(root, "Manage what deployments use", cli.Resources(
		cloudValidateCommand(), cloudImportCommand(), cloudBootstrapCommand(), cloudWorkersCommand(), cloudTeardownCommand())...)
	addGroup(root, "Look after the installation", healthCommand(), authCommand(), replayCommand(),
		backupCommand(), restoreCommand(), holdSweepsCommand(), moveCommand())
	root.AddCommand(versionCommand(), sampleTCACommand(), sampleMuxCommand(), localMachineCommand())
	return root
}

// addGroup adds commands under one heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
