package certs

import (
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
