package deploy_test

import (
	"archive/tar"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/moby/moby/client"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

const image = "loopwright:compose"

var built, imported sync.Once

// engineWithImage builds the Dockerfile's last stage. The first needs a base image, so files of this
// machine stand in for it. The binary is linked as the other suites link it, since a static one
// would compile every package again, and so the C library goes with it.
func engineWithImage(t *testing.T) *testbed.Engine {
	engine := testbed.Docker(t)
	built.Do(func() {
		binary := programs.Path(t, "./cmd/loopwright")
		folder := &fstest.MapFile{Mode: fs.ModeDir | 0o755}
		recipe := read(t, harness.Root(), "Dockerfile")
		account := regexp.MustCompile(`echo '(.*)' >/out/passwd`).FindStringSubmatch(recipe)[1]
		recipe = "FROM scratch AS build\nCOPY build /\n" + recipe[strings.LastIndex(recipe, "\nFROM "):] + "COPY libraries /\n"
		files := fstest.MapFS{
			"Dockerfile":           {Data: []byte(recipe), Mode: 0o644},
			"build/out/loopwright": {Data: []byte(read(t, binary)), Mode: 0o755},
			"build/out/passwd":     {Data: []byte(account + "\n"), Mode: 0o644},
			"build/out/empty":      folder,
			"libraries":            folder,
			"build/etc/ssl/certs/ca-certificates.crt": {Data: []byte(read(t, engine.CAFile)), Mode: 0o644},
		}
		needed, _ := shell{t: t}.try("ldd", binary) // it fails for a static binary
		for _, library := range regexp.MustCompile(`/\S+`).FindAllString(needed, -1) {
			files["libraries"+library] = &fstest.MapFile{Data: []byte(read(t, library)), Mode: 0o755}
		}
		source, feed := io.Pipe()
		defer source.Close()
		go func() {
			archive := tar.NewWriter(feed)
			if err := archive.AddFS(files); err != nil {
				feed.CloseWithError(err)
			}
			feed.CloseWithError(archive.Close())
		}()
		build, err := engine.Client.ImageBuild(t.Context(), source, client.ImageBuildOptions{Tags: []string{image}, Remove: true})
		require.NoError(t, err)
		defer build.Body.Close()
		progress, err := io.ReadAll(build.Body)
		require.NoError(t, err)
		require.Contains(t, string(progress), "Successfully tagged")
	})
	_, err := engine.Client.ImageInspect(t.Context(), image)
	require.NoError(t, err)
	return engine
}

func clusterWithImage(t *testing.T) *testbed.Cluster {
	cluster := testbed.Kubernetes(t)
	cluster.LoadImage(t, tcaImage, "./cmd/sample-tca")
	engine := engineWithImage(t)
	imported.Do(func() {
		archive, err := engine.Client.ImageSave(t.Context(), []string{image})
		require.NoError(t, err)
		defer archive.Close()
		cluster.ImportImage(t, archive)
	})
	return cluster
}
