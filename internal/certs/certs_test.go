package certs_test

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/certs"
)

func ensure(t *testing.T, dir string, names ...string) certs.Bundle {
	t.Helper()
	bundle, err := certs.Ensure(dir, append(names, "localhost"))
	require.NoError(t, err)
	return bundle
}

func derive(t *testing.T, seed string) certs.Bundle {
	t.Helper()
	bundle, err := certs.Derive(t.TempDir(), []byte(seed), []string{"localhost"})
	require.NoError(t, err)
	return bundle
}

func TestTheSameSeedGivesTheSameAuthority(t *testing.T) {
	one, another := derive(t, "seed"), derive(t, "seed")
	assert.Equal(t, one.CAPEM, another.CAPEM)
	require.NoError(t, verify(t, another, "localhost"))
	one.Certificate = derive(t, "other seed").Certificate
	assert.Error(t, verify(t, one, "localhost"))
}

func verify(t *testing.T, bundle certs.Bundle, name string) error {
	t.Helper()
	trusted, err := os.ReadFile(bundle.CAFile)
	require.NoError(t, err)
	require.Equal(t, bundle.CAPEM, trusted)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(trusted))
	_, err = bundle.Certificate.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: name})
	return err
}

func TestTheCertificateCoversItsNames(t *testing.T) {
	bundle := ensure(t, filepath.Join(t.TempDir(), "new", "tls"), "config_binding_service", "CBS.onap.svc.", "127.0.0.1", "[::1]", "localhost")
	for _, name := range []string{"localhost", "config_binding_service", "cbs.onap.svc", "127.0.0.1", "::1"} {
		assert.NoError(t, verify(t, bundle, name), name)
	}
	assert.Error(t, verify(t, bundle, "other"))
}

// Python 3.13 and later turn this mode of OpenSSL on by default.
func TestOpenSSLAcceptsItInStrictMode(t *testing.T) {
	openssl, err := exec.LookPath("openssl")
	if err != nil {
		t.Skip("openssl is not on PATH")
	}
	bundle, file := derive(t, "seed"), filepath.Join(t.TempDir(), "server.pem")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: bundle.Certificate.Leaf.Raw}), 0o600))
	output, err := exec.CommandContext(t.Context(), openssl, "verify", "-x509_strict", "-auth_level", "2", "-purpose", "sslserver",
		"-verify_hostname", "localhost", "-CAfile", bundle.CAFile, file).CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestTheAuthorityIsCreatedOnce(t *testing.T) {
	dir := t.TempDir()
	var callers sync.WaitGroup
	bundles := make([]certs.Bundle, 8)
	for i := range bundles {
		callers.Go(func() {
			var err error
			bundles[i], err = certs.Ensure(dir, []string{"localhost"})
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	later := ensure(t, dir)
	for _, bundle := range bundles {
		assert.NoError(t, verify(t, bundle, "localhost"))
		assert.NotEqual(t, later.Certificate.Leaf.SerialNumber, bundle.Certificate.Leaf.SerialNumber)
	}
	assert.NotContains(t, string(later.CAPEM), "PRIVATE")
}

func TestWhatACrashLeavesIsRepaired(t *testing.T) {
	dir := t.TempDir()
	for _, draft := range []string{"ca-key.pem.new", "cacert.pem.new"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, draft), []byte("-----BEGIN"), 0o666))
	}
	first := ensure(t, dir)
	require.NoError(t, os.Remove(first.CAFile))
	ensure(t, dir)
	assert.NoError(t, verify(t, first, "localhost"))

	for name, mode := range map[string]os.FileMode{"ca-key.pem": 0o600, "cacert.pem": 0o644} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode())
		assert.NoFileExists(t, filepath.Join(dir, name+".new"))
	}
}

func TestADamagedAuthorityIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	key := filepath.Join(dir, "ca-key.pem")
	require.NoError(t, os.WriteFile(key, []byte("damaged"), 0o600))
	_, err := certs.Ensure(dir, []string{"localhost"})
	assert.ErrorContains(t, err, "ca-key.pem is damaged")
	content, err := os.ReadFile(key)
	require.NoError(t, err)
	assert.Equal(t, "damaged", string(content))
}

func TestUnusableNames(t *testing.T) {
	_, err := certs.Ensure(t.TempDir(), []string{"fine", "", "host:443", "bücher.example"})
	assert.ErrorContains(t, err, `["" "bücher.example" "host:443"]`)
	_, err = certs.Ensure(t.TempDir(), nil)
	assert.ErrorContains(t, err, "at least one")
}
