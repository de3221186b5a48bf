package main

import "github.com/spf13/cobra"

func cloudCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cloud",
		Short: "Check the clouds that provide machines, and put Loopwright itself on them",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(cloudImportCommand(), cloudValidateCommand(), cloudBootstrapCommand(), cloudWorkersCommand(), cloudTeardownCommand())
	return cmd
}
