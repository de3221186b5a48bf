package ec2test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

const patience = 2 * time.Minute

// untilInputEnds runs moto for as long as the test binary holds its standard input, however that binary ends.
const untilInputEnds = `exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$0" -H 127.0.0.1 -p 0`

// moto takes seconds to start, so the tests of a binary share one, each with an account of its own.
type moto struct {
	url      string
	accounts atomic.Int64
	// lifeline must stay reachable, or it would be closed.
	lifeline io.Closer
}

var sharedMoto = sync.OnceValues(func() (*moto, error) {
	program, err := tools.Look("moto_server")
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(context.Background(), "/bin/sh", "-c", untilInputEnds, program)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"AWS_EC2_METADATA_DISABLED=true",
		"MOTO_EC2_LOAD_DEFAULT_AMIS=false",
		"MOTO_ENABLE_AMI_VALIDATION=true",
		"MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION=true",
	}
	lifeline, inputErr := command.StdinPipe()
	log, logErr := command.StderrPipe()
	if err := errors.Join(inputErr, logErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	defer time.AfterFunc(patience, func() { _ = lifeline.Close() }).Stop()

	listening := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if url := listening.FindString(lines.Text()); url != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return &moto{url: url, lifeline: lifeline}, nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return nil, fmt.Errorf("moto did not start:\n%s", &said)
})

func (m *moto) newAccount() string { return fmt.Sprintf("%012d", m.accounts.Add(1)) }
