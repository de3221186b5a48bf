package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

// selfSigned returns a file with a key and a certificate that is good for both ends of a connection.
func selfSigned(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalECPrivateKey(key)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	content := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})...)
	require.NoError(t, os.WriteFile(file, content, 0o600))
	return file
}

func siteWith(t *testing.T, format string, args ...any) *site {
	settings, err := config.Parse("site.yaml", fmt.Appendf(nil, format+"\noperations: {call_timeout: 1h}", args...))
	require.NoError(t, err)
	return &site{settings: settings}
}

func TestEndpointsOverMutualTLS(t *testing.T) {
	file := selfSigned(t)
	pair, err := tls.LoadX509KeyPair(file, file)
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); password {
		case "right":
			w.WriteHeader(http.StatusTeapot)
		case "hang":
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	server.TLS.ClientCAs.AddCert(pair.Leaf)
	server.StartTLS()
	t.Cleanup(server.Close)

	policies := func(ctx context.Context, s *site) error {
		require.NoError(t, s.addPolicies())
		_, err := s.Policies.Latest(ctx, "cpu")
		return err
	}
	notifications := func(_ context.Context, s *site) error {
		source, err := s.policySource("0123456789abcdef")
		require.NoError(t, err)
		return policytest.Record(t, source).End()
	}
	trust, identity := fmt.Sprintf("ca_file: %q, ", file), fmt.Sprintf("cert_file: %q, key_file: %[1]q, ", file)
	for section, call := range map[string]func(context.Context, *site) error{
		"inventory: {%s}": func(ctx context.Context, s *site) error {
			require.NoError(t, s.addInventory())
			_, err := s.Inventory.Blueprint(ctx, "id")
			return err
		},
		"dmaap: {%s}": func(ctx context.Context, s *site) error {
			require.NoError(t, s.addDMaaP())
			_, err := s.DMaaP.CentralLocation(ctx)
			return err
		},
		"policy: {engine: {api: legacy, %s}}":                    policies,
		"policy: {engine: {api: decision, %s}}":                  policies,
		"policy: {engine: {api: legacy, %s}, notifications: {}}": notifications,
	} {
		for settings, want := range map[string]string{
			trust + identity + "password: right":               "418",
			trust + identity + "password: wrong":               "401",
			trust + identity + "password: hang, timeout: 50ms": "did not answer",
			trust + "password: right":                          "did not answer",
			identity + "password: right":                       "not trusted",
		} {
			s := siteWith(t, section, "url: '"+server.URL+"/pdp/api', username: me, "+settings)
			assert.ErrorContains(t, call(t.Context(), s), want, "%s with %s", section, settings)
		}
	}
}

func TestConsulOverMutualTLSWithACLs(t *testing.T) {
	file := selfSigned(t)
	address := consultest.StartWithTLS(t, "let-me-in", file)
	ping := func(settings string) error {
		s := siteWith(t, "consul: {address: %q, ca_file: %q, %s}", address, file, settings)
		require.NoError(t, s.addKeys())
		return s.KV.Ping(t.Context())
	}
	identity := fmt.Sprintf("cert_file: %q, key_file: %[1]q, ", file)
	require.NoError(t, ping(identity+"token: let-me-in"))
	assert.ErrorContains(t, ping(identity+"token: wrong"), "configure a token")
	assert.ErrorContains(t, ping("token: let-me-in"), "did not answer")
	assert.ErrorContains(t, ping(identity+"token: let-me-in, timeout: 1ns"), "did not answer")
}
