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
	return corpus(t, "blueprints")
}

// TOSCA returns the folder of real ONAP packages,
// ../shared/corpus/tosca beside the repository, or skips the test.
func TOSCA(t testing.TB) string {
	t.Helper()
	return corpus(t, "tosca")
}

func corpus(t testing.TB, name string) string {
	t.Helper()
	folder := filepath.Join(repositoryRoot(t), "..", "shared", "corpus", name)
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("this test needs the corpus of real files: %v", err)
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
