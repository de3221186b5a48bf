package main

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/preview"
)

func planCommand() *cobra.Command {
	var flags previewFlags
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Show what installing a blueprint would do",
		Long: "Show the order of nodes, their steps, each component's configuration and its Kubernetes objects.\n" +
			"FILE is YAML, a CSAR, an unpacked CSAR, or - for standard input. Nothing is created, and no secret is read.\n" +
			"With --server, the plan also says which provider each allotted resource would get.",
		Example: "  loopwright plan tca.yaml --inputs inputs.yaml\n  loopwright plan tca.yaml --config loopwright.yaml --output json\n" +
			"  loopwright plan customer.csar --server http://127.0.0.1:8080",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) != 1 {
				return cli.Usagef("name one blueprint file, or - for standard input")
			}
			shown, err := planFile(cmd, &flags, files[0])
			if err != nil {
				return err
			}
			return printPlan(cmd, shown, cli.WantsJSON(cmd))
		},
	}
	flags.addTo(cmd)
	return cli.WithOutput(cmd)
}

func planFile(cmd *cobra.Command, flags *previewFlags, file string) (preview.Plan, error) {
	site, inputs, err := flags.load(cmd, []string{file})
	if err != nil {
		return preview.Plan{}, err
	}
	source, err := cli.OpenSource(cmd, file)
	if err != nil {
		return preview.Plan{}, err
	}
	shown, err := site.Plan(cmd.Context(), preview.Request{Source: source, Inputs: inputs})
	shown.Warnings = slices.Insert(shown.Warnings, 0, flags.warnings...)
	return shown, err
}

func printPlan(cmd *cobra.Command, shown preview.Plan, asJSON bool) error {
	if shown.Valid && asJSON {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false) // <<topic>> templates stay readable
		return encoder.Encode(shown)
	}
	defer cli.Report(cmd, shown.Verdict) // after the plan, where it is seen
	if !shown.Valid {
		return cli.ErrReported
	}
	_, err := io.WriteString(cmd.OutOrStdout(), shown.Text())
	return err
}
