package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/text"
)

// maxSecretFileBytes leaves room for the server's limit in UTF-16.
const maxSecretFileBytes = 2 << 20

func secretsCommand() *cobra.Command {
	name := []completer{listed("secrets", "name")}
	setting := command{
		use: "set NAME", short: "Store a secret from standard input, a file or a hidden prompt",
		long:     "The value is never an argument, which others could see. A value of one line loses its line ending.",
		examples: []string{"secrets set db_password", "secrets set tls_key --from-file key.pem"}, args: name, run: setSecret,
	}.build()
	setting.Flags().String("from-file", "", "`file` that holds the value")
	return group("secrets", "secret", "Manage the secrets that blueprints read with get_secret", command{
		use: "list", short: "List the names of secrets", examples: []string{"secrets list"},
		run: func(ctx context.Context, s *session, _ []string) error {
			return list(ctx, s, collection{path: route("secrets"), member: "secrets"}, "NAME,UPDATED", func(e secrets.Entry) []string {
				return []string{e.Name, moment(e.UpdatedAt)}
			})
		},
	}.build(), setting, withYes(command{
		use: "delete NAME", short: "Delete a secret", examples: []string{"secrets delete db_password"}, args: name,
		run: func(ctx context.Context, s *session, args []string) error {
			return s.remove(ctx, "secret", args[0], route("secrets", args[0]))
		},
	}.build()))
}

func setSecret(ctx context.Context, s *session, args []string) error {
	value, err := s.readSecret(ctx, args[0])
	if err != nil {
		return err
	}
	return call(ctx, s, http.MethodPut, route("secrets", args[0]), map[string]string{"value": value}, func(e secrets.Entry) {
		s.out.printf("Stored secret %s.\n", e.Name)
	})
}

func (s *session) readSecret(ctx context.Context, name string) (_ string, err error) {
	var content []byte
	file := cmp.Or(s.flag("from-file"), standardInput)
	if fd, is := terminal(s.cmd.InOrStdin()); is && file == standardInput {
		content, err = s.askHidden(ctx, fd, "Value of "+oneLine(name)+": ")
	} else {
		_, content, err = s.readFile(ctx, file, maxSecretFileBytes)
	}
	if err != nil {
		return "", err
	}
	if content, err = text.UTF8(content); err != nil {
		return "", fmt.Errorf("a secret must be text: %w", err)
	}
	value := string(content)
	// A key in PEM needs its last line ending, and a password must not have one.
	if line := strings.TrimRight(value, "\r\n"); !strings.Contains(line, "\n") {
		value = line
	}
	if value == "" {
		return "", errors.New("the value is empty, so nothing is stored")
	}
	return value, nil
}
