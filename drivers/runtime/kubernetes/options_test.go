package kubernetes_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
)

// testCA is the certificate of every httptest TLS server.
func testCA(t *testing.T) []byte {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
}

func TestTargetNamesServerAndNamespace(t *testing.T) {
	file := kubeconfig(t, "https://user:secret@127.0.0.1:1/")
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	fromWindows := writeFile(t, "\ufeff"+strings.ReplaceAll(string(content), "\n", "\r\n"))

	for want, options := range map[string]kubernetes.Options{
		"kubernetes:https://127.0.0.1:1/namespaces/default": {Kubeconfig: file},
		"kubernetes:https://127.0.0.1:2/namespaces/dcae":    {Kubeconfig: file, Context: "edge"},
		"kubernetes:https://127.0.0.1:2/namespaces/other":   {Kubeconfig: file, Context: "edge", Namespace: "other"},
		"kubernetes:https://127.0.0.1:1/namespaces/windows": {Kubeconfig: fromWindows, Namespace: "windows"},
	} {
		driver, err := kubernetes.New(options)
		require.NoError(t, err)
		assert.Equal(t, want, driver.Target())
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	file := kubeconfig(t, "https://127.0.0.1:1")
	t.Setenv("KUBECONFIG", file)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	withKey := append(testCA(t), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("key")})...)

	for want, options := range map[string]kubernetes.Options{
		"outside a pod, name a kubeconfig": {},
		"needs a kubeconfig file":          {Context: "edge"},
		"absent":                           {Kubeconfig: filepath.Join(t.TempDir(), "absent")},
		"selects no cluster":               {Kubeconfig: writeFile(t, "")},
		"error loading":                    {Kubeconfig: writeFile(t, "[not a kubeconfig")},
		"nowhere":                          {Kubeconfig: file, Context: "nowhere"},
		`namespace "No/Such"`:              {Kubeconfig: file, Namespace: "No/Such"},
		`pull secret "my secret"`:          {Kubeconfig: file, ImagePullSecrets: []string{"my secret"}},
		"must be PEM":                      {Kubeconfig: file, CACertificate: []byte("text")},
		"certificates only":                {Kubeconfig: file, CACertificate: withKey},
	} {
		_, err := kubernetes.New(options)
		assert.ErrorContains(t, err, want)
	}
}
