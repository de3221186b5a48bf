package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/cloudimport"
	"github.com/loopwright/loopwright/internal/groovy"
)

func cloudImportCommand() *cobra.Command {
	var files cloudimport.Files
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Convert a Cloudify *-cloud.groovy file to a configuration",
		Long: "Convert a Cloudify 2 cloud file. The configuration goes to standard output. Whatever is left out or\n" +
			"changed goes to standard error as file:line: warning: message, and leaves the exit status 0.",
		Example: "  loopwright cloud import ec2/ec2-cloud.groovy > loopwright.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return cli.Usagef("name one *-cloud.groovy file")
			}
			files.Cloud = args[0]
			output, warnings, err := cloudimport.Import(files)
			if fault, ok := errors.AsType[*groovy.Error](err); ok {
				cmd.PrintErrln(fault)
				return cli.ErrReported
			} else if err != nil {
				return err
			}
			for _, warning := range warnings {
				cmd.PrintErrf("%s:%d: warning: %s\n", files.Cloud, warning.Line, warning.Message)
			}
			_, err = cmd.OutOrStdout().Write(output)
			return err
		},
	}
	cmd.Flags().StringVar(&files.Properties, "properties", "", "`file` of variables (default: NAME.properties beside NAME.groovy)")
	cmd.Flags().StringVar(&files.Overrides, "overrides", "", "`file` of variables that win over the properties")
	return cmd
}
