package local

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// session runs one command or the sftp subsystem. As with OpenSSH and no
// terminal, a command whose client has left loses its pipes and is not killed.
type session struct {
	server
	channel ssh.Channel
	busy    bool
	command child
	pipes   []*os.File
}

func (s server) session(offer ssh.NewChannel) {
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	current := &session{server: s, channel: channel}
	defer func() { closeAll(current.pipes) }()
	for request := range requests {
		work, accepted := current.prepare(request)
		// The reply must go before the work can close the channel.
		_ = request.Reply(accepted, nil)
		if work != nil {
			current.busy = true
			go work()
		}
	}
}

func (s *session) prepare(request *ssh.Request) (work func(), accepted bool) {
	// Each request that is understood carries one string.
	var argument struct{ Text string }
	switch err := ssh.Unmarshal(request.Payload, &argument); {
	case err != nil:
		return nil, false
	case request.Type == "signal":
		signal := unix.SignalNum("SIG" + argument.Text)
		return nil, signal != 0 && s.children.signal(s.command, signal)
	case s.busy:
		return nil, false
	case request.Type == "subsystem" && argument.Text == "sftp":
		return s.transferFiles, true
	case request.Type == "exec":
		if err := s.start(argument.Text); err != nil {
			return func() { s.fail(err) }, true
		}
		return s.relay, true
	}
	return nil, false
}

func (s *session) start(line string) error {
	var theirs []*os.File
	defer func() { closeAll(theirs) }()
	for descriptor := range 3 {
		read, write, err := os.Pipe()
		if err != nil {
			return err
		}
		if descriptor == syscall.Stdin {
			theirs, s.pipes = append(theirs, read), append(s.pipes, write)
		} else {
			theirs, s.pipes = append(theirs, write), append(s.pipes, read)
		}
	}
	var err error
	s.command, err = s.children.start([]string{shell, "-c", line}, os.ProcAttr{Dir: s.path(homeFolder), Env: s.environment(), Files: theirs})
	return err
}

// relay reports the exit at once, and closes the channel when nothing can write to it any more.
func (s *session) relay() {
	defer s.channel.Close()
	input := s.pipes[syscall.Stdin]
	go func() {
		_, _ = io.Copy(input, s.channel)
		_ = input.Close()
		_, _ = io.Copy(io.Discard, s.channel) // what the command did not want must not block the client
	}()
	var output sync.WaitGroup
	output.Go(func() { _, _ = io.Copy(s.channel, s.pipes[syscall.Stdout]) })
	output.Go(func() { _, _ = io.Copy(s.channel.Stderr(), s.pipes[syscall.Stderr]) })

	if status := <-s.command.exit; status.Signaled() {
		_, _ = s.channel.SendRequest("exit-signal", false, ssh.Marshal(struct {
			Signal            string
			CoreDumped        bool
			Message, Language string
		}{Signal: strings.TrimPrefix(unix.SignalName(status.Signal()), "SIG"), CoreDumped: status.CoreDump()}))
	} else {
		s.reportExit(status.ExitStatus())
	}
	output.Wait()
	_ = s.channel.CloseWrite()
}

func (s *session) transferFiles() {
	files, err := sftp.NewServer(s.channel, sftp.WithServerWorkingDirectory(s.path(homeFolder)))
	if err == nil {
		err = files.Serve()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.fail(err)
		return
	}
	s.reportExit(0)
	_ = s.channel.Close()
}

func (s *session) fail(err error) {
	_, _ = fmt.Fprintln(s.channel.Stderr(), err)
	s.reportExit(1)
	_ = s.channel.Close()
}

func (s *session) reportExit(code int) {
	_, _ = s.channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Code uint32 }{uint32(code)}))
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
