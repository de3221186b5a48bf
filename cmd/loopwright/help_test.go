package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/cli"
)

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, below := range cmd.Commands() {
		if below.IsAvailableCommand() {
			eachCommand(below, visit)
		}
	}
}

// wholeTree has the commands that are added when it runs.
func wholeTree(t *testing.T) *cobra.Command {
	root := rootCommand()
	root.SetArgs([]string{"--help"})
	root.SetOut(io.Discard)
	require.Zero(t, cli.Run(t.Context(), root))
	return root
}

func TestEachCommandHasAnExampleThatItAccepts(t *testing.T) {
	eachCommand(wholeTree(t), func(cmd *cobra.Command) {
		assert.NotEmpty(t, cmd.Short, cmd.CommandPath())
		assert.Contains(t, cmd.UsageString(), "\nExamples:\n", cmd.CommandPath())
		for example := range strings.Lines(cmd.Example) {
			_, line, _ := strings.Cut(example, "loopwright ")
			words, err := shellquote.Split(strings.TrimRight(line, ")\n"))
			require.NoError(t, err, example)
			if redirection := slices.IndexFunc(words, func(word string) bool { return word == "<" || word == ">" }); redirection >= 0 {
				words = words[:redirection]
			}
			named, rest, err := wholeTree(t).Find(words)
			require.NoError(t, err, example)
			assert.True(t, strings.HasPrefix(named.CommandPath(), cmd.CommandPath()), "%s is no example of %s", example, cmd.CommandPath())
			require.NoError(t, named.ParseFlags(rest), example)
			assert.NoError(t, named.ValidateArgs(named.Flags().Args()), example)
			assert.NoError(t, named.ValidateRequiredFlags(), example)
			assert.NoError(t, named.ValidateFlagGroups(), example)
		}
	})
}

func TestClientCommandsTakeAServerAndAFormat(t *testing.T) {
	for _, top := range slices.Concat(cli.Changes(), cli.Views(), cli.Operations(), cli.Resources(cloudWorkersCommand()), []*cobra.Command{healthCommand()}) {
		eachCommand(top, func(cmd *cobra.Command) {
			if !cmd.HasSubCommands() {
				assert.NoError(t, cmd.ParseFlags([]string{"--server", "http://example.test", "--output", "json"}), cmd.CommandPath())
			}
		})
	}
}
