package main

import (
	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/drivers/cloud/local"
)

// localMachineName is the command by which the local driver runs this program.
const localMachineName = "local-machine"

func localMachineCommand() *cobra.Command {
	return &cobra.Command{
		Use:    localMachineName + " DIR",
		Short:  "Serve one machine of the local cloud driver",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return local.Serve(cmd.Context(), args[0])
		},
	}
}
