package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/loopwright/loopwright/internal/cli"
	"github.com/loopwright/loopwright/internal/replay"
	"github.com/loopwright/loopwright/internal/text"
)

func replayCommand() *cobra.Command {
	var live replayFlags
	cmd := &cobra.Command{
		Use:   "replay [FOLDER]",
		Short: "Check that this build can go on with the workflows of a namespace, or of exported histories",
		Example: "  loopwright replay --config loopwright.yaml\n  loopwright replay --address temporal:7233 --namespace dcae --all\n" +
			"  loopwright replay histories/",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			checker, err := replay.NewChecker()
			if err != nil {
				return err
			}
			tally := &replayTally{out: cmd.OutOrStdout(), skipped: map[string]int{}}
			if len(args) == 0 {
				return live.replay(cmd.Context(), checker, tally)
			}
			cmd.Flags().Visit(func(flag *pflag.Flag) {
				err = cli.Usagef("--%s is for a live namespace: give that or a folder, not both", flag.Name)
			})
			if err != nil {
				return err
			}
			return replayFolder(cmd.Context(), checker, args[0], tally)
		},
	}
	live.addTo(cmd)
	return cmd
}

func replayFolder(ctx context.Context, checker *replay.Checker, folder string, tally *replayTally) error {
	if err := checker.Folder(ctx, folder, tally.add); err != nil {
		return err
	}
	return tally.conclude(errors.New("nothing was checked: " + folder + " holds no .json history of a Loopwright workflow"))
}

// replayTally prints each failure as it comes, and counts the rest.
type replayTally struct {
	out            io.Writer
	passed, failed int
	skipped        map[string]int
}

func (t *replayTally) add(result replay.Result) {
	const maxName, maxCause = 1200, 400
	switch {
	case result.Foreign:
		t.skipped[text.OneLine(result.Type, maxName)]++
	case result.Err == nil:
		t.passed++
	default:
		t.failed++
		name := result.Source
		if result.WorkflowID != "" {
			name = result.WorkflowID + " (" + result.Source + ")"
		}
		fmt.Fprintf(t.out, "FAIL %s: %s\n", text.OneLine(name, maxName), text.OneLine(result.Err.Error(), maxCause))
	}
}

// conclude returns ifNothing when there was no history of ours.
func (t *replayTally) conclude(ifNothing error) error {
	for _, name := range slices.Sorted(maps.Keys(t.skipped)) {
		fmt.Fprintf(t.out, "skipped %d of type %s, which is not Loopwright's\n", t.skipped[name], cmp.Or(name, "(none)"))
	}
	if t.passed+t.failed == 0 {
		return ifNothing
	}
	fmt.Fprintf(t.out, "%d replayed, %d failed\n", t.passed, t.failed)
	if t.failed > 0 {
		return cli.ErrReported
	}
	return nil
}
