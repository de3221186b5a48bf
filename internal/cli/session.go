package cli

import (
	"net/url"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/loopwright/loopwright/internal/apiclient"
)

// session is one run of a command.
type session struct {
	cmd  *cobra.Command
	api  *apiclient.Client
	json bool
	// out takes results, and log takes progress, questions and advice.
	out, log harmless
}

func newSession(cmd *cobra.Command) (*session, error) {
	api, err := apiclient.Connect(Server(cmd))
	return &session{cmd: cmd, api: api, json: WantsJSON(cmd), out: harmless{cmd.OutOrStdout()}, log: harmless{cmd.ErrOrStderr()}}, err
}

// flag returns "" for one that the command lacks.
func (s *session) flag(name string) string {
	if flag := s.cmd.Flags().Lookup(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

func (s *session) isSet(name string) bool { return s.flag(name) == "true" }

func (s *session) repeated(flag string) []string {
	return s.cmd.Flags().Lookup(flag).Value.(pflag.SliceValue).GetSlice()
}

// suggest spells out a command that goes to the same server.
func (s *session) suggest(words ...string) string {
	if s.flag("server") != "" {
		words = append(words, "--server", s.api.URL())
	}
	return "loopwright " + shellquote.Join(words...)
}

// route is a path under /api/v1.
func route(segments ...string) string {
	var path strings.Builder
	path.WriteString("/api/v1")
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}
