package apiclient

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
)

func TestTheTokenGoesToTheServerAndNotAcrossARedirect(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Seen", r.Header.Get("Authorization"))
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		}
	}))
	defer server.Close()
	caFile, ca := filepath.Join(t.TempDir(), "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	require.NoError(t, os.WriteFile(caFile, []byte("\ufeff"+strings.ReplaceAll(string(ca), "\n", "\r\n")), 0o600))
	t.Setenv(caVariable, caFile)
	t.Setenv(tokenVariable, "\ufefflw_token\r\n")
	client, err := New()
	require.NoError(t, err)
	get := func() []any {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		require.NoError(t, err)
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return []any{response.StatusCode, response.Header.Get("Seen")}
	}
	assert.Equal(t, []any{http.StatusFound, "Bearer lw_token"}, get())
	client.CheckRedirect = nil
	assert.Equal(t, []any{http.StatusOK, ""}, get())
}

func TestBadVariablesAreNamed(t *testing.T) {
	t.Setenv(tokenVariable, "token: lw_token")
	_, err := New()
	require.ErrorContains(t, err, tokenVariable)
	assert.NotContains(t, err.Error(), "lw_token")

	t.Setenv(tokenVariable, "")
	t.Setenv(caVariable, "apiclient.go")
	_, err = New()
	assert.ErrorContains(t, err, "holds no PEM certificate")
}
