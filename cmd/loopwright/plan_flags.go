package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/preview"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

// previewer is a site that is worked out offline, or a server.
type previewer interface {
	Validate(context.Context, preview.Request) (preview.Verdict, error)
	Plan(context.Context, preview.Request) (preview.Plan, error)
}

// previewFlags are those of validate and plan.
type previewFlags struct {
	inputs, config, catalog, server string
	// warnings are those of the inputs file, once it is loaded.
	warnings blueprint.Problems
}

func (f *previewFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.inputs, "inputs", "i", "", "`file` of input values, in YAML or JSON")
	cmd.Flags().StringVar(&f.config, "config", "", "configuration `file` of the site to check against (default: any site)")
	cmd.Flags().StringVar(&f.catalog, "catalog", "", "`folder` that stands in for the catalogue: each file is the service type of that name")
	cmd.Flags().StringVar(&f.server, "server", "", "`URL` of a server to ask, with its own site, catalogue and providers")
}

// load returns nil inputs if there is no file of them.
func (f *previewFlags) load(cmd *cobra.Command, files []string) (previewer, *blueprint.Inputs, error) {
	// There is nothing to clean up, and a read of standard input would outlast a cancelled context.
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	if err := cli.CheckFiles(append([]string{f.inputs}, files...)); err != nil {
		return nil, nil, err
	}
	site, err := f.site()
	if err != nil || f.inputs == "" {
		return site, nil, err
	}
	name, source, err := cli.ReadFile(cmd, f.inputs, blueprint.MaxBytes)
	if err != nil {
		return site, nil, err
	}
	inputs, warnings, err := blueprint.ParseInputs(name, source)
	if problems, found := errors.AsType[blueprint.Problems](err); found {
		cli.Report(cmd, preview.Verdict{Problems: problems, Warnings: warnings})
		return site, nil, cli.ErrReported
	}
	f.warnings = warnings
	return site, &inputs, err
}

func (f *previewFlags) site() (previewer, error) {
	if f.server != "" {
		if f.config != "" || f.catalog != "" {
			return nil, cli.Usagef("a server has its own configuration and catalogue: give --server without --config and --catalog")
		}
		client, err := apiclient.Connect(f.server)
		return preview.Server{Client: client}, err
	}
	site, err := offlineSite(f.config)
	if err != nil || f.catalog == "" {
		return site, err
	}
	root, err := os.OpenRoot(f.catalog)
	if err != nil {
		return nil, fmt.Errorf("--catalog: %w", err)
	}
	site.Catalog = servicetypes.New(servicetypes.Folder{FS: root.FS()})
	return site, nil
}
