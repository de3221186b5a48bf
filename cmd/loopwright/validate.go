package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/preview"
)

func validateCommand() *cobra.Command {
	var flags previewFlags
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check blueprints, and list every problem with its position",
		Long: "Check blueprints: YAML files, CSARs or unpacked CSARs. The file - is standard input.\n" +
			"Problems and warnings go to standard error as file:line:column: message, and only problems make the exit status 1.",
		Example: "  loopwright validate tca.yaml\n  loopwright validate tca.yaml --inputs inputs.yaml --config loopwright.yaml\n" +
			"  loopwright validate customer.csar --catalog types/",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return cli.Usagef("name a blueprint file, or - for standard input")
			}
			site, inputs, err := flags.load(cmd, files)
			if err != nil {
				return err
			}
			cli.Report(cmd, preview.Verdict{Warnings: flags.warnings})
			for _, file := range files {
				if failure := validateFile(cmd, site, file, inputs); failure != nil {
					err = cli.ErrReported
				}
			}
			return err
		},
	}
	flags.addTo(cmd)
	return cmd
}

// validateFile reports whatever goes wrong, so that one file does not keep the next from being checked.
func validateFile(cmd *cobra.Command, site previewer, file string, inputs *blueprint.Inputs) error {
	var verdict preview.Verdict
	source, err := cli.OpenSource(cmd, file)
	if err == nil {
		verdict, err = site.Validate(cmd.Context(), preview.Request{Source: source, Inputs: inputs})
	}
	if err != nil {
		cmd.PrintErrln("loopwright:", err)
		return err
	}
	if cli.Report(cmd, verdict); !verdict.Valid {
		return cli.ErrReported
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), source.File, " is valid\n", verdict.AllotmentsText())
	return err
}
