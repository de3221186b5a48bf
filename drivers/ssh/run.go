package ssh

import (
	"context"
	"crypto/rand"
	"io"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/internal/fault"
)

// stopGrace is how long a cancelled Run waits to hear that its script has ended.
const stopGrace = 3 * time.Second

// job is a script that is ready to be sent.
type job struct {
	Script
	directory string
	// token starts the lines that the runner on the machine writes, as against the script.
	token string
}

// invocation starts a runner. The command is the same for all jobs, and means the same to any
// login shell. The job travels as input, which then stays open: its end tells the runner to stop.
type invocation struct {
	command, input string
	// streams is how many of stdout and stderr carry the script's output.
	streams int
}

// Run runs a script in the Directory, which it creates, and returns when the script ends, whatever
// that leaves running. It calls output, unless nil, for each line of stdout and stderr, in this
// goroutine. An exit code other than 0 is no error. If the context ends, or the connection
// does, the script and its descendants are ended.
func (c *Client) Run(ctx context.Context, script Script, output func(line string)) (exitCode int, err error) {
	if exitCode, err = c.run(ctx, script, c.directory, output); err != nil {
		return -1, c.failed(ctx, "run a script", err)
	}
	return exitCode, nil
}

func (c *Client) run(ctx context.Context, script Script, directory string, output func(string)) (exitCode int, err error) {
	if err := script.check(c.shell); err != nil {
		return 0, fault.Permanent(err)
	}
	if script.Path != "" {
		if script.Path, err = c.shell.clean(script.Path); err != nil {
			return 0, err
		}
	}
	j := job{Script: script, directory: directory, token: rand.Text()}
	invoke := posixInvocation
	if c.shell == PowerShell {
		invoke = powerShellInvocation
	}
	call := invoke(j)

	ch, err := c.open(ctx, func(session *ssh.Session) error { return session.Start(call.command) })
	if err != nil {
		return 0, err
	}
	defer ch.release()
	listening, stopListening := context.WithCancel(context.WithoutCancel(ctx))
	defer stopListening()
	go func() {
		// If the runner ends before it has read all, its output says why.
		_, _ = io.WriteString(ch.stdin, call.input)
		select {
		case <-ctx.Done():
			_ = ch.stdin.Close()
		case <-listening.Done():
		}
	}()
	lines := listen(listening, ch)

	heard := transcript{token: j.token, running: call.streams, output: output}
	if heard.follow(lines, ctx.Done()) && ctx.Err() == nil {
		return heard.result(c.user)
	}
	grace, cancel := context.WithTimeout(listening, stopGrace)
	defer cancel()
	heard.follow(lines, grace.Done())
	return 0, ctx.Err()
}
