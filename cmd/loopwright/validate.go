package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/preview"
)

const standardInput = "-"

// errReported ends a command that has already said what is wrong.
var errReported = errors.New("there are problems")

func validateCommand() *cobra.Command {
	var flags offlineFlags
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check blueprints offline, and list every problem with its position",
		Long: "Check blueprints offline. Problems and warnings go to standard error as file:line:column: message,\n" +
			"and only problems make the exit status 1. The file - is standard input.",
		Example: "  loopwright validate tca.yaml\n  loopwright validate tca.yaml --inputs inputs.yaml --config loopwright.yaml",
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
func validateFile(cmd *cobra.Command, site preview.Site, file string, inputs *blueprint.Inputs) error {
	var verdict preview.Verdict
	name, source, err := readSource(cmd, file)
	if err == nil {
		verdict, err = site.Validate(cmd.Context(), preview.Request{File: name, Source: source, Inputs: inputs})
	}
	if err != nil {
		cmd.PrintErrln("loopwright:", err)
		return err
	}
	if report(cmd, verdict); !verdict.Valid {
		return errReported
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), name, "is valid")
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

// offlineFlags are those of validate and plan.
type offlineFlags struct {
	inputs, config string
	// warnings are those of the inputs file, once it is loaded.
	warnings blueprint.Problems
}

func (f *offlineFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.inputs, "inputs", "i", "", "`file` of input values, in YAML or JSON")
	cmd.Flags().StringVar(&f.config, "config", "", "configuration `file` of the site to check against (default: any site)")
}

// load returns nil inputs if there is no file of them.
func (f *offlineFlags) load(cmd *cobra.Command, files []string) (preview.Site, *blueprint.Inputs, error) {
	// There is nothing to clean up, and a read of standard input would outlast a cancelled context.
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	all := slices.Concat(files, []string{f.inputs})
	if first := slices.Index(all, standardInput); first >= 0 && slices.Contains(all[first+1:], standardInput) {
		return preview.Site{}, nil, errors.New("standard input can be read only once: give - for one file at most")
	}
	site, err := offlineSite(f.config)
	if err != nil || f.inputs == "" {
		return site, nil, err
	}
	name, source, err := readSource(cmd, f.inputs)
	if err != nil {
		return site, nil, err
	}
	inputs, warnings, err := blueprint.ParseInputs(name, source)
	if problems, found := errors.AsType[blueprint.Problems](err); found {
		report(cmd, preview.Verdict{Problems: problems, Warnings: warnings})
		return site, nil, errReported
	}
	f.warnings = warnings
	return site, &inputs, err
}

// readSource stops one byte past the limit, which is enough for the compiler to refuse the file.
func readSource(cmd *cobra.Command, path string) (name string, source []byte, err error) {
	name, reader := "<stdin>", cmd.InOrStdin()
	if path != standardInput {
		file, err := os.Open(path)
		if err != nil {
			return path, nil, err
		}
		defer file.Close()
		name, reader = path, file
	}
	source, err = io.ReadAll(io.LimitReader(reader, blueprint.MaxBytes+1))
	return name, source, err
}
