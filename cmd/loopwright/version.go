package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/version"
)

type buildFacts struct {
	Version       string `json:"version"`
	Commit        string `json:"commit"`
	Go            string `json:"go"`
	Platform      string `json:"platform"`
	Embedded      bool   `json:"embedded_temporal"`
	SchemaVersion int64  `json:"schema_version"`
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Say which build this is",
		Example: "  loopwright version --output json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := database.SchemaVersion()
			if err != nil {
				return err
			}
			build := version.Current()
			facts := buildFacts{
				Version: build.Version, Commit: build.Commit, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
				Embedded: hasEmbeddedTemporal, SchemaVersion: schema,
			}
			if cli.WantsJSON(cmd) {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(facts)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), facts)
			return err
		},
	}
	return cli.WithOutput(cmd)
}

func (f buildFacts) String() string {
	temporal := "not embedded"
	if f.Embedded {
		temporal = "embedded"
	}
	return fmt.Sprintf("loopwright %s\ncommit:   %s\ngo:       %s %s\ntemporal: %s\nschema:   %d\n",
		f.Version, cmp.Or(f.Commit, "unknown"), f.Go, f.Platform, temporal, f.SchemaVersion)
}
