package kubernetes_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

// through returns a driver whose every request goes to intercept, which may hand it to the real API server.
func (f *fixture) through(intercept func(w http.ResponseWriter, r *http.Request, apiServer http.Handler)) *kubernetes.Runtime {
	target, err := url.Parse(f.Config.Host)
	require.NoError(f.t, err)
	apiServer := httputil.NewSingleHostReverseProxy(target)
	apiServer.ErrorLog = log.New(io.Discard, "", 0)
	apiServer.Transport, err = rest.TransportFor(f.Config)
	require.NoError(f.t, err)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, apiServer) }))
	f.t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	return f.newDriver(kubernetes.Options{Kubeconfig: kubeconfig(f.t, proxy.URL), CACertificate: testCA(f.t)})
}

// kubeconfig writes a file for a server that wants no credentials.
func kubeconfig(t *testing.T, server string) string {
	return writeFile(t, fmt.Sprintf(`
current-context: main
contexts:
  - {name: main, context: {cluster: main}}
  - {name: edge, context: {cluster: edge, namespace: dcae}}
clusters:
  - {name: main, cluster: {server: %q}}
  - {name: edge, cluster: {server: "https://127.0.0.1:2"}}
`, server))
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// offline returns a driver whose cluster fails the test if it is called.
func offline(t *testing.T) *kubernetes.Runtime {
	return against(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("unexpected call: %s", r.URL) })
}

func against(t *testing.T, handler http.HandlerFunc) *kubernetes.Runtime {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	driver, err := kubernetes.New(kubernetes.Options{Kubeconfig: kubeconfig(t, server.URL), CACertificate: testCA(t)})
	require.NoError(t, err)
	return driver
}
