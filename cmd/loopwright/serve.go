package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/config"
)

// serverFlags are those of serve, demo and worker.
type serverFlags struct {
	config  string
	dataDir string
	// worker is set for a process that serves no API. Of the listeners it has at most listen, for health and metrics.
	worker bool
	// pools is empty for all of them. server.pools has the names.
	pools []string
	// identity is what Temporal and the other processes know this one's workers by.
	identity string
	// noAuth allows listeners that anyone on the network may use.
	noAuth bool

	listen         string
	cbsListen      string
	cbsTLSListen   string
	uiListen       string
	temporalListen string
}

func (f *serverFlags) addTo(cmd *cobra.Command, defaultDataDir string) {
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", "", "configuration `file` (default: built-in systems only)")
	flags.StringVar(&f.dataDir, "data-dir", "", "`folder` for all state (default: $XDG_DATA_HOME/loopwright/"+defaultDataDir+")")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "`address` of the deployment, Inventory and policy APIs")
	flags.StringVar(&f.cbsListen, "cbs-listen", "127.0.0.1:10000", "`address` of config binding over HTTP, or off")
	flags.StringVar(&f.cbsTLSListen, "cbs-tls-listen", "", "`address` of config binding over HTTPS (default: 443 ports above --cbs-listen)")
	flags.StringVar(&f.uiListen, "ui-listen", "127.0.0.1:8233", "`address` of Temporal's Web UI")
	flags.StringVar(&f.temporalListen, "temporal-listen", "127.0.0.1:7233", "`address` of the embedded Temporal server")
	flags.BoolVar(&f.noAuth, "insecure-no-auth", false, "allow listeners beyond loopback that ask nobody for credentials")
}

func (f *serverFlags) loadConfig() (config.Config, error) {
	if f.config == "" {
		return config.Default(), nil
	}
	return config.Load(f.config)
}

func serveCommand() *cobra.Command {
	const dataDirName = "data"
	var flags serverFlags
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run the APIs, the workers, and an embedded Temporal server with its Web UI",
		Example: "  loopwright serve --config loopwright.yaml --data-dir /var/lib/loopwright",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := flags.loadConfig()
			if err != nil {
				return err
			}
			if err := flags.checkPools(cmd, settings); err != nil {
				return err
			}
			if flags.dataDir == "" {
				flags.dataDir = defaultDataDir(dataDirName)
			}
			log := newLogger(cmd.ErrOrStderr(), settings.Telemetry)
			return runServer(cmd.Context(), flags, settings, log, func(ctx context.Context, _ *listeners) error {
				<-ctx.Done()
				log.Info("stopping; unfinished operations go on at the next start")
				return nil
			})
		},
	}
	flags.addTo(cmd, dataDirName)
	flags.addPoolsTo(cmd, "`names` of the pools to work for, or none for an API server only (default: all)")
	return cmd
}
