package testbed

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/text"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// patience only bounds a start that has already failed, on however busy a machine.
const patience = 3 * time.Minute

// command needs no context: whatever runs in the box ends with it.
func command(program string, args ...string) *exec.Cmd {
	path, _ := tools.Look(program)
	return exec.CommandContext(context.Background(), cmp.Or(path, program), args...)
}

// output runs a command to its end. An error includes what it wrote to stderr.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}

// server is a program that runs until the box ends.
type server struct {
	program string
	args    []string
	process *os.Process
	exited  chan struct{}
}

func (s *server) logFile() string {
	return filepath.Join(cmp.Or(os.Getenv("LOOPWRIGHT_TESTBED_LOGS"), stateDir), s.program+".log")
}

func (s *server) start() error {
	if err := os.MkdirAll(filepath.Dir(s.logFile()), 0o755); err != nil {
		return err
	}
	log, err := os.OpenFile(s.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := command(s.program, s.args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = stateDir, log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // The log says why.
		close(exited)
	}()
	return nil
}

func (s *server) kill() error {
	err := s.process.Kill()
	<-s.exited
	return err
}

func (s *server) running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return true
	}
}

func (s *server) logTail() string {
	const lines, width = 8, 300
	log, err := os.ReadFile(s.logFile())
	if err != nil {
		return err.Error()
	}
	all := strings.Split(strings.TrimSpace(string(log)), "\n")
	tail := []string{"--- " + s.program}
	for _, line := range all[max(0, len(all)-lines):] {
		tail = append(tail, text.OneLine(line, width))
	}
	return strings.Join(tail, "\n")
}
