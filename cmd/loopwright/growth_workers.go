package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/growth"
)

func cloudWorkersCommand() *cobra.Command {
	var wish growth.Wish
	cmd := &cobra.Command{
		Use:   "workers [NAME --count N]",
		Short: "Scale a pool of workers onto cloud machines, or list such pools",
		Example: `  loopwright cloud workers edge --cloud lab --template small --pools runtime,ssh --count 3 --server https://10.0.0.5:8443
  loopwright cloud workers edge --count 0 --server https://10.0.0.5:8443`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if changes := slices.ContainsFunc([]string{"count", "cloud", "template", "pools"}, cmd.Flags().Changed); changes && (len(names) == 0 || !cmd.Flags().Changed("count")) {
				return cli.Usagef("to change a pool, give both its name and --count")
			}
			client, err := newGrowthClient(cli.Server(cmd))
			if err == nil && cmd.Flags().Changed("count") {
				err = client.Scale(cmd.Context(), cmd.ErrOrStderr(), names[0], wish)
			}
			if err == nil {
				err = listWorkerPools(cmd.Context(), client, names, cli.WantsJSON(cmd), cmd.OutOrStdout())
			}
			return interruptible(cmd, err)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&wish.Count, "count", 0, "`number` of machines; 0 removes the pool")
	flags.StringVar(&wish.Cloud, "cloud", "", "`name` of the cloud that provides a new pool's machines")
	flags.StringVar(&wish.Template, "template", "", "`name` of their template")
	flags.StringSliceVar(&wish.Pools, "pools", nil, "`names` of the pools that a new pool's workers work for")
	return cli.WithServer(cli.WithOutput(cmd))
}

func newGrowthClient(server string) (*growth.Client, error) {
	endpoint, err := apiclient.Endpoint(server)
	return growth.NewClient(endpoint), err
}

// listWorkerPools shows all pools if there are no names.
func listWorkerPools(ctx context.Context, client *growth.Client, names []string, asJSON bool, out io.Writer) error {
	pools, err := client.Pools(ctx)
	if err != nil {
		return err
	}
	pools = slices.DeleteFunc(pools, func(p growth.Pool) bool { return len(names) > 0 && !slices.Contains(names, p.Name) })
	if asJSON {
		return json.NewEncoder(out).Encode(map[string]any{"pools": pools})
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tCLOUD\tTEMPLATE\tPOOLS\tCOUNT\tSTATE")
	for _, p := range pools {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\n", p.Name, p.Cloud, p.Template, strings.Join(p.Pools, ","), p.Count, p.State)
	}
	return table.Flush()
}
