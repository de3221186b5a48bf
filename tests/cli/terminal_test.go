package cli_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

const (
	columns = 60
	ctrlC   = "\x03"
)

// terminal is one command on a pseudo-terminal.
type terminal struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard io.Writer
	closed   chan struct{}

	mutex   sync.Mutex
	printed []byte
}

func (s site) command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), s.program, args...)
	cmd.Dir, cmd.Env = s.files, []string{"TERM=xterm", "LOOPWRIGHT_SERVER=" + s.URL("")}
	return cmd
}

func (s site) onTerminal(t *testing.T, args ...string) *terminal {
	cmd := s.command(t, args...)
	device, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: columns})
	require.NoError(t, err)
	term := &terminal{t: t, cmd: cmd, keyboard: device, closed: make(chan struct{})}
	go func() {
		defer close(term.closed)
		_, _ = io.Copy(term, device) // it fails when the command ends
	}()
	t.Cleanup(func() {
		if _ = device.Close(); t.Failed() {
			t.Logf("the screen of %v:\n%s", args, term.screen())
		}
	})
	return term
}

func (term *terminal) Write(output []byte) (int, error) {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	term.printed = append(term.printed, output...)
	return len(output), nil
}

var (
	colours = regexp.MustCompile(`\x1b\[\d+m`)
	redraw  = regexp.MustCompile(`\r\x1b\[(\d+)A\x1b\[J`)
)

// screen is what a person would see now, without its colours.
func (term *terminal) screen() string {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	printed := strings.ReplaceAll(colours.ReplaceAllString(string(term.printed), ""), "\r\n", "\n")
	redraws, shown := redraw.FindAllStringSubmatch(printed, -1), ""
	for i, part := range redraw.Split(printed, -1) {
		if shown += part; i < len(redraws) {
			shown = regexp.MustCompile(`(.*\n){`+redraws[i][1]+`}.*$`).ReplaceAllString(shown, "")
		}
	}
	return shown
}

func (term *terminal) shows(pattern string) *terminal {
	term.t.Helper()
	harness.Until(term.t, "the screen shows "+pattern, func() bool {
		select {
		case <-term.closed:
			require.Regexp(term.t, pattern, term.screen())
		default:
		}
		return regexp.MustCompile(pattern).MatchString(term.screen())
	})
	return term
}

func (term *terminal) types(keys string) *terminal {
	_, err := io.WriteString(term.keyboard, keys)
	require.NoError(term.t, err)
	return term
}

// exits returns the last screen.
func (term *terminal) exits(code int) string {
	term.t.Helper()
	<-term.closed
	_ = term.cmd.Wait() // the exit code is read from its state
	require.Equal(term.t, code, term.cmd.ProcessState.ExitCode())
	return term.screen()
}

func (s site) testLiveProgress(t *testing.T) {
	t.Parallel()
	screen := s.onTerminal(t, "install", "app.yaml", "--id", "live", "--input", "health=/never").
		shows(`✓ policy +done.*\n. app +running.*\n\d+s; Ctrl-C detaches\n$`).types(ctrlC).exits(130)
	assert.Equal(t, 1, strings.Count(screen, "✓ policy"), "each node has one line, which is drawn in place")
	resume := regexp.MustCompile(`the install goes on. Resume watching with: loopwright (watch \S+)`).FindStringSubmatch(screen)
	require.NotNil(t, resume, screen)
	assert.Equal(t, "installing", s.Deployment("live").State)

	watching := s.onTerminal(t, strings.Fields(resume[1])...).shows(`app +running`)
	assert.Contains(t, s.onTerminal(t, "cancel", "live").exits(0), "The install of live has turned back")
	screen = watching.exits(1)
	assert.Regexp(t, `[✗↩] app +(failed|undone)`, screen)
	assert.Contains(t, screen, "cancelled by anonymous")
	assert.NotContains(t, screen, "Ctrl-C detaches")
	for line := range strings.Lines(screen) {
		if strings.Contains(line, " app  ") {
			assert.LessOrEqual(t, len([]rune(line)), columns, "a line that wrapped could not be drawn again")
		}
	}
}

func (s site) testQuestions(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, `✓ app +done`, s.onTerminal(t, "install", filepath.Join(s.files, "app.yaml"), "--id", "asked").exits(0))
	const question = `uninstall asked and its 2 nodes\? \[y/N\] $`
	assert.Contains(t, s.onTerminal(t, "uninstall", "asked").shows(question).types("\n").exits(1), "not confirmed")
	s.onTerminal(t, "uninstall", "asked").shows(question).types(ctrlC).exits(130)
	assert.Len(t, s.Deployment("asked").Operations, 1)
	assert.Contains(t, s.onTerminal(t, "uninstall", "asked").shows(question).types("y\n").exits(0), "The uninstall of asked succeeded")

	s.onTerminal(t, "secrets", "set", "typed").shows("Value of typed: $").types("half" + ctrlC).exits(130)
	assert.Equal(t, "Value of typed: \nStored secret typed.\n", s.onTerminal(t, "secrets", "set", "typed").shows("Value of typed: $").types("hunter2\r").exits(0))
}

func (s site) testInterruptedPipe(t *testing.T) {
	t.Parallel()
	var result strings.Builder
	cmd := s.command(t, "install", "app.yaml", "--id", "piped", "--input", "health=/never", "--output", "json", "--server", s.URL(""))
	cmd.Stdout = &result
	pipe, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	var said strings.Builder
	for lines, interrupted := bufio.NewScanner(io.TeeReader(pipe, &said)), false; lines.Scan(); {
		if !interrupted && strings.Contains(lines.Text(), "[app]") {
			interrupted = true
			require.NoError(t, cmd.Process.Signal(os.Interrupt))
		}
	}
	_ = cmd.Wait() // the exit code is read from its state
	assert.Equal(t, 130, cmd.ProcessState.ExitCode())
	assert.NotContains(t, said.String(), "\x1b")
	assert.Regexp(t, `Resume watching with: loopwright watch \S+ --server `+s.URL("")+"\n$", said.String())
	assert.Contains(t, result.String(), `"status": "processing"`)
	require.NoError(t, s.command(t, "uninstall", "piped", "--yes").Run())
}
