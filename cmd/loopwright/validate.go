package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/preview"
)

// errReported ends a command that has already said what is wrong.
var errReported = errors.New("there are problems")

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
				return errors.New("name a blueprint file, or - for standard input; see loopwright validate --help")
			}
			site, inputs, err := flags.load(cmd, files)
			if err != nil {
				return err
			}
			report(cmd, preview.Verdict{Warnings: flags.warnings})
			for _, file := range files {
				if failure := validateFile(cmd, site, file, inputs); failure != nil {
					err = errReported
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
	source, err := openSource(cmd, file)
	if err == nil {
		verdict, err = site.Validate(cmd.Context(), preview.Request{Source: source, Inputs: inputs})
	}
	if err != nil {
		cmd.PrintErrln("loopwright:", err)
		return err
	}
	if report(cmd, verdict); !verdict.Valid {
		return errReported
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), source.File, " is valid\n", verdict.AllotmentsText())
	return err
}

// report puts the problems last, where they are seen.
func report(cmd *cobra.Command, verdict preview.Verdict) {
	for _, warning := range verdict.Warnings {
		warning.Message = "warning: " + warning.Message
		cmd.PrintErrln(warning)
	}
	for _, problem := range verdict.Problems {
		cmd.PrintErrln(problem)
	}
}
