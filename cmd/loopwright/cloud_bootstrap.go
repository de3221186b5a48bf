package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/growth"
)

func cloudBootstrapCommand() *cobra.Command {
	var (
		seed            seedFlags
		cloud, template string
		controller      growth.Controller
	)
	cmd := &cobra.Command{
		Use:     "bootstrap --config FILE --cloud CLOUD --template TEMPLATE",
		Short:   "Get a machine, and start a controller on it with this configuration",
		Example: "  loopwright cloud bootstrap --config site.yaml --cloud lab --template manager",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkListeners(controller); err != nil {
				return err
			}
			settings, err := config.Load(seed.config)
			if err != nil {
				return err
			}
			if _, err := (clouds.Clouds{Settings: settings.Clouds}).Template(cloud, template); err != nil {
				return err
			}
			return seed.run(cmd, settings, func(ctx context.Context, keeper growth.Keeper) error {
				url, err := keeper.Bootstrap(ctx, cmd.ErrOrStderr(), cloud, template, controller)
				if credentials := keeper.Source.Credentials; err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), howToReach, url, credentials.CAFile(), credentials.TokenFile(), shellWord(credentials.CAFile()), shellWord(credentials.TokenFile()))
				}
				return err
			})
		},
	}
	seed.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&cloud, "cloud", "", "`name` of the cloud that provides the machine")
	flags.StringVar(&template, "template", "", "`name` of the machine's template")
	flags.StringVar(&controller.Bind, "bind", "", "IP `address` that the controller listens on (default: the machine's private one)")
	flags.IntVar(&controller.Port, "port", 8443, "`port` of the controller's APIs")
	flags.IntVar(&controller.BindingPort, "cbs-port", standardCBSPort, "`port` of config binding")
	flags.IntVar(&controller.UIPort, "ui-port", 8233, "`port` of Temporal's Web UI, on the machine's loopback")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("config"), cmd.MarkFlagRequired("cloud"), cmd.MarkFlagRequired("template")))
	return cmd
}

const howToReach = `The controller is ready.
  URL:          %s
  CA file:      %s
  Admin token:  %s
For commands that take --server:
  export LOOPWRIGHT_CA_FILE=%s LOOPWRIGHT_TOKEN="$(cat %s)"
`

func shellWord(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// checkListeners finds what would otherwise cost a machine to find.
func checkListeners(c growth.Controller) error {
	if _, err := netip.ParseAddr(c.Bind); err != nil && c.Bind != "" {
		return cli.Usagef("--bind must be an IP address, such as 0.0.0.0")
	}
	taken := map[int]bool{}
	for _, port := range []int{c.Port, c.BindingPort, c.UIPort} {
		if port < 1 || port > math.MaxUint16 || taken[port] {
			return cli.Usagef("--port, --cbs-port and --ui-port must be three different ports from 1 to %d", math.MaxUint16)
		}
		taken[port] = true
	}
	return nil
}
