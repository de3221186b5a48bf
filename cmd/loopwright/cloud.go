package main

import "github.com/spf13/cobra"

func cloudCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cloud",
		Short: "Work with the configuration of the clouds that provide machines",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(cloudImportCommand(), cloudValidateCommand())
	return cmd
}
