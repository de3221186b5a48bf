// Package corpustest finds the real-world files that some tests run against.
// They are not part of the repository.
package corpustest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Blueprints returns the folder of real DCAE blueprints,
// ../shared/corpus/blueprints beside the repository, or skips the test.
func Blueprints(t testing.TB) string {
	t.Helper()
	folder := filepath.Join(repositoryRoot(t), "..", "shared", "corpus", "blueprints")
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("this test needs the corpus of real blueprints: %v", err)
	}
	return folder
}

func repositoryRoot(t testing.TB) string {
	t.Helper()
	folder, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
		parent := filepath.Dir(folder)
		require.NotEqual(t, parent, folder, "the test runs outside the repository")
		folder = parent
	}
}
