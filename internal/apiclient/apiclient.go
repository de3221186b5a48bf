// Package apiclient gives commands what they need to call a Loopwright server: the bearer token in LOOPWRIGHT_TOKEN
// or the login in LOOPWRIGHT_USER and LOOPWRIGHT_PASSWORD, and the authorities in LOOPWRIGHT_CA_FILE in place of the system's.
package apiclient

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode"

	"github.com/loopwright/loopwright/internal/text"
)

const (
	tokenVariable    = "LOOPWRIGHT_TOKEN"
	caVariable       = "LOOPWRIGHT_CA_FILE"
	userVariable     = "LOOPWRIGHT_USER"
	passwordVariable = "LOOPWRIGHT_PASSWORD"
)

// Access is what the environment says. A member is zero if its variable is unset.
type Access struct {
	// Authorization is the value of that header.
	Authorization string
	TLS           *tls.Config
}

// FromEnvironment is for a caller with a client of its own, which must follow no redirects.
func FromEnvironment() (access Access, err error) {
	token := strings.TrimSpace(string(text.TrimBOM([]byte(os.Getenv(tokenVariable)))))
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return access, fmt.Errorf("%s must be the token alone, on one line and without spaces", tokenVariable)
	} else if token != "" {
		access.Authorization = "Bearer " + token
	}
	if user := os.Getenv(userVariable); user != "" && token != "" {
		return access, fmt.Errorf("%s and %s are both set: unset one", tokenVariable, userVariable)
	} else if user != "" {
		access.Authorization = basic(user, os.Getenv(passwordVariable))
	}
	if file := os.Getenv(caVariable); file != "" {
		content, err := os.ReadFile(file)
		if err != nil {
			return access, fmt.Errorf("%s: %w", caVariable, err)
		}
		access.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		if !access.TLS.RootCAs.AppendCertsFromPEM(text.TrimBOM(content)) {
			return access, fmt.Errorf("%s: %s holds no PEM certificate", caVariable, file)
		}
	}
	return access, nil
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// New returns a client with the environment's Access. A redirect is returned,
// not followed. The client has no timeout: use a context.
func New() (*http.Client, error) {
	access, err := FromEnvironment()
	if err != nil {
		return nil, err
	}
	return access.client(), nil
}

func (a Access) client() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = a.TLS
	return &http.Client{
		Transport:     authorizing{a.Authorization, transport},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type authorizing struct {
	header string
	next   http.RoundTripper
}

func (a authorizing) RoundTrip(r *http.Request) (*http.Response, error) {
	// A request that has a Response comes from a redirect, should a caller choose to follow them.
	if a.header != "" && r.Response == nil && r.Header.Get("Authorization") == "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", a.header)
	}
	return a.next.RoundTrip(r)
}
