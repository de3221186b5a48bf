package local

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"
)

func (m machine) newKey(name string) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return err
	}
	return os.WriteFile(m.path(name), pem.EncodeToMemory(block), 0o600)
}

func (m machine) key(name string) (ssh.Signer, error) {
	data, err := os.ReadFile(m.path(name))
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", m.path(name), err)
	}
	return key, nil
}

// publicKey is in the format of authorized_keys.
func (m machine) publicKey(name string) (string, error) {
	key, err := m.key(name)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key.PublicKey()))), nil
}
