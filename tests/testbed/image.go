package testbed

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// LoadImage gives the node an image that runs a Go program, such as
// "./cmd/sample-tca" (relative to the module's root), as /app beside busybox.
// Each name is built once. There is no registry, so the image cannot be pulled.
func (c *Cluster) LoadImage(t testing.TB, name, program string) {
	t.Helper()
	load, _ := c.images.LoadOrStore(name, sync.OnceValue(func() error {
		binary, err := buildStatic(program)
		if err != nil {
			return err
		}
		return importImage(name, binary, "/app")
	}))
	require.NoError(t, load.(func() error)(), "load image %s", name)
}

func buildStatic(program string) ([]byte, error) {
	goMod, err := output(command("go", "env", "GOMOD"))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(stateDir, "build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	binary := filepath.Join(dir, "app")
	build := command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, program)
	build.Dir, build.Env = filepath.Dir(goMod), append(os.Environ(), "CGO_ENABLED=0")
	if _, err := output(build); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

func importImage(name string, app []byte, entrypoint ...string) error {
	image, err := imageArchive(name, app, imageConfig{Cmd: entrypoint})
	if err != nil {
		return err
	}
	return importArchive(bytes.NewReader(image))
}

// ImportImage gives the node the images in an archive from docker save.
func (c *Cluster) ImportImage(t testing.TB, archive io.Reader) {
	t.Helper()
	require.NoError(t, importArchive(archive))
}

func importArchive(archive io.Reader) error {
	load := command("ctr", "--namespace=k8s.io", "images", "import", "-")
	load.Stdin = archive
	_, err := output(load)
	return err
}

// imageConfig is the part of an image that says how to run it.
type imageConfig struct {
	Cmd, Env              []string
	ExposedPorts, Volumes map[string]struct{}
}

// imageArchive returns a one-layer image in the format of docker save.
func imageArchive(name string, app []byte, config imageConfig) ([]byte, error) {
	root, err := busyboxRoot()
	if err != nil {
		return nil, err
	}
	if app != nil {
		root["app"] = &fstest.MapFile{Data: app, Mode: 0o755}
	}
	layer, err := archive(root)
	if err != nil {
		return nil, err
	}
	config.Env = append(config.Env, "PATH=/bin")
	encoded, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	return archive(fstest.MapFS{
		"layer.tar": {Data: layer},
		"config.json": {Data: fmt.Appendf(nil,
			`{"architecture": %q, "os": "linux", "comment": %q, "config": %s, "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`,
			runtime.GOARCH, name, encoded, sha256.Sum256(layer))},
		"manifest.json": {Data: fmt.Appendf(nil, `[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, name)},
	})
}

func busyboxRoot() (fstest.MapFS, error) {
	path, err := tools.Look("busybox")
	if err != nil {
		return nil, err
	}
	busybox, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	applets, err := output(command("busybox", "--list"))
	if err != nil {
		return nil, err
	}
	root := fstest.MapFS{"tmp": {Mode: fs.ModeDir | fs.ModeSticky | 0o777}}
	for applet := range strings.FieldsSeq(applets) {
		root["bin/"+applet] = &fstest.MapFile{Data: []byte("busybox"), Mode: fs.ModeSymlink | 0o777}
	}
	root["bin/busybox"] = &fstest.MapFile{Data: busybox, Mode: 0o755}
	return root, nil
}

func archive(files fs.FS) ([]byte, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	if err := writer.AddFS(files); err != nil {
		return nil, err
	}
	err := writer.Close()
	return buffer.Bytes(), err
}
