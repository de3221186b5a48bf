package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/growth"
)

func cloudTeardownCommand() *cobra.Command {
	var (
		seed       seedFlags
		server     string
		yes, force bool
	)
	cmd := &cobra.Command{
		Use:     "teardown (--config FILE | --server URL)",
		Short:   "Uninstall every application, and release every machine, the controller's last",
		Example: "  loopwright cloud teardown --config site.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			teardown := growth.Teardown{Out: cmd.ErrOrStderr(), Force: force, Confirm: func(doomed string) error { return confirm(cmd, doomed, yes) }}
			if cmd.Flags().Changed("server") {
				return interruptible(cmd, emptyServer(cmd, server, teardown))
			}
			return tearDown(cmd, seed, teardown)
		},
	}
	seed.addTo(cmd)
	cmd.Flags().StringVar(&server, "server", "", "`URL` of an installation that was not bootstrapped, which is emptied and stays up")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask for confirmation")
	cmd.Flags().BoolVar(&force, "force", false, "release the controller even if it cannot be reached or still has machines, which then leak")
	cmd.MarkFlagsOneRequired("config", "server")
	for _, other := range []string{"config", "data-dir", "force"} {
		cmd.MarkFlagsMutuallyExclusive("server", other)
	}
	return cmd
}

func tearDown(cmd *cobra.Command, seed seedFlags, teardown growth.Teardown) error {
	settings, err := config.Load(seed.config)
	if err != nil {
		return err
	}
	root, err := seed.root()
	if err != nil {
		return err
	}
	if _, err := os.Stat(seedRecord(root)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("nothing was bootstrapped from %s: give the --data-dir that cloud bootstrap was given", root)
	}
	return seed.run(cmd, settings, func(ctx context.Context, keeper growth.Keeper) error {
		err := keeper.Teardown(ctx, teardown)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "The controller is gone, and its machine is released.")
		}
		return err
	})
}

func emptyServer(cmd *cobra.Command, server string, teardown growth.Teardown) error {
	client, err := newGrowthClient(server)
	if err != nil {
		return err
	}
	held, err := client.Holdings(cmd.Context())
	if err == nil && held.String() != "" {
		err = teardown.Confirm(held.String())
	}
	if err == nil {
		err = client.Empty(cmd.Context(), teardown.Out)
	}
	if err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), "The installation has no applications and no machines.")
	}
	return err
}

func confirm(cmd *cobra.Command, doomed string, given bool) error {
	fmt.Fprintf(cmd.ErrOrStderr(), "This removes, for good:\n%s", doomed)
	if given {
		return nil
	}
	fmt.Fprint(cmd.ErrOrStderr(), "Type yes to go on: ")
	// A read of standard input would outlast Ctrl-C.
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(io.LimitReader(cmd.InOrStdin(), 1<<10)).ReadString('\n') // no answer is no
		answer <- line
	}()
	select {
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	case line := <-answer:
		if !strings.EqualFold(strings.TrimSpace(line), "yes") {
			return errors.New("not confirmed, so nothing is removed; answer yes, or give --yes")
		}
		return nil
	}
}
