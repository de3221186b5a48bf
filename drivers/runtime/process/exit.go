package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/loopwright/loopwright/internal/fault"
)

const (
	// maxStarts gives a process that lost its port, or found config binding
	// down, another chance. One that ends this often is broken.
	maxStarts = 3

	reapPatience    = time.Second
	outputTailBytes = 4 << 10
	maxFailureBytes = 1 << 20
)

// exitError says how a replica ended. What it printed may hold passwords, so
// that goes to the failure log, which outlasts its folder, and not into the error.
func (r replica) exitError(ctx context.Context, rec record, failureLog string) error {
	message := "the process ended"
	if status := r.exitStatus(ctx); status != "" {
		message += " with " + status
	}
	if r.keepOutput(failureLog, message) == nil {
		message += "; its last output is in " + filepath.Base(failureLog) + " in the data directory"
	}
	if rec.Starts >= maxStarts {
		return fault.Permanentf("after %d starts, %s", rec.Starts, message)
	}
	return errors.New(message)
}

// exitStatus is empty if the controller that started the process is gone.
func (r replica) exitStatus(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, reapPatience)
	defer cancel()
	for range polls(ctx) {
		if status, _ := os.ReadFile(r.path("exit")); len(status) > 0 {
			return string(status)
		}
	}
	return ""
}

// keepOutput appends the end of the replica's output to a log, of which it keeps one older part.
func (r replica) keepOutput(log, heading string) error {
	output, err := os.Open(r.path("output.log"))
	if err != nil {
		return err
	}
	defer output.Close()
	_, _ = output.Seek(-outputTailBytes, io.SeekEnd) // a shorter file is read from its start
	tail, err := io.ReadAll(io.LimitReader(output, outputTailBytes))
	if err != nil {
		return err
	}
	if info, err := os.Stat(log); err == nil && info.Size() > maxFailureBytes {
		_ = os.Rename(log, log+".old") // if another replica was quicker, so much the better
	}
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "=== %s %s: %s\n%s\n", time.Now().Format(time.RFC3339), r.dir, heading, tail)
	return errors.Join(err, file.Close())
}
