// Package apiclient makes the HTTP client with which commands call a Loopwright server.
package apiclient

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode"
)

const (
	tokenVariable = "LOOPWRIGHT_TOKEN"
	caVariable    = "LOOPWRIGHT_CA_FILE"
)

// New returns a client that sends LOOPWRIGHT_TOKEN as a bearer token, and trusts the
// authorities in LOOPWRIGHT_CA_FILE in place of the system's. Either may be unset.
// A redirect is returned, not followed. The client has no timeout: use a context.
func New() (*http.Client, error) {
	token := strings.TrimSpace(strings.TrimPrefix(os.Getenv(tokenVariable), "\ufeff"))
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return nil, fmt.Errorf("%s must be the token alone, on one line and without spaces", tokenVariable)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if file := os.Getenv(caVariable); file != "" {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", caVariable, err)
		}
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(content), "\ufeff"))) {
			return nil, fmt.Errorf("%s: %s holds no PEM certificate", caVariable, file)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{
		Transport:     bearer{token, transport},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	// A request that has a Response comes from a redirect, should a caller choose to follow them.
	if b.token != "" && r.Response == nil && r.Header.Get("Authorization") == "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.next.RoundTrip(r)
}
