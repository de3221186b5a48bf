package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/namespace"
	"github.com/loopwright/loopwright/internal/replay"
	"github.com/loopwright/loopwright/workers"
)

// embeddedAddress is the default of --temporal-listen.
const embeddedAddress = "127.0.0.1:7233"

// replayFlags choose workflows of a live namespace.
type replayFlags struct {
	config, address, namespace, query string
	useTLS, all                       bool
	tls                               config.TemporalTLS
}

func (f *replayFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", "", "configuration `file` that says how to reach Temporal; the other flags override it")
	flags.StringVar(&f.address, "address", "", "`host:port` of Temporal (default: the embedded server's, "+embeddedAddress+")")
	flags.StringVar(&f.namespace, "namespace", "", "`name` of the namespace (default: default)")
	flags.BoolVar(&f.useTLS, "tls", false, "use TLS, as the other --tls flags and an API key in TEMPORAL_API_KEY also do")
	flags.StringVar(&f.tls.CAFile, "tls-ca-file", "", "`file` of the CA that signed Temporal's certificate (default: the system's)")
	flags.StringVar(&f.tls.CertFile, "tls-cert-file", "", "`file` of a client certificate")
	flags.StringVar(&f.tls.KeyFile, "tls-key-file", "", "`file` of its key")
	flags.StringVar(&f.tls.ServerName, "tls-server-name", "", "`name` in Temporal's certificate, if not the host of its address")
	flags.BoolVar(&f.all, "all", false, "check finished workflows as well as running ones")
	flags.StringVar(&f.query, "query", "", "check the workflows, running or not, that a list `filter` finds, such as \"DeploymentId = 'tca'\"")
	cmd.MarkFlagsRequiredTogether("tls-cert-file", "tls-key-file")
}

func (f *replayFlags) replay(ctx context.Context, checker *replay.Checker, tally *replayTally) error {
	settings, err := f.settings()
	if err != nil {
		return err
	}
	options, err := namespace.ClientOptions(settings)
	if err != nil {
		return err
	}
	options.Logger = workers.Logger(slog.New(slog.DiscardHandler))
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return fmt.Errorf("connect to Temporal at %s: %w; check --config, or --address and the --tls flags", options.HostPort, err)
	}
	defer temporal.Close()

	query := f.query
	if query == "" && !f.all {
		query = replay.Running
	}
	if err := checker.Namespace(ctx, temporal, query, tally.add); err != nil {
		return err
	}
	where := "the namespace " + options.Namespace + " at " + options.HostPort
	if query != replay.Running {
		return tally.conclude(errors.New("nothing was checked: found no Loopwright workflow in " + where))
	}
	// An idle installation is safe to upgrade.
	err = tally.conclude(nil)
	if tally.passed+tally.failed == 0 {
		fmt.Fprintf(tally.out, "nothing to check: no Loopwright workflow is running in %s; --all checks finished ones\n", where)
	}
	return err
}

func (f *replayFlags) settings() (config.Temporal, error) {
	settings, err := configuredTemporal(f.config)
	if err != nil {
		return settings, err
	}
	settings.Address, settings.Namespace = cmp.Or(f.address, settings.Address, embeddedAddress), cmp.Or(f.namespace, settings.Namespace)
	settings.APIKey = cmp.Or(settings.APIKey, os.Getenv("TEMPORAL_API_KEY"))
	if f.useTLS || f.tls != (config.TemporalTLS{}) {
		base := cmp.Or(settings.TLS, &config.TemporalTLS{})
		settings.TLS = &config.TemporalTLS{
			CAFile: cmp.Or(f.tls.CAFile, base.CAFile), ServerName: cmp.Or(f.tls.ServerName, base.ServerName),
			CertFile: cmp.Or(f.tls.CertFile, base.CertFile), KeyFile: cmp.Or(f.tls.KeyFile, base.KeyFile),
		}
	}
	if !config.IsHostPort(settings.Address) {
		return settings, cli.Usagef("--address must be a host and port, such as temporal:7233")
	}
	return settings, nil
}

// configuredTemporal stands for the embedded server if the file names no cluster.
func configuredTemporal(file string) (config.Temporal, error) {
	if file == "" {
		return config.Temporal{}, nil
	}
	settings, err := config.Load(file)
	switch {
	case err != nil:
		return config.Temporal{}, err
	case settings.Temporal != nil:
		return *settings.Temporal, nil
	case settings.TLS != nil:
		return config.Temporal{TLS: &config.TemporalTLS{CAFile: settings.TLS.CAFile}}, nil
	}
	return config.Temporal{}, nil
}
