package certs

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/loopwright/loopwright/internal/text"
)

// Trust reads the ca_file under a key of the configuration. It returns nil, which stands for the system's roots, if there is none.
func Trust(key, caFile string) (*tls.Config, error) {
	if caFile == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("%s.ca_file: %w", key, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text.TrimBOM(certificates)) {
		return nil, fmt.Errorf("%s.ca_file: %s holds no PEM certificate", key, caFile)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// Client is Trust with the client certificate under the same key, if there is one.
// That is read again for each connection, so it can be renewed without a restart.
func Client(key, caFile, certFile, keyFile string) (*tls.Config, error) {
	settings, err := Trust(key, caFile)
	if err != nil || certFile == "" {
		return settings, err
	}
	if settings == nil {
		settings = &tls.Config{}
	}
	settings.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := Pair(key, certFile, keyFile)
		return &pair, err
	}
	_, err = Pair(key, certFile, keyFile)
	return settings, err
}

// Pair reads the cert_file and key_file under a key of the configuration.
func Pair(key, certFile, keyFile string) (pair tls.Certificate, err error) {
	certificate, certErr := os.ReadFile(certFile)
	private, keyErr := os.ReadFile(keyFile)
	if err = cmp.Or(certErr, keyErr); err == nil {
		pair, err = tls.X509KeyPair(text.TrimBOM(certificate), text.TrimBOM(private))
	}
	if err != nil {
		return pair, fmt.Errorf("%s.cert_file and key_file: %w", key, err)
	}
	return pair, nil
}
