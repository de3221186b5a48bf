// Package output keeps what a command in a replica writes.
package output

import (
	"strings"
	"sync"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// Tail is a writer that keeps the last runtime.MaxOutputBytes. Several goroutines may use it at once.
type Tail struct {
	mutex sync.Mutex
	kept  []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = last(append(t.kept, last(p)...))
	return len(p), nil
}

// String leaves out what a database would refuse as text: NULs, and broken characters such as one that the cut split.
func (t *Tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.ReplaceAll(strings.ToValidUTF8(string(t.kept), ""), "\x00", "")
}

func last(p []byte) []byte { return p[max(0, len(p)-runtime.MaxOutputBytes):] }
