package docker_test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	goruntime "runtime"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime/docker"
	"github.com/loopwright/loopwright/internal/fault"
)

const password = "s3cret: ünï"

// registry serves the one image app:1 to user reader.
type registry struct {
	*httptest.Server
	host  string
	pulls atomic.Int32
	busy  atomic.Bool
}

func newRegistry(t *testing.T) *registry {
	var layer bytes.Buffer
	writer := tar.NewWriter(&layer)
	require.NoError(t, writer.AddFS(fstest.MapFS{"test": {Data: []byte(t.Name())}}))
	require.NoError(t, writer.Close())
	config := fmt.Appendf(nil, `{"architecture": %q, "os": "linux", "config": {}, "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`,
		goruntime.GOARCH, sha256.Sum256(layer.Bytes()))

	const manifestType = "application/vnd.docker.distribution.manifest.v2+json"
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q,
		"config": {"mediaType": "application/vnd.docker.container.image.v1+json", "size": %d, "digest": "sha256:%x"},
		"layers": [{"mediaType": "application/vnd.docker.image.rootfs.diff.tar.gzip", "size": %d, "digest": "sha256:%x"}]}`,
		manifestType, len(config), sha256.Sum256(config), layer.Len(), sha256.Sum256(layer.Bytes()))
	files := map[string][]byte{"/v2/": []byte("{}"), "/v2/app/manifests/1": manifest}
	files[fmt.Sprintf("/v2/app/manifests/sha256:%x", sha256.Sum256(manifest))] = manifest
	for _, blob := range [][]byte{config, layer.Bytes()} {
		files[fmt.Sprintf("/v2/app/blobs/sha256:%x", sha256.Sum256(blob))] = blob
	}

	r := &registry{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		refuse := func(status int, code, message string) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"errors": [{"code": %q, "message": %q}]}`, code, message)
		}
		w.Header().Set("Docker-Distribution-Api-Version", "registry/2.0")
		user, given, _ := request.BasicAuth()
		switch content := files[request.URL.Path]; {
		case r.busy.Load():
			refuse(http.StatusServiceUnavailable, "UNAVAILABLE", "try later")
		case user != "reader" || given != password:
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			refuse(http.StatusUnauthorized, "UNAUTHORIZED", "not accepted: "+given)
		case content == nil:
			refuse(http.StatusNotFound, "MANIFEST_UNKNOWN", "manifest unknown")
		default:
			if request.URL.Path == "/v2/app/manifests/1" {
				r.pulls.Add(1)
			}
			w.Header().Set("Content-Type", manifestType)
			_, _ = w.Write(content)
		}
	}))
	t.Cleanup(r.Close)
	r.host = r.Listener.Addr().String()
	return r
}

func login(host, password string) func(*docker.Options) {
	return func(o *docker.Options) {
		o.Logins = map[string]docker.Login{host: {Username: "reader", Password: password}}
	}
}

func TestAnImageIsPulledIfAbsentOrAlways(t *testing.T) {
	t.Parallel()
	r, c := newRegistry(t), newComponent()
	h := newHost(t, login(r.host, password))
	c.Image = r.host + "/app:1"
	require.NoError(t, h.Prepare(h.ctx, c))
	assert.True(t, h.hasImage(c.Image))

	r.pulls.Store(0)
	require.NoError(t, h.Prepare(h.ctx, c))
	assert.Zero(t, r.pulls.Load())
	c.AlwaysPull = true
	require.NoError(t, h.Prepare(h.ctx, c))
	assert.NotZero(t, r.pulls.Load())
}

func TestRefusedPulls(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	for name, test := range map[string]struct {
		login       func(*docker.Options)
		tag, remedy string
	}{
		"another registry's login": {login("127.0.0.1:1", password), "1", "add a login for " + r.host + " under docker.registries"},
		"wrong password":           {login(r.host, "old-s3cret"), "1", "the login for " + r.host + " under docker.registries"},
		"missing tag":              {login(r.host, password), "2", "check the image's name and tag"},
	} {
		t.Run(name, func(t *testing.T) {
			h, c := newHost(t, test.login), newComponent()
			c.Image = r.host + "/app:" + test.tag
			err := h.Prepare(h.ctx, c)
			require.ErrorContains(t, err, test.remedy)
			assert.True(t, fault.IsPermanent(err))
			assert.NotContains(t, err.Error(), "s3cret")
		})
	}
}

func TestARegistrysOutageIsPassing(t *testing.T) {
	t.Parallel()
	r, c := newRegistry(t), newComponent()
	h := newHost(t, login(r.host, password))
	c.Image = r.host + "/app:1"
	for _, outage := range []func(){func() { r.busy.Store(true) }, r.Close} {
		outage()
		err := h.Prepare(h.ctx, c)
		require.ErrorContains(t, err, c.Image)
		assert.False(t, fault.IsPermanent(err), err)
	}
}
