package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/text"
)

// maxPasswordInput is far more than the longest password takes in any encoding.
const maxPasswordInput = 4 << 10

func authCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "auth",
		Short:   "Make credentials for the auth section of the configuration",
		Example: "  loopwright auth new-token",
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "hash-password",
		Short:   "Read a password from standard input, and print its hash for auth.users",
		Example: "  loopwright auth hash-password < password.txt",
		Args:    cobra.NoArgs,
		RunE:    hashPassword,
	}, &cobra.Command{
		Use:     "new-token",
		Short:   "Print a new API token, and its hash for auth.tokens",
		Example: "  loopwright auth new-token",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			token, hash := auth.NewToken()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "token: %s\nsha256: %s\n", token, hash)
			return err
		},
	})
	return cmd
}

func hashPassword(cmd *cobra.Command, _ []string) error {
	// A read of standard input would outlast a cancelled context.
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	input, err := readPassword(cmd)
	if err == nil {
		input, err = text.UTF8(input)
	}
	if err != nil {
		return fmt.Errorf("read the password from standard input: %w", err)
	}
	hash, err := auth.HashPassword(strings.TrimRight(string(input), "\r\n"))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), hash)
	return err
}

func readPassword(cmd *cobra.Command) ([]byte, error) {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		cmd.PrintErr("Password: ")
		defer cmd.PrintErrln()
		return term.ReadPassword(int(file.Fd()))
	}
	return io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxPasswordInput))
}
