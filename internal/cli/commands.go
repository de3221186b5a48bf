package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const defaultServer = "http://127.0.0.1:8080"

// Changes returns the commands that change one deployment.
func Changes() []*cobra.Command {
	return []*cobra.Command{
		installCommand(), updateCommand(), scaleCommand(), setCommand(), rollbackCommand(), healCommand(), uninstallCommand(),
		adoptCommand(), disownCommand(),
	}
}

// Views returns the commands that look into deployments.
func Views() []*cobra.Command {
	return []*cobra.Command{deploymentsCommand(), outputsCommand(), revisionsCommand(), driftCommand(), auditCommand()}
}

// Operations returns the commands that follow and steer operations.
func Operations() []*cobra.Command {
	return []*cobra.Command{operationsCommand(), watchCommand(), eventsCommand(), cancelCommand(), retryCommand(), abandonCommand()}
}

// Resources returns the commands for what deployments are made from and run on. The one for clouds gets those given.
func Resources(forClouds ...*cobra.Command) []*cobra.Command {
	return []*cobra.Command{
		typesCommand(), policiesCommand(), secretsCommand(), cloudsCommand(forClouds), machinesCommand(), providersCommand(), poolsCommand(),
	}
}

// command describes one that calls a server.
type command struct {
	use, short, long string
	aliases          []string
	// examples leave out the program's name.
	examples []string
	// args completes each argument that may be given, of which the last few are optional.
	args     []completer
	optional int
	run      func(ctx context.Context, s *session, args []string) error
}

func (c command) build() *cobra.Command {
	cmd := &cobra.Command{
		Use: c.use, Aliases: c.aliases, Short: c.short, Example: examples(c.examples...), Args: c.checkArgs, ValidArgsFunction: byPosition(c.args),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := newSession(cmd)
			if err != nil {
				return err
			}
			err = c.run(cmd.Context(), s, args)
			if err != nil && cmd.Context().Err() != nil {
				return errInterrupted
			}
			return err
		},
	}
	if c.long != "" {
		cmd.Long = c.short + ".\n\n" + c.long
	}
	if cmd.Name() == "list" {
		cmd.Aliases = []string{"ls"}
	}
	return WithServer(WithOutput(cmd))
}

// WithServer adds the flag that Server reads.
func WithServer(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("server", "", "`URL` of the server (default: $LOOPWRIGHT_SERVER, or "+defaultServer+")")
	completeFlag(cmd, "server", anything)
	return cmd
}

// Server returns the URL that a command is to call.
func Server(cmd *cobra.Command) string {
	// An empty flag, as from a variable that is not set, must not lead to another server.
	if flag := cmd.Flags().Lookup("server"); flag != nil && flag.Changed {
		return flag.Value.String()
	}
	return cmp.Or(strings.TrimSpace(os.Getenv("LOOPWRIGHT_SERVER")), defaultServer)
}

// WithOutput adds the flag that WantsJSON reads.
func WithOutput(cmd *cobra.Command) *cobra.Command {
	format := &word{value: "text", allowed: []string{"text", "json"}}
	cmd.Flags().VarP(format, "output", "o", "`format`: text or json")
	completeFlag(cmd, "output", oneOf(format.allowed...))
	return cmd
}

// WantsJSON reports whether the output is for a script.
func WantsJSON(cmd *cobra.Command) bool {
	flag := cmd.Flags().Lookup("output")
	return flag != nil && flag.Value.String() == "json"
}

func (c command) checkArgs(cmd *cobra.Command, args []string) error {
	problem, empty := "an argument is empty", ""
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" { // as from a variable that is not set
			empty = flag.Name
		}
	})
	switch {
	case empty != "":
		return fmt.Errorf("--%s is empty", empty)
	case len(args) < len(c.args)-c.optional:
		problem = "an argument is missing"
	case len(args) > len(c.args):
		problem = "there are too many arguments" // not quoted, since one may be a secret
	case !slices.Contains(args, ""):
		return nil
	}
	return fmt.Errorf("%s; the form is: %s %s", problem, cmd.Parent().CommandPath(), c.use)
}

// group gathers commands under a plural, and answers to the singular too.
func group(plural, singular, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: plural, Aliases: []string{singular}, Short: short, Example: examples(plural + " list")}
	if plural == "deployments" {
		cmd.SuggestFor = []string{"list", "ls", "get", "status"}
	}
	cmd.AddCommand(commands...)
	return cmd
}

func examples(lines ...string) string {
	return "  loopwright " + strings.Join(lines, "\n  loopwright ")
}
