// Package harness runs the real loopwright binary for end-to-end tests, and
// talks to it as its clients do.
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Programs builds this module's programs, each at most once.
type Programs struct {
	mutex sync.Mutex
	dir   string
	built map[string]string
}

// Root is the module's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Path returns the program built from a package such as "./cmd/loopwright".
func (p *Programs) Path(t testing.TB, pkg string) string {
	t.Helper()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.built == nil {
		dir, err := os.MkdirTemp("", "loopwright-programs-") //nolint:usetesting // it outlives this test
		require.NoError(t, err)
		require.NoError(t, touchSources())
		p.dir, p.built = dir, map[string]string{}
	}
	if p.built[pkg] == "" {
		path := filepath.Join(p.dir, filepath.Base(pkg))
		// go run keeps what it links in the build cache, so all suites share one link. Here it runs cp on the result.
		build := exec.CommandContext(context.WithoutCancel(t.Context()), "go", "run", "-exec", "cp", pkg, path)
		build.Dir = Root()
		output, err := build.CombinedOutput()
		require.NoError(t, err, "build %s: %s", pkg, output)
		p.built[pkg] = path
	}
	return p.built[pkg]
}

// Remove deletes what was built.
func (p *Programs) Remove() {
	if err := os.RemoveAll(p.dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// touchSources looks at every file that a program may be built from. go test
// watches what a test looks at, and would otherwise report a cached pass after
// the product has changed.
func touchSources() error {
	return filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.HasPrefix(entry.Name(), ".") && path != Root() {
			return filepath.SkipDir
		}
		_, err = os.Lstat(path)
		return err
	})
}
