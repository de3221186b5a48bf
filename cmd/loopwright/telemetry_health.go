package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/serviceerror"

	"github.com/loopwright/loopwright/apiserver/health"
	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/text"
)

// checks names the systems that this process depends on.
func (s *server) checks() map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"store": s.store.Ping, "inventory": s.site.Inventory.Ping, "key_value_store": s.site.KV.Ping,
		"temporal": func(ctx context.Context) error {
			_, err := s.temporal.client.CheckHealth(ctx, nil)
			// So the link answers until it has set the namespace up. It logs what holds that up.
			if _, early := errors.AsType[*serviceerror.FailedPrecondition](err); early {
				return fmt.Errorf("%w: %w", health.ErrStarting, err)
			}
			return err
		},
	}
}

// monitor requires little of an API server: with the store alone it answers polls and accepts uninstalls.
func (s *server) monitor() *health.Monitor {
	if s.flags.worker {
		return health.NewMonitor(s.log, s.checks(), "store", "temporal")
	}
	return health.NewMonitor(s.log, s.checks(), "store")
}

func healthCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:     "health",
		Short:   "Exit with 0 if a server or a worker is ready, and name what is failing",
		Long:    "Exit with 0 if a server or a worker is ready, and name what is failing. For a worker, --server is the URL of its --listen.",
		Example: "  loopwright health --server http://127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			answer, err := askReadiness(ctx, cli.Server(cmd))
			if err == nil && cli.WantsJSON(cmd) {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(answer)
			}
			switch {
			case err != nil:
				return err
			case len(answer.Failing) > 0:
				return fmt.Errorf("not ready: failing: %s; the server's log has the cause", dependencyNames(answer.Failing))
			case cli.WantsJSON(cmd):
			case len(answer.Degraded) > 0:
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "ready, but degraded:", dependencyNames(answer.Degraded))
			default:
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "ready")
			}
			return err
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 5*time.Second, "how long to wait for the answer")
	return cli.WithServer(cli.WithOutput(cmd))
}

func dependencyNames(names []string) string { return text.OneLine(strings.Join(names, ", "), 200) }

func askReadiness(ctx context.Context, server string) (answer health.Answer, err error) {
	const maxAnswerBytes = 64 << 10
	base, err := url.Parse(server)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return answer, apiclient.ErrNoURL
	}
	client, err := apiclient.New()
	if err != nil {
		return answer, err
	}
	route := base.JoinPath("readyz")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, route.String(), nil)
	if err != nil {
		return answer, err
	}
	reply, err := client.Do(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return answer, fmt.Errorf("%w; call it by a name in its certificate, and set LOOPWRIGHT_CA_FILE to its authority", err)
	} else if err != nil {
		return answer, fmt.Errorf("not ready: %w", err)
	}
	defer reply.Body.Close()
	err = json.NewDecoder(io.LimitReader(reply.Body, maxAnswerBytes)).Decode(&answer)
	if err != nil || answer.Checks == nil || reply.StatusCode != http.StatusOK && len(answer.Failing) == 0 {
		return answer, fmt.Errorf("%s answered %s without a readiness report: check --server, whether it needs https, and api.allowed_hosts for its host name", route.Redacted(), reply.Status)
	}
	return answer, nil
}
