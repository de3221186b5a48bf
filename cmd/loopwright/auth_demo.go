package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/outbound"
)

// admitDemo returns how the demo is let into its own server. With auth, it adds a token that lasts as long as the process.
func admitDemo(settings *config.Config) (access outbound.Endpoint, err error) {
	if settings.Auth != nil {
		token, hash := auth.NewToken()
		if settings.Auth.Tokens == nil {
			settings.Auth.Tokens = map[string]config.Token{}
		}
		settings.Auth.Tokens["demo-"+uuid.NewString()[:8]] = config.Token{SHA256: hash, Role: auth.Admin.String()}
		access.Headers = map[string]string{"Authorization": "Bearer " + token}
	}
	if settings.TLS != nil {
		access.TLS, err = trustOnly(*settings.TLS)
	}
	return access, err
}

// trustOnly accepts the server's own certificate, which need not name the loopback address that the demo calls.
func trustOnly(own config.TLS) (*tls.Config, error) {
	pair, err := certs.Pair("tls", own.CertFile, own.KeyFile)
	if err != nil {
		return nil, err
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(pair.Leaf)
	switch {
	case len(pair.Leaf.DNSNames) > 0:
		trust.ServerName = strings.Replace(pair.Leaf.DNSNames[0], "*", "demo", 1)
	case len(pair.Leaf.IPAddresses) > 0:
		trust.ServerName = pair.Leaf.IPAddresses[0].String()
	default:
		return nil, errors.New("tls.cert_file has no subject alternative name, so no client would accept it")
	}
	return trust, nil
}
