package sshdtest

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// patience only bounds a start that has already failed.
const patience = time.Minute

//go:embed boot.sh
var bootScript string

type host struct {
	name, address, dir string

	mu sync.Mutex
	// halt is nil unless the host runs.
	halt func()
}

func (h *host) path(name string) string { return filepath.Join(h.dir, name) }

func (h *host) log() string {
	log, _ := os.ReadFile(h.path("log"))
	return string(log)
}

func namespaces() []string {
	return []string{"--mount", "--pid", "--uts", "--fork", "--kill-child", "--mount-proc"}
}

// start returns once sshd listens. The host lives as long as its standard input, so also not beyond a test that is killed.
func (h *host) start() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	log, err := os.Create(h.path("log"))
	if err != nil {
		return err
	}
	defer log.Close()
	boot := exec.Command("unshare", append(namespaces(), "bash", "-c", bootScript, "boot", h.dir, tools.Dir(), h.name)...) //nolint:noctx // it must outlive the test's context, for clean-ups
	boot.Stdout, boot.Stderr = log, log
	power, err := boot.StdinPipe()
	if err != nil {
		return err
	}
	if err := boot.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		_ = boot.Wait()
		close(ended)
	}()
	h.halt = func() {
		_ = power.Close()
		<-ended
	}

	for deadline := time.After(patience); !strings.Contains(h.log(), "Server listening on"); {
		select {
		case <-ended:
			return fmt.Errorf("sshd at %s ended: %s", h.address, h.log())
		case <-deadline:
			return fmt.Errorf("sshd at %s does not listen: %s", h.address, h.log())
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

func (h *host) stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.halt != nil {
		h.halt()
		h.halt = nil
	}
}
