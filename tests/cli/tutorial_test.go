package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

// step is a command of the tutorial, and the part of its output that is shown there.
type step struct {
	command string
	output  []string
}

func readTutorial(t *testing.T) (steps []step) {
	readme, err := os.ReadFile(filepath.Join(harness.Root(), "README.md"))
	require.NoError(t, err)
	_, tutorial, found := strings.Cut(string(readme), "\n## Tutorial\n")
	require.True(t, found, "README.md has no tutorial")
	tutorial, _, _ = strings.Cut(tutorial, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```(sh|console)\n(.*?)\n```").FindAllStringSubmatch(tutorial, -1) {
		for line := range strings.SplitSeq(block[2], "\n") {
			if command, prompted := strings.CutPrefix(line, "$ "); prompted || block[1] == "sh" {
				steps = append(steps, step{command: command})
			} else {
				steps[len(steps)-1].output = append(steps[len(steps)-1].output, line)
			}
		}
	}
	return steps
}

// pattern wants the lines in their order. Spaces may be any number of them, and … is any text.
func (s step) pattern() *regexp.Regexp {
	loosen, lines := strings.NewReplacer(" ", " +", "…", ".*"), []string{""}
	for _, line := range s.output {
		lines = append(lines, loosen.Replace(regexp.QuoteMeta(strings.Join(strings.Fields(line), " "))))
	}
	return regexp.MustCompile("(?m)" + strings.Join(lines, "(?s:.*)"))
}

// reader follows the tutorial in a copy of the examples. Only building and serving are not as it says:
// the programs are those of the other tests, and the server has ports of its own.
type reader struct {
	t   *testing.T
	dir string
	// exports are repeated before each command, since each has a shell of its own.
	exports string
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	r := &reader{t: t, dir: t.TempDir()}
	require.NoError(t, os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS(filepath.Join(harness.Root(), "examples"))))
	t.Cleanup(func() {
		for _, p := range harness.ProcessesUnder(r.dir) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	})
	steps := readTutorial(t)
	require.Greater(t, len(steps), 15)
	for _, s := range steps {
		switch {
		case s.command == "go build -o examples/bin/ ./cmd/...":
			r.build()
		case strings.HasPrefix(s.command, "export "):
			r.exports += s.command + "\n"
		case strings.Contains(s.command, "loopwright serve "):
			r.serve(strings.Fields(s.command))
		default:
			r.run(s)
		}
	}
	require.Empty(t, harness.ProcessesUnder(r.dir), "the tutorial leaves nothing running")
}

func (r *reader) build() {
	bin := filepath.Join(r.dir, "examples", "bin")
	require.NoError(r.t, os.RemoveAll(bin))
	require.NoError(r.t, os.Mkdir(bin, 0o700))
	require.NoError(r.t, os.Symlink(loopwright(r.t), filepath.Join(bin, "loopwright")))
	require.NoError(r.t, os.Symlink(programs.Path(r.t, "./cmd/sample-tca"), filepath.Join(bin, "sample-tca")))
}

// serve takes a command line whose flags all name files.
func (r *reader) serve(words []string) {
	var flags []string
	for _, word := range words[2:] {
		if !strings.HasPrefix(word, "--") {
			word = filepath.Join(r.dir, word)
		}
		flags = append(flags, word)
	}
	server := harness.New(r.t, filepath.Join(r.dir, words[0]), harness.Options{})
	server.Start(flags...)
	r.exports += "export LOOPWRIGHT_SERVER=" + server.URL("") + "\n"
}

// run repeats a command that only looks, since a person would have been slower to type it.
func (r *reader) run(s step) {
	if strings.Contains(s.command, "loopwright ") {
		require.Contains(r.t, r.exports, "LOOPWRIGHT_SERVER", "%s comes before the server", s.command)
	}
	wanted := 0
	if strings.Contains(s.command, "# exits with 1") {
		wanted = 1
	}
	looks := regexp.MustCompile(`^loopwright (deployments config|drift) `).MatchString(s.command)
	harness.Until(r.t, s.command+" prints what the tutorial shows", func() bool {
		cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", r.exports+s.command)
		cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH")}
		output, _ := cmd.CombinedOutput() // the exit code is read from its state
		if looks {
			return cmd.ProcessState.ExitCode() == wanted && s.pattern().Match(output)
		}
		require.Equal(r.t, wanted, cmd.ProcessState.ExitCode(), "%s\n%s", s.command, output)
		require.Regexp(r.t, s.pattern(), string(output), s.command)
		return true
	})
}
