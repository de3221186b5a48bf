package process

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// maxStarts gives a process that lost its port, or found config binding
	// down, another chance. One that ends this often is broken.
	maxStarts = 3

	reapPatience    = time.Second
	outputTailBytes = 4096
	maxOutputRunes  = 200
	// Shorter values, such as "true" or a port, are no secrets and would blot out too much.
	minMaskedLength = 6
)

// exitError says how a replica ended. The last line that it printed is often
// the only clue, and its folder is about to be removed.
func (r replica) exitError(ctx context.Context, rec record, env map[string]string) error {
	message := "the process ended"
	if status := r.exitStatus(ctx); status != "" {
		message += " with " + status
	}
	if line := r.lastLine(env); line != "" {
		message += " after printing: " + line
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

// lastLine masks the blueprint's environment values, any of which may be a password.
func (r replica) lastLine(env map[string]string) string {
	file, err := os.Open(r.path("output.log"))
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-outputTailBytes, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(io.LimitReader(file, outputTailBytes))
	output := strings.TrimSpace(string(tail))
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, value := range slices.SortedFunc(maps.Values(env), longestFirst) {
		if len(value) >= minMaskedLength {
			output = strings.ReplaceAll(output, value, "(hidden)")
		}
	}
	return text.OneLine(output[strings.LastIndexByte(output, '\n')+1:], maxOutputRunes)
}
