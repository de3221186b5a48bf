package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// terminal returns the descriptor of a stream that is one.
func terminal(stream any) (fd int, is bool) {
	file, isFile := stream.(*os.File)
	if !isFile {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

func withYes(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolP("yes", "y", false, "do not ask for confirmation")
	return cmd
}

// confirm returns nil if the user agrees to an act, such as "uninstall tca".
func (s *session) confirm(ctx context.Context, act string) error {
	if s.isSet("yes") {
		return nil
	}
	if _, is := terminal(s.cmd.InOrStdin()); !is {
		return Usagef("give --yes to %s, since there is no terminal to ask at", act)
	}
	s.log.printf("Really %s? [y/N] ", act)
	answer, err := interruptibly(ctx, func() (string, error) { return bufio.NewReader(s.cmd.InOrStdin()).ReadString('\n') })
	if err != nil {
		s.log.printf("\n")
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); err != nil || answer != "y" && answer != "yes" {
		return errors.New("not confirmed, so nothing is changed")
	}
	return nil
}

// remove deletes something once the user agrees.
func (s *session) remove(ctx context.Context, noun, name, path string) error {
	if err := s.confirm(ctx, "delete "+noun+" "+name); err != nil {
		return err
	}
	if err := s.api.Do(ctx, http.MethodDelete, path, nil, nil); err != nil {
		return err
	}
	return s.show(map[string]string{"deleted": name}, func() { s.out.printf("Deleted %s %s.\n", noun, name) })
}

// askHidden reads a line from a terminal without showing it.
func (s *session) askHidden(ctx context.Context, fd int, prompt string) ([]byte, error) {
	state, err := term.MakeRaw(fd)
	if err != nil {
		return nil, fmt.Errorf("hide what is typed: %w", err)
	}
	defer func() { _ = term.Restore(fd, state) }()
	screen := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{s.cmd.InOrStdin(), s.log.raw}, "")
	line, err := interruptibly(ctx, func() (string, error) { return screen.ReadPassword(prompt) })
	if errors.Is(err, io.EOF) { // which is how Ctrl-C arrives from a raw terminal
		_, _ = io.WriteString(s.log.raw, "\r\n")
		return nil, errInterrupted
	}
	return []byte(line), err
}

// interruptibly lets Ctrl-C end the wait for a read, which itself lasts until the process ends.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var (
		value T
		err   error
		done  = make(chan struct{})
	)
	go func() {
		defer close(done)
		value, err = read()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
