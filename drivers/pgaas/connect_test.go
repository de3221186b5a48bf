package pgaas_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
)

func (s site) testFaults(t *testing.T) {
	s.Exec(t, `CREATE ROLE powerless LOGIN PASSWORD 'secret'`, `CREATE ROLE crowded LOGIN PASSWORD 'secret' CONNECTION LIMIT 0`)
	for username, want := range map[string]struct {
		permanent bool
		message   string
	}{
		"postgres":  {true, "check username, password and sslmode under postgres.servers.db.example"},
		"powerless": {true, "CREATEDB and CREATEROLE"},
		"crowded":   {false, "too many connections"},
	} {
		driver := s.driver
		driver.Username, driver.Password = username, "secret"
		err := driver.Create(t.Context(), "faulty", "me", password)
		assert.ErrorContains(t, err, want.message)
		assert.NotContains(t, err.Error(), "secret")
		assert.Equal(t, want.permanent, fault.IsPermanent(err), err)
	}
	assert.Empty(t, s.Objects(t, "faulty"))

	for _, err := range []error{s.driver.TryLogins(t.Context(), "faulty", password), s.driver.TryPassword(t.Context(), "wrong")} {
		assert.ErrorIs(t, err, pgaas.ErrRefused)
		assert.True(t, fault.IsPermanent(err))
	}

	for _, mode := range []pgaas.SSLMode{pgaas.SSLRequire, pgaas.SSLVerifyFull} {
		driver := s.driver
		driver.SSLMode = mode
		assert.ErrorContains(t, driver.Ping(t.Context()), "refused TLS")
	}

	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	s.driver.Address = address(t, listener.Addr().String())
	err = s.driver.Create(t.Context(), "faulty", "me", password)
	assert.True(t, err != nil && !fault.IsPermanent(err) && fault.OutcomeKnown(err), "a closed port: %v", err)
}

func (s site) testEnvironment(t *testing.T) {
	passwords := filepath.Join(t.TempDir(), "pgpass")
	require.NoError(t, os.WriteFile(passwords, fmt.Appendf(nil, "*:*:*:*:%s\n", s.Password), 0o600))
	t.Setenv("PGPASSFILE", passwords)
	t.Setenv("PGPASSWORD", s.Password)
	for _, name := range []string{
		"PGPORT", "PGDATABASE", "PGUSER", "PGCONNECT_TIMEOUT", "PGSSLMODE", "PGSSLKEY", "PGSSLCERT", "PGSSLROOTCERT", "PGSSLNEGOTIATION",
		"PGTARGETSESSIONATTRS", "PGTZ", "PGOPTIONS", "PGMINPROTOCOLVERSION", "PGMAXPROTOCOLVERSION", "PGCHANNELBINDING", "PGREQUIREAUTH", "PGSERVICE",
	} {
		t.Setenv(name, "nonsense")
		assert.NoError(t, s.driver.Ping(t.Context()), name)
	}
	assert.ErrorIs(t, s.driver.TryPassword(t.Context(), ""), pgaas.ErrRefused)
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // for its certificate, which is that of 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "server.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	s := newSite(t, "ssl=on", "ssl_cert_file="+file, "ssl_key_file="+file, "log_connections=on")

	require.NoError(t, s.driver.Ping(t.Context()))
	assert.Contains(t, s.Log(), "SSL enabled", "TLS is preferred")

	s.driver.SSLMode, s.driver.Roots = pgaas.SSLVerifyFull, x509.NewCertPool()
	err = s.driver.Ping(t.Context())
	assert.True(t, fault.IsPermanent(err))
	assert.ErrorContains(t, err, "check ca_file")
	s.driver.Roots.AddCert(lender.Certificate())
	assert.NoError(t, s.driver.Ping(t.Context()))
}
