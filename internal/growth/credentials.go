package growth

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/text"
)

// Credentials is the folder that holds the way into a controller: the admin's token, and the authority
// behind its certificate. The machine is given neither the token nor the authority's key.
type Credentials string

// TokenFile holds the admin's token.
func (c Credentials) TokenFile() string { return filepath.Join(string(c), "admin.token") }

// CAFile holds the certificate that clients are to trust.
func (c Credentials) CAFile() string { return filepath.Join(string(c), "cacert.pem") }

// discard is for when the controller is gone, so that the next one has credentials of its own.
func (c Credentials) discard() error { return os.RemoveAll(string(c)) }

// ensureToken keeps a token that is there. Only the one server of the data directory calls it.
func (c Credentials) ensureToken() error {
	if _, err := os.Stat(c.TokenFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	draft, err := os.OpenFile(c.TokenFile()+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	token, _ := auth.NewToken()
	_, err = draft.WriteString(token + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), c.TokenFile())
}

func (c Credentials) token() (string, error) {
	content, err := os.ReadFile(c.TokenFile())
	if err != nil {
		return "", fmt.Errorf("read the admin's token: %w", err)
	}
	return string(bytes.TrimSpace(text.TrimBOM(content))), nil
}

func (c Credentials) tokenDigest() (string, error) {
	token, err := c.token()
	digest := sha256.Sum256([]byte(token))
	return hex.EncodeToString(digest[:]), err
}

// issue returns a new certificate for the names, its key, and the authority's certificate, all in PEM.
func (c Credentials) issue(names []string) (certificate, key, authority []byte, err error) {
	bundle, err := certs.Ensure(string(c), names)
	if err != nil {
		return nil, nil, nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(bundle.Certificate.PrivateKey)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: bundle.Certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), bundle.CAPEM, err
}

// client calls the controller at a URL as its admin.
func (c Credentials) client(url string) (*Client, error) {
	token, err := c.token()
	if err != nil {
		return nil, err
	}
	trusted, err := certs.Trust("the controller", c.CAFile())
	if err != nil {
		return nil, err
	}
	return NewClient(outbound.Endpoint{URL: url, TLS: trusted, Headers: map[string]string{"Authorization": "Bearer " + token}}), nil
}
