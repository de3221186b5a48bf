// Package cli is the command line's client side: the commands that call a server, and the exit codes of all commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
)

const (
	exitFailure = 1
	exitUsage   = 2
	// exitInterrupted is what a shell reports of a program that SIGINT ended.
	exitInterrupted = 130
)

var (
	// ErrReported ends a command that has already said what is wrong.
	ErrReported = errors.New("there are problems")
	// errInterrupted ends one that has said all there is to say about Ctrl-C.
	errInterrupted = errors.New("interrupted")
)

type (
	usageError       struct{ error }
	interruptedError struct{ error }
)

// Usagef returns an error for a command line that makes no sense as it is written.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Interrupted returns an error for a command that Ctrl-C has ended.
func Interrupted(advice string) error { return interruptedError{errors.New("interrupted; " + advice)} }

// Run executes the command that the arguments name, reports its error, and returns the exit code.
func Run(ctx context.Context, root *cobra.Command) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	addCompletion(root)
	began := false
	prepare(root, &began)
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	stderr := harmless{root.ErrOrStderr()}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case errors.Is(err, ErrReported):
		return exitFailure
	case misused || errors.Is(err, apiclient.ErrNoURL) || !began: // what cobra refuses never reaches a command
		stderr.printf("loopwright: %s\nSee %s --help\n", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	stderr.printf("loopwright: %v\n", err)
	if _, interrupted := errors.AsType[interruptedError](err); interrupted {
		return exitInterrupted
	}
	return exitFailure
}

// addCompletion gives cobra's own commands the examples that they lack.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(loopwright completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = examples("completion " + shell.Name() + " > loopwright." + strings.Replace(shell.Name(), "powershell", "ps1", 1))
	}
}

// prepare has each command note that it began, and each group refuse a command that it lacks.
func prepare(cmd *cobra.Command, began *bool) {
	if cmd.HasParent() && cmd.HasSubCommands() {
		cmd.Args, cmd.SuggestionsMinimumDistance = noSuchCommand, 2
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*began = true
			return run(cmd, args)
		}
	}
	for _, below := range cmd.Commands() {
		prepare(below, began)
	}
}

func noSuchCommand(group *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	hint := ""
	if near := group.SuggestionsFor(args[0]); len(near) > 0 {
		hint = fmt.Sprintf(" (did you mean %s?)", strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q for %q%s", args[0], group.CommandPath(), hint)
}
