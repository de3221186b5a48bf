//go:build unix

package csar

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFolderNeitherBlocksNorLeadsOut(t *testing.T) {
	outside, folder := filepath.Join(t.TempDir(), "private"), t.TempDir()
	require.NoError(t, os.WriteFile(outside, []byte("private"), 0o600))
	root, err := os.OpenRoot(folder)
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, root.Mkdir("p", 0o700))
	require.NoError(t, root.WriteFile("p/a.yaml", []byte(mainText), 0o600))
	require.NoError(t, root.Symlink("a.yaml", "p/inward"))
	require.NoError(t, root.Symlink(outside, "p/outward"))
	require.NoError(t, syscall.Mkfifo(filepath.Join(folder, "p", "pipe"), 0o600))
	require.NoError(t, syscall.Mkfifo(filepath.Join(folder, "p", "TOSCA-Metadata"), 0o600))

	p, err := OpenFolder(root.FS())
	require.NoError(t, err)
	assert.Equal(t, "a.yaml", p.Entry)
	content, err := p.Read("inward")
	require.NoError(t, err)
	assert.Equal(t, mainText, string(content))
	_, err = p.Read("outward")
	require.ErrorContains(t, err, "escapes")
	_, err = p.Read("pipe")
	require.ErrorContains(t, err, "not a file")
	_, err = p.Read("a.yaml/b")
	require.ErrorIs(t, err, fs.ErrNotExist)
}
