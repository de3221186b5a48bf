package ssh

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxReason = 400
	// maxPreamble is how many of the lines before a script's start are kept, to explain a failure.
	maxPreamble = 5
)

// transcript sorts a session's lines into the script's output and the runner's reports, which are:
//
//	TOKEN sudo          sudo is about to be called
//	TOKEN refused WHY   the script cannot be run
//	TOKEN started       what follows on this stream is the script's
//	TOKEN exit CODE     the script has ended
//
// Each comes after a line break of its own, since what went before may lack one.
type transcript struct {
	token  string
	output func(string)
	// running counts the streams on which the exit is yet to be reported.
	running int
	streams [2]struct{ open, heldBlank bool }

	preamble            []string
	sudo, started, over bool
	refusal             string
	exitCode            int
	ending              error
}

// follow takes lines until the script or the session is over, and returns false if stop comes first.
func (t *transcript) follow(lines <-chan line, stop <-chan struct{}) bool {
	for t.running > 0 && !t.over {
		select {
		case l := <-lines:
			t.take(l)
		case <-stop:
			return false
		}
	}
	return true
}

func (t *transcript) take(l line) {
	stream := &t.streams[l.stream]
	report, isReport := strings.CutPrefix(l.text, t.token+" ")
	switch {
	case l.last:
		t.over, t.ending = true, l.ending
	case isReport:
		t.takeReport(l.stream, report)
	case !stream.open:
		if l.text != "" {
			t.preamble = append(t.preamble[max(0, len(t.preamble)+1-maxPreamble):], l.text)
		}
	case t.output != nil:
		// A blank line is the runner's if a report follows.
		if stream.heldBlank {
			t.output("")
		}
		if stream.heldBlank = l.text == ""; !stream.heldBlank {
			t.output(l.text)
		}
	}
}

func (t *transcript) takeReport(stream int, report string) {
	switch kind, detail, _ := strings.Cut(report, " "); kind {
	case "sudo":
		t.sudo = true
	case "refused":
		t.refusal = detail
	case "started":
		t.started, t.streams[stream].open = true, true
	case "exit":
		if code, err := strconv.Atoi(detail); err == nil {
			t.exitCode, t.streams[stream].open = code, false
			t.running--
		}
	}
}

func (t *transcript) result(user string) (exitCode int, err error) {
	said := text.OneLine(strings.Join(t.preamble, " "), maxReason)
	exit, failed := errors.AsType[*ssh.ExitError](t.ending)
	switch {
	case t.running == 0:
		return t.exitCode, nil
	case t.refusal != "":
		return 0, fault.Permanent(errors.New(strings.TrimSuffix(t.refusal+": "+said, ": ")))
	case t.started && failed: // the runner was killed along with the script
		return exit.ExitStatus(), nil
	case t.started, t.ending != nil && !failed:
		return 0, errors.New("the session ended before the script did")
	case t.sudo && failed && exit.Signal() == "":
		return 0, fault.Permanentf("sudo cannot be used (%s); install it and give %s a NOPASSWD rule without requiretty, or log in as root, or turn sudo off", said, user)
	}
	return 0, fmt.Errorf("the script was not started (%s); check the user's login shell, and the machine's operating system", cmp.Or(said, "no reason was given"))
}
