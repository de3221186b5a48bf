package activities

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/internal/fault"
)

const (
	generateKeyPair = "GenerateKeyPair"

	publicKeyAttribute  = "public"
	privateKeyAttribute = "base64private"
	keyBits             = 2048
)

func draftKeyPair(d *draft) {
	d.add(creating, generateKeyPair, ServicePool, "Generate key pair %s", d.node.Name)
}

// generateKeyPair makes nothing outside the store, so it has nothing to undo.
func (s *step) generateKeyPair(ctx context.Context) error {
	_, err := s.keepKeyPair(ctx, newPrivateKey)
	return err
}

// keepKeyPair sets the runtime properties of a key pair, and returns the private
// key in PEM form. Every attempt gets the key of the first.
func (s *step) keepKeyPair(ctx context.Context, base64Private func() (string, error)) ([]byte, error) {
	encoded, err := once(ctx, s, privateKeyAttribute, func() (string, error) {
		encoded, err := base64Private()
		s.secrets.Add(encoded)
		return encoded, err
	})
	if err != nil {
		return nil, err
	}
	private, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, fault.Permanent(err)
	}
	signer, err := ssh.ParsePrivateKey(private)
	if err != nil {
		return nil, fault.Permanent(err)
	}
	return private, s.set(ctx, publicKeyAttribute, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey()))))
}

func newPrivateKey() (base64PEM string, err error) {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})), nil
}
