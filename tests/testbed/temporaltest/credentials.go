package temporaltest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

// ServerName is in the server's certificate, beside 127.0.0.1.
const ServerName = "temporal.test"

const keyID = "test"

// Certificates are the files of a new CA, and of a server and a client that it has signed.
type Certificates struct {
	CA, ServerCert, ServerKey, ClientCert, ClientKey string
	// KeySetURL is a file with the key that verifies API keys.
	KeySetURL string

	key *ecdsa.PrivateKey
}

// NewCertificates writes them to a folder of the test.
func NewCertificates(t testing.TB) *Certificates {
	t.Helper()
	dir, c := t.TempDir(), &Certificates{}
	write := func(name string, content []byte) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	authority := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	issue := func(name string, template *x509.Certificate) (certFile, keyFile string) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		if template == authority {
			c.key = key
		}
		template.Subject, template.NotBefore, template.NotAfter = pkix.Name{CommonName: name}, time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
		certificate, err := x509.CreateCertificate(rand.Reader, template, authority, key.Public(), c.key)
		require.NoError(t, err)
		private, err := x509.MarshalPKCS8PrivateKey(key)
		require.NoError(t, err)
		return write(name+".pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
			write(name+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	}
	c.CA, _ = issue("ca", authority)
	c.ServerCert, c.ServerKey = issue("server", &x509.Certificate{
		DNSNames: []string{ServerName}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
	c.ClientCert, c.ClientKey = issue("client", &x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	keys := harness.JSON(t, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: c.key.Public(), KeyID: keyID}}})
	c.KeySetURL = (&url.URL{Scheme: "file", Path: write("keys.json", []byte(keys))}).String()
	return c
}

// APIKey returns a key with permissions such as "my-namespace:write".
func (s *Server) APIKey(permissions ...string) string {
	s.t.Helper()
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{Key: s.Certificates.key, KeyID: keyID}}, nil)
	require.NoError(s.t, err)
	key, err := jwt.Signed(signer).Claims(map[string]any{"sub": "test", "permissions": permissions}).Serialize()
	require.NoError(s.t, err)
	return key
}
