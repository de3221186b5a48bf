package certs

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// The private file holds both the key and the certificate, so that one rename
	// creates the authority. The public file is only a copy, and is repaired from it.
	privateName = "ca-key.pem"
	publicName  = "cacert.pem"
	lockName    = "ca.lock"

	lifetimeYears = 20
	clockSkew     = 24 * time.Hour
)

type authority struct {
	tls.Certificate
	publicFile string
	publicPEM  []byte
}

func openAuthority(dir string) (authority, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return authority{}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return authority{}, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if err := lock.Lock(); err != nil {
		return authority{}, err
	}
	defer lock.Close()

	pair, err := loadOrCreate(filepath.Join(dir, privateName))
	if err != nil {
		return authority{}, err
	}
	ca := authority{Certificate: pair, publicFile: filepath.Join(dir, publicName), publicPEM: certificatePEM(pair)}
	if stored, err := os.ReadFile(ca.publicFile); err == nil && bytes.Equal(stored, ca.publicPEM) {
		return ca, nil
	}
	return ca, writeAtomically(ca.publicFile, ca.publicPEM, 0o644)
}

// loadOrCreate never replaces an authority, since running components trust it.
func loadOrCreate(path string) (tls.Certificate, error) {
	const remedy = "or delete it to start a new authority, and then install the components again"
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return create(path)
	}
	if err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(stored, stored)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("%s is damaged; restore it, %s: %w", privateName, remedy, err)
	}
	if expiry := pair.Leaf.NotAfter; time.Now().After(expiry) {
		return tls.Certificate{}, fmt.Errorf("%s expired on %s; check the clock, %s", privateName, expiry.Format(time.DateOnly), remedy)
	}
	return pair, nil
}

func create(path string) (tls.Certificate, error) {
	pair, err := issue(&x509.Certificate{
		// The suffix tells the authorities of several installations apart in one trust store.
		Subject:               pkix.Name{CommonName: "Loopwright CA " + rand.Text()[:8]},
		NotAfter:              time.Now().AddDate(lifetimeYears, 0, 0),
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	}, nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	content := append(certificatePEM(pair), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	return pair, writeAtomically(path, content, 0o600)
}

// issue makes a key and its certificate, which is self-signed if issuer is nil.
func issue(template *x509.Certificate, issuer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = time.Now().Add(-clockSkew)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

func certificatePEM(pair tls.Certificate) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
}

// writeAtomically leaves path either as it was or complete and on disk. The
// caller holds the lock, so the draft has a fixed name and crashes leave no pile of them.
func writeAtomically(path string, content []byte, mode fs.FileMode) error {
	draft := path + ".new"
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	if err = file.Chmod(mode); err == nil {
		_, err = file.Write(content)
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
